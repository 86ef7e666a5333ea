/** @import { Playhead } from "./playhead.js" */
import { h } from "../ui/dom.js";
import { SPEEDS } from "./playhead.js";

const SCRUB_STEP = 0.01;
const FINE_STEP = 0.1;
const LEAP_TURNS = 5;

/** A replay's buttons, scrubber and speed. */
export class Transport {
  #head;
  #play;
  #scrubber;
  #speed;
  #marks = h("div", { class: "transport-marks", "aria-hidden": "true" });
  #turn = h("span", { class: "transport-turn" });

  /** @param {Playhead} head */
  constructor(head) {
    this.#head = head;
    this.#play = button("Play", "Space", "play", () => head.toggle());
    this.#scrubber = h("input", {
      type: "range",
      min: "0",
      max: String(head.end),
      step: String(SCRUB_STEP),
      "aria-label": "Turn",
    });
    this.#scrubber.addEventListener("input", () => head.seek(this.#scrubber.valueAsNumber));
    const speeds = SPEEDS.map((speed) => h("option", { value: String(speed) }, `${speed}×`));
    this.#speed = h("select", { "aria-label": "Speed", title: "Speed ([ and ])" }, ...speeds);
    this.#speed.addEventListener("change", () => head.setSpeed(Number(this.#speed.value)));
    this.element = h(
      "div",
      { class: "transport" },
      button("Previous turn", "←", "back", () => head.step(-1)),
      this.#play,
      button("Next turn", "→", "forward", () => head.step(1)),
      h("div", { class: "transport-track" }, this.#marks, this.#scrubber),
      this.#turn,
      this.#speed,
    );
  }

  show() {
    const { position, end, playing, speed } = this.#head;
    const turn = position ? `Turn ${Math.ceil(position)} of ${end}` : "The start";
    this.#scrubber.value = String(position);
    this.#scrubber.setAttribute("aria-valuetext", turn);
    this.#turn.textContent = turn;
    this.#play.setAttribute("aria-label", playing ? "Pause" : "Play");
    this.#play.dataset.icon = playing ? "pause" : "play";
    if (this.#speed.value !== String(speed)) this.#speed.value = String(speed);
  }

  /** @param {number[]} turns those worth finding again */
  mark(turns) {
    const marks = turns.map((turn) => {
      const mark = h("span");
      mark.style.left = `${(100 * turn) / this.#head.end}%`;
      return mark;
    });
    this.#marks.replaceChildren(...marks);
  }

  /**
   * What a key does, unless the control that has the focus needs it.
   * @param {KeyboardEvent} event
   * @returns {(() => void) | undefined}
   */
  action({ key, shiftKey, target }) {
    const head = this.#head;
    const within = (/** @type {string} */ selector) => target instanceof Element && target.closest(selector);
    if (within("select") || (key === " " && within("button, summary, [type=checkbox]"))) return undefined;
    const move = (/** @type {number} */ way) =>
      shiftKey ? head.seek(Math.round(head.position / FINE_STEP + way) / (1 / FINE_STEP)) : head.step(way);
    const shift = (/** @type {number} */ way) =>
      head.setSpeed(SPEEDS[SPEEDS.indexOf(head.speed) + way] ?? head.speed);
    return {
      " ": () => head.toggle(),
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      PageUp: () => head.step(-LEAP_TURNS),
      PageDown: () => head.step(LEAP_TURNS),
      Home: () => head.seek(0),
      End: () => head.seek(head.end),
      "[": () => shift(-1),
      "]": () => shift(1),
    }[key];
  }
}

/**
 * @param {string} label
 * @param {string} key
 * @param {string} icon
 * @param {() => void} onclick
 */
function button(label, key, icon, onclick) {
  const title = `${icon === "play" ? "Play or pause" : label} (${key})`;
  return h("button", { type: "button", "aria-label": label, title, "data-icon": icon, onclick });
}
