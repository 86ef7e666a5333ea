/** @import { View } from "../net/protocol.js" */
/** @import { Seating } from "../panels/scoreboard.js" */
import { RecordSheet, Scoreboard, TurnLog } from "../panels/index.js";
import { Plot } from "../plot/index.js";
import { fill, h } from "../ui/dom.js";

const DOWNLOAD_HINT = "Save this replay as a file, which “furball replay” shows, verifies and exports";

/**
 * @typedef {object} ScreenParts what differs between a live match and a replay
 * @property {string} kind "Replay" or "Watching"
 * @property {HTMLElement} sides the choice of what to see
 * @property {HTMLElement} bar under the plot
 * @property {HTMLElement} [chat]
 * @property {() => void} [onLobby]
 * @property {() => void} [onDownload]
 */

/**
 * The layout that a spectator and a replay share: the plot with its panels round it. Picking a unit on either
 * shows its record sheet.
 */
export class MatchScreen {
  log = new TurnLog();
  #title = h("bdi");
  #sheet = new RecordSheet();
  #scoreboard = new Scoreboard({
    onPick: (unit) => {
      this.#pick(unit);
      if (this.#picked) this.#sheet.element.scrollIntoView({ block: "nearest" });
    },
  });
  #result = h("div", { class: "match-result", "aria-live": "polite" });
  #story = h("div", { class: "match-story" }, this.#result, this.log.element);
  #plotArea = h("div", { class: "match-plot" });
  #bar = h("div", { class: "match-bar" });
  /** @type {View | undefined} */
  #view;
  /** @type {string | undefined} */
  #picked;

  /**
   * @param {HTMLElement} root
   * @param {ScreenParts} parts
   */
  constructor(root, { kind, sides, bar, chat, onLobby, onDownload }) {
    const back = onLobby ? h("button", { type: "button", onclick: () => onLobby() }, "Lobby") : null;
    this.element = h(
      "div",
      { class: "match-screen" },
      h(
        "header",
        { class: "match-header" },
        back,
        h("h1", {}, h("small", { class: "label" }, kind), this.#title),
        sides,
        onDownload && h("button", { type: "button", title: DOWNLOAD_HINT, onclick: onDownload }, "Download"),
      ),
      this.#plotArea,
      fill(this.#bar, bar),
      h("div", { class: "match-log" }, this.#story, chat),
      h("div", { class: "match-units" }, this.#scoreboard.element, this.#sheet.element),
    );
    root.replaceChildren(this.element);
    this.plot = new Plot(this.#plotArea);
    this.plot.on("tap", ({ unit }) => unit && this.#pick(unit));
  }

  /**
   * Updates the panels. The plot is animated separately.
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

  /**
   * Shows the result above the log, or with no arguments removes it.
   * @param {HTMLElement[]} parts
   */
  showResult(...parts) {
    this.#result.replaceChildren(...parts);
  }

  /** @param {HTMLElement[]} parts to go above the result and the log */
  addToStory(...parts) {
    this.#story.prepend(...parts);
  }

  /** @param {HTMLElement} part to go right under the plot */
  addToBar(part) {
    this.#bar.prepend(part);
  }

  /** @param {HTMLElement} part to lie over the plot */
  addToPlot(part) {
    this.#plotArea.append(part);
  }

  destroy() {
    this.plot.destroy();
    this.element.remove();
  }

  /**
   * Marks a unit on the plot and in the list, and shows its record sheet.
   * @param {string | undefined} unit
   */
  select(unit) {
    this.#picked = unit;
    this.plot.select(unit);
    this.#scoreboard.select(unit);
    if (this.#view && unit) this.#sheet.show(this.#view, unit);
  }

  /**
   * Selects a unit, or deselects it if it was selected.
   * @param {string} unit
   */
  #pick(unit) {
    this.select(unit === this.#picked ? undefined : unit);
  }
}

/**
 * Builds a row of buttons of which one is pressed, at first the first.
 * @param {string} label
 * @param {(Node | string)[][]} captions one for each button
 * @param {(place: number) => void} onChoose
 */
export function buttonGroup(label, captions, onChoose) {
  const buttons = captions.map((caption, place) =>
    h("button", { type: "button", onclick: () => onChoose(place) }, ...caption),
  );
  /** @param {number} chosen */
  const press = (chosen) => {
    for (const [place, button] of buttons.entries())
      button.setAttribute("aria-pressed", String(place === chosen));
  };
  press(0);
  return {
    element: h("div", { class: "button-group", role: "group", "aria-label": label }, ...buttons),
    press,
  };
}
