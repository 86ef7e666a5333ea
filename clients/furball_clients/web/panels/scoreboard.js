/** @import { SeatInfo, View } from "../net/protocol.js" */
import { afterClicks, h } from "../ui/dom.js";
import { causeOfLoss } from "../ui/format.js";
import { playerName } from "../ui/player-name.js";
import { teamNames } from "../ui/teams.js";
import { badgeOf, gauge, seatsOf, unitOf, userText } from "./widgets.js";

/** @typedef {{seats: Record<string, SeatInfo>}} Seating a roster, or as much of one as a replay has */

/**
 * Returns the name of each seat's player or AI pilot.
 * @param {Seating | undefined} roster
 */
export function namesOf(roster) {
  return Object.fromEntries(
    Object.entries(roster?.seats ?? {}).map(([id, seat]) => [id, seat.name ?? seat.pilot]),
  );
}

/** The turn, each team's control points, and the state of each of its units. */
export class Scoreboard {
  element = h("section", { class: "scoreboard", "aria-label": "Scoreboard" });
  #onPick;
  /** @type {string | undefined} */
  #picked;

  /** @param {{onPick?: (unitId: string) => void}} options */
  constructor({ onPick } = {}) {
    this.#onPick = onPick;
  }

  show = afterClicks(this.element, this.#draw.bind(this));

  /**
   * @param {View} view
   * @param {Seating} [roster]
   */
  #draw(view, roster) {
    const focused = this.#rows().find((row) => row === document.activeElement)?.dataset.unit;
    const turn = view.reason ? `Ended on turn ${view.turn - 1}` : `Turn ${view.turn} of ${view.turn_limit}`;
    this.element.replaceChildren(
      h("header", {}, h("h2", { class: "label" }, "Teams"), h("span", { class: "score-turn" }, turn)),
      ...teamNames(view).map((team) => this.#team(view, team, roster)),
    );
    this.select(this.#picked);
    this.#rows()
      .find((row) => row.dataset.unit === focused)
      ?.focus({ preventScroll: true });
  }

  /** @param {string | undefined} unitId the one to mark */
  select(unitId) {
    this.#picked = unitId;
    for (const row of this.#rows()) row.setAttribute("aria-pressed", String(row.dataset.unit === unitId));
  }

  #rows() {
    return [...this.element.querySelectorAll("button")];
  }

  /**
   * @param {View} view
   * @param {string} team
   * @param {Seating | undefined} roster
   */
  #team(view, team, roster) {
    const { control_points: points, out } = view.teams[team];
    const ground = Object.keys(view.ground).filter((id) => view.ground[id].team === team);
    return h(
      "div",
      { class: "score-team" },
      h(
        "h3",
        {},
        badgeOf(view, team),
        userText(team),
        out && h("span", { class: "score-out" }, "out"),
        view.zone ? h("span", { class: "score-points" }, h("small", {}, "control "), String(points)) : null,
      ),
      ...[...seatsOf(view, team), ...ground].map((id) => this.#unit(view, id, roster?.seats[id])),
    );
  }

  /**
   * @param {View} view
   * @param {string} id
   * @param {SeatInfo | undefined} seat
   */
  #unit(view, id, seat) {
    const unit = unitOf(view, id);
    const card = unit && ("level" in unit ? view.cards.aircraft : view.cards.ground)?.[unit.card];
    const state = unit?.lost ? causeOfLoss(unit.lost) : unit ? "" : "not spotted";
    const status = !unit?.lost && !view.reason && playerStatus(seat);
    return h(
      "button",
      {
        type: "button",
        class: `score-unit${unit?.lost ? " lost" : ""}${id === view.seat ? " mine" : ""}`,
        "data-unit": id,
        onclick: () => this.#onPick?.(id),
      },
      userText(id, "score-id"),
      playerName(seat?.name ?? seat?.pilot ?? card?.name ?? "", seat?.verified, "score-name"),
      status ? h("span", { class: `score-note ${seat?.ordered ? "ordered" : ""}` }, status) : null,
      state || !unit || !card
        ? h("span", { class: "score-state" }, state)
        : gauge("Hit points", unit.hp, card.hp),
    );
  }
}

/**
 * Says whether a seat's player has ordered, is away or has been taken over.
 * @param {SeatInfo | undefined} seat
 */
function playerStatus(seat) {
  if (seat?.name === undefined) return "";
  if (seat.ordered) return "✓ ordered";
  if (!seat.connected) return "away";
  return seat.taken_over ? "on autopilot" : "";
}
