/** @import { Roster, SeatInfo } from "../net/protocol.js" */
/** @import { Children } from "../ui/dom.js" */
import { h } from "../ui/dom.js";
import { capitalise } from "../ui/format.js";
import { playerName } from "../ui/player-name.js";
import { assignTeamColours, teamBadge } from "../ui/teams.js";

/** @typedef {(id: string, seat: SeatInfo) => Children} SeatControls */

/**
 * Builds a roster's seats, team by team. `mine` is marked, and `controls` adds buttons to each row.
 * @param {Roster} roster
 * @param {{mine?: string, controls?: SeatControls}} options
 */
export function seatList(roster, { mine, controls } = {}) {
  const seats = Object.entries(roster.seats);
  const teams = [...new Set(seats.map(([, seat]) => seat.team))];
  assignTeamColours(teams);
  const row = (/** @type {[string, SeatInfo]} */ [id, seat]) =>
    h(
      "li",
      { "aria-label": id, "aria-current": id === mine || undefined },
      h("div", h("small", { class: "muted" }, id), occupant(seat, id === mine, roster)),
      h("div", { class: "row" }, controls?.(id, seat)),
    );
  const teamSections = teams.map((team, index) =>
    h(
      "section",
      { class: `team-seats team-${index}` },
      h("h2", teamBadge(index), capitalise(team)),
      h("ul", seats.filter(([, seat]) => seat.team === team).map(row)),
    ),
  );
  return h("div", { class: "seat-list" }, teamSections);
}

/**
 * Says who has a seat: a player, or the AI pilot that will fly it.
 * @param {SeatInfo} seat
 * @param {boolean} mine
 * @param {Roster} roster
 */
function occupant({ name, verified, connected, pilot, host, reserved, yours }, mine, { state, rated }) {
  if (name === undefined) {
    const free = rated ? "A rival" : `Free, or ${capitalise(pilot)} (AI)`;
    const kept = reserved && (yours ? "Kept for you" : "Kept for its last player");
    return h("p", { class: "muted" }, kept || (state === "waiting" ? free : `${capitalise(pilot)} (AI)`));
  }
  const tags = [mine || yours ? "You" : !connected && "Away", host && "Host"];
  return h(
    "p",
    playerName(name, verified),
    tags.map((tag) => tag && [" ", h("span", { class: "tag" }, tag)]),
  );
}
