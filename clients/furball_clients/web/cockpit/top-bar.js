/** @import { View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
import { fill, h } from "../ui/dom.js";
import { teamBadge, teamNames } from "../ui/teams.js";

export const LOW_TIME_MS = 10_000;
const WIDE_ONLY = { class: "wide-only" };

/** @param {number} spanMs */
export function formatClock(spanMs) {
  const seconds = Math.ceil(spanMs / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

/**
 * The cockpit's header: the turn, the control points and the clock, and the lobby, pause and guide buttons.
 */
export class TopBar {
  #title = h("h1");
  #turn = h("span", { class: "top-turn" });
  #score = h("span", { class: "top-score", title: "Control points, for holding the zone" });
  #clock = h("span", { class: "top-clock", role: "timer" });
  #seat;
  #pause;
  #mayPause;

  /**
   * @param {Seat} seat
   * @param {{onLobby(): void, onGuide(): void, onPause(): void, mayPause(): boolean}} actions
   */
  constructor(seat, { onLobby, onGuide, onPause, mayPause }) {
    this.#seat = seat;
    this.#mayPause = mayPause;
    this.#pause = h("button", { class: "quiet", onclick: onPause });
    this.element = h(
      "header",
      { class: "top-bar" },
      h(
        "button",
        { class: "quiet", "aria-label": "Lobby", onclick: onLobby },
        "‹",
        h("span", WIDE_ONLY, "Lobby"),
      ),
      this.#title,
      this.#turn,
      this.#score,
      this.#clock,
      this.#pause,
      h(
        "button",
        { class: "quiet", "aria-label": "Guide", onclick: onGuide },
        "?",
        h("span", WIDE_ONLY, "Guide"),
      ),
    );
  }

  /** @param {View} view */
  show(view) {
    const { roster, result, seat } = this.#seat;
    const card = view.aircraft[seat].card;
    const flown = `${seat}, ${view.cards.aircraft?.[card].name ?? card}`;
    fill(
      this.#title,
      h("bdi", view.scenario),
      h("small", teamBadge(view.teams[view.team ?? ""].index), flown),
    );
    fill(this.#turn, view.reason ? "Over" : [`Turn ${view.turn}`, h("small", ` of ${view.turn_limit}`)]);
    const scores = teamNames(view).map((team, index) =>
      h(
        "span",
        teamBadge(index),
        h("span", { class: "visually-hidden" }, team),
        view.teams[team].control_points,
      ),
    );
    fill(this.#score, view.zone && [h("span", { class: "label wide-only" }, "Zone"), ...scores]);
    const hasClock = roster?.paused || this.#seat.timeLeftMs !== undefined;
    this.#pause.textContent = roster?.paused ? "Resume" : "Pause";
    this.#pause.hidden = Boolean(result) || !hasClock || !this.#mayPause();
    this.tick();
  }

  /** Redraws the clock. */
  tick() {
    const { timeLeftMs, bankMs, result, awaited, pending } = this.#seat;
    this.#clock.hidden = timeLeftMs === undefined || Boolean(result);
    if (timeLeftMs === undefined) return;
    fill(
      this.#clock,
      formatClock(timeLeftMs),
      bankMs ? h("small", { title: "Your time bank" }, ` +${formatClock(bankMs)}`) : null,
    );
    this.#clock.classList.toggle("danger", awaited && !pending && timeLeftMs + (bankMs ?? 0) < LOW_TIME_MS);
  }
}
