/** @import { View } from "../net/protocol.js" */
/** @import { Seating } from "../panels/scoreboard.js" */
import { RecordSheet, RollLog, Scoreboard } from "../panels/index.js";
import { Plot } from "../plot/index.js";
import { h } from "../ui/dom.js";

/**
 * @typedef {object} Fittings what differs between a live match and a replay
 * @property {string} kind "Replay" or "Watching"
 * @property {HTMLElement} sides the choice of what to see
 * @property {HTMLElement} bar under the plot
 * @property {HTMLElement} [chat]
 * @property {() => void} [onLobby]
 */

/** The plot with its panels round it. Picking a unit on either shows its record sheet. */
export class Stage {
  log = new RollLog();
  #title = h("bdi");
  #sheet = new RecordSheet();
  #scoreboard = new Scoreboard({ onPick: (unit) => this.#pick(unit) });
  #result = h("div", { class: "stage-result", "aria-live": "polite" });
  /** @type {View | undefined} */
  #view;
  /** @type {string | undefined} */
  #picked;

  /**
   * @param {HTMLElement} root
   * @param {Fittings} fittings
   */
  constructor(root, { kind, sides, bar, chat, onLobby }) {
    const table = h("div", { class: "stage-plot" });
    const back = onLobby ? h("button", { type: "button", onclick: () => onLobby() }, "Lobby") : null;
    this.element = h(
      "div",
      { class: "stage" },
      h(
        "header",
        { class: "stage-head" },
        back,
        h("h1", {}, h("small", { class: "label" }, kind), this.#title),
        sides,
      ),
      table,
      h("div", { class: "stage-bar" }, bar),
      h("div", { class: "stage-story" }, this.#result, this.log.element, chat ?? null),
      h("div", { class: "stage-units" }, this.#scoreboard.element, this.#sheet.element),
    );
    root.replaceChildren(this.element);
    this.plot = new Plot(table);
    this.plot.on("tap", ({ unit }) => unit && this.#pick(unit));
  }

  /**
   * The panels only: the plot is drawn at its own pace.
   * @param {View} view
   * @param {Seating | undefined} seating
   */
  show(view, seating) {
    this.#view = view;
    this.#title.textContent = view.scenario;
    this.#scoreboard.show(view, seating);
    const ids = Object.keys(view.aircraft)
      .filter((id) => !view.aircraft[id].lost)
      .sort();
    this.#sheet.show(view, this.#picked ?? ids.find((id) => view.aircraft[id].team === view.team) ?? ids[0]);
  }

  /** @param {HTMLElement[]} parts none takes it away */
  showResult(...parts) {
    this.#result.replaceChildren(...parts);
  }

  destroy() {
    this.plot.destroy();
    this.element.remove();
  }

  /** @param {string} unit picking it again lets it go */
  #pick(unit) {
    this.#picked = unit === this.#picked ? undefined : unit;
    this.plot.select(this.#picked);
    this.#scoreboard.select(this.#picked);
    if (this.#view) this.#sheet.show(this.#view, unit);
  }
}
