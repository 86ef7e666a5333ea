/** A roster, team by team. */
/** @import { Roster, SeatInfo } from "../net/protocol.js" */
/** @import { Children } from "../ui/dom.js" */
import { h } from "../ui/dom.js";
import { paintTeams, teamBadge } from "../ui/teams.js";
import { verifiedMark } from "./identity.js";
import { titled } from "./words.js";

/** @typedef {(id: string, seat: SeatInfo) => Children} Tools */

/**
 * @param {Roster} roster
 * @param {{mine?: string, tools?: Tools}} options
 */
export function seatList(roster, { mine, tools } = {}) {
  const seats = Object.entries(roster.seats);
  const teams = [...new Set(seats.map(([, seat]) => seat.team))];
  paintTeams(teams);
  const line = (/** @type {[string, SeatInfo]} */ [id, seat]) =>
    h(
      "li",
      { "aria-label": id, "aria-current": id === mine || undefined },
      h("div", h("small", { class: "muted" }, id), holder(seat, id === mine, roster)),
      h("div", { class: "row" }, tools?.(id, seat)),
    );
  const flights = teams.map((team, index) =>
    h(
      "section",
      { class: `flight team-${index}` },
      h("h2", teamBadge(index), titled(team)),
      h("ul", seats.filter(([, seat]) => seat.team === team).map(line)),
    ),
  );
  return h("div", { class: "flights" }, flights);
}

/**
 * @param {SeatInfo} seat
 * @param {boolean} mine
 * @param {Roster} roster
 */
function holder({ name, verified, connected, pilot }, mine, { state, rated }) {
  if (name === undefined) {
    const free = rated ? "A rival" : `Free, or ${titled(pilot)} (AI)`;
    return h("p", { class: "muted" }, state === "waiting" ? free : `${titled(pilot)} (AI)`);
  }
  const stamp = mine ? "You" : !connected && "Away";
  return h(
    "p",
    h("bdi", name),
    " ",
    verified && verifiedMark(),
    " ",
    stamp && h("span", { class: "stamp" }, stamp),
  );
}
