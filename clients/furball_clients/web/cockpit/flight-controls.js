/** @import { Leg, OrderDraft } from "./order-draft.js" */
/** @import { OrderEditor } from "./order-editor.js" */
import { h } from "../ui/dom.js";

/** The climb slider's range. The full range would be too coarse for the few levels that line up a shot. */
const SLIDER_LEVELS = 40;

/**
 * @typedef {object} LegControl
 * @property {keyof Leg} part
 * @property {string} label
 * @property {[string, string]} less its button's accessible name and caption
 * @property {[string, string]} more
 * @property {(draft: OrderDraft) => [number, number]} range
 * @property {(value: number, draft: OrderDraft) => string} reading
 */

/** @type {LegControl[]} */
const LEG_CONTROLS = [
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

/** The sliders and buttons that edit an order's legs. */
export class FlightControls {
  #editor;
  #controls;
  #legs;
  #add;
  #drop;

  /** @param {OrderEditor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#controls = LEG_CONTROLS.map((control) => this.#buildControl(control));
    this.#legs = Array.from({ length: editor.draft.rules.max_legs }, (_, index) =>
      this.#button([`Leg ${index + 1}`, `${index + 1}`], (draft) => draft.select(index)),
    );
    this.#add = this.#button(["Add a leg", "+ Leg"], (draft) => draft.addLeg());
    this.#drop = this.#button(["Remove this leg", "×"], (draft) => draft.dropLeg());
    const repeat = this.#button(["Repeat the last legs", "Repeat"], (draft) => draft.repeat(editor.last));
    repeat.classList.add("quiet");
    this.element = h(
      "fieldset",
      { class: "flight-controls" },
      this.#controls.map(({ row }) => row),
      h("div", { class: "legs" }, this.#legs, this.#drop, this.#add, repeat),
    );
  }

  /** @param {boolean} awaited */
  show(awaited) {
    const { draft } = this.#editor;
    const count = draft.legs.length;
    this.element.disabled = !awaited || draft.me.engine_stalled;
    this.#legs.forEach((button, index) => {
      button.hidden = count === 1 || index >= count;
      button.setAttribute("aria-pressed", String(index === draft.selected));
    });
    this.#drop.hidden = count === 1;
    this.#add.hidden = count === draft.rules.max_legs;
    for (const { control, slider, reading } of this.#controls) {
      [slider.min, slider.max] = control.range(draft).map(String);
      slider.valueAsNumber = draft.leg[control.part];
      reading.textContent = control.reading(draft.leg[control.part], draft);
      slider.setAttribute("aria-valuetext", reading.textContent);
    }
  }

  /** @param {LegControl} control */
  #buildControl(control) {
    const slider = h("input", { type: "range", "aria-label": control.label });
    slider.addEventListener("input", () =>
      this.#editor.edit((draft) => draft.set(control.part, slider.valueAsNumber)),
    );
    const reading = h("span", { class: "reading" });
    const row = h(
      "div",
      { class: "leg-control", "data-part": control.part },
      h("span", { class: "leg-control-name" }, h("span", { class: "label" }, control.label), reading),
      this.#button(control.less, (draft) => draft.adjust(control.part, -1)),
      slider,
      this.#button(control.more, (draft) => draft.adjust(control.part, 1)),
    );
    return { control, slider, reading, row };
  }

  /**
   * @param {[string, string]} wording its accessible name and its caption
   * @param {(draft: OrderDraft) => void} change
   */
  #button([name, caption], change) {
    return h(
      "button",
      { "aria-label": name, title: name, onclick: () => this.#editor.edit(change) },
      caption,
    );
  }
}
