/** @import { Draft, Leg } from "./draft.js" */
/** @import { Orders } from "./orders.js" */
import { h } from "../ui/dom.js";

/** A slider that reached every level on offer would be too coarse for the few that line up a shot. */
const SLIDER_LEVELS = 40;

/**
 * @typedef {object} Dial
 * @property {keyof Leg} part
 * @property {string} label
 * @property {[string, string]} less its button's name and face
 * @property {[string, string]} more
 * @property {(draft: Draft) => [number, number]} range
 * @property {(value: number, draft: Draft) => string} reading
 */

/** @type {Dial[]} */
const DIALS = [
  {
    part: "turn",
    label: "Turn",
    less: ["Turn left", "↶"],
    more: ["Turn right", "↷"],
    range: ({ rules }) => [-rules.max_steps, rules.max_steps],
    reading: (steps, { rules }) =>
      steps ? `${steps > 0 ? "right" : "left"} ${Math.abs(steps) * rules.step_deg}°` : "straight",
  },
  {
    part: "forward",
    label: "Forward",
    less: ["Slower", "−"],
    more: ["Faster", "+"],
    range: (draft) => [0, draft.points],
    reading: (points) => `${points} points`,
  },
  {
    part: "climb",
    label: "Climb",
    less: ["Dive a level", "↓"],
    more: ["Climb a level", "↑"],
    range: ({ leg }) => [Math.min(-SLIDER_LEVELS, leg.climb), Math.max(SLIDER_LEVELS, leg.climb)],
    reading: (levels) => (levels ? `${levels > 0 ? "up" : "down"} ${Math.abs(levels)}` : "level"),
  },
];

/** The controls for an order's legs. */
export class FlightPad {
  #orders;
  #dials;
  #legs;
  #add;
  #drop;

  /** @param {Orders} orders */
  constructor(orders) {
    this.#orders = orders;
    this.#dials = DIALS.map((dial) => this.#dial(dial));
    this.#legs = Array.from({ length: orders.draft.rules.max_legs }, (_, index) =>
      this.#button([`Leg ${index + 1}`, `${index + 1}`], (draft) => draft.select(index)),
    );
    this.#add = this.#button(["Add a leg", "+ Leg"], (draft) => draft.addLeg());
    this.#drop = this.#button(["Remove this leg", "×"], (draft) => draft.dropLeg());
    const repeat = this.#button(["Repeat the last legs", "Repeat"], (draft) => draft.repeat(orders.last));
    repeat.classList.add("quiet");
    this.element = h(
      "fieldset",
      { class: "flight-pad" },
      this.#dials.map(({ row }) => row),
      h("div", { class: "legs" }, this.#legs, this.#drop, this.#add, repeat),
    );
  }

  /** @param {boolean} awaited */
  show(awaited) {
    const { draft } = this.#orders;
    const count = draft.legs.length;
    this.element.disabled = !awaited || draft.me.engine_stalled;
    this.#legs.forEach((button, index) => {
      button.hidden = count === 1 || index >= count;
      button.setAttribute("aria-pressed", String(index === draft.selected));
    });
    this.#drop.hidden = count === 1;
    this.#add.hidden = count === draft.rules.max_legs;
    for (const { dial, slider, reading } of this.#dials) {
      [slider.min, slider.max] = dial.range(draft).map(String);
      slider.valueAsNumber = draft.leg[dial.part];
      reading.textContent = dial.reading(draft.leg[dial.part], draft);
      slider.setAttribute("aria-valuetext", reading.textContent);
    }
  }

  /** @param {Dial} dial */
  #dial(dial) {
    const slider = h("input", { type: "range", "aria-label": dial.label });
    slider.addEventListener("input", () =>
      this.#orders.edit((draft) => draft.set(dial.part, slider.valueAsNumber)),
    );
    const reading = h("span", { class: "reading" });
    const row = h(
      "div",
      { class: "dial", "data-part": dial.part },
      h("span", { class: "dial-name" }, h("span", { class: "label" }, dial.label), reading),
      this.#button(dial.less, (draft) => draft.nudge(dial.part, -1)),
      slider,
      this.#button(dial.more, (draft) => draft.nudge(dial.part, 1)),
    );
    return { dial, slider, reading, row };
  }

  /**
   * @param {[string, string]} wording its name and its face
   * @param {(draft: Draft) => void} change
   */
  #button([name, face], change) {
    return h("button", { "aria-label": name, title: name, onclick: () => this.#orders.edit(change) }, face);
  }
}
