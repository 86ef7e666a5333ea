/** A replay's position, and the controls that move it. */
import { h } from "../ui/dom.js";

const SCRUB_STEP = 0.01;
const FINE_STEP = 0.1;
const PAGE_TURNS = 5;
const TURN_MS = 2000;
const LONGEST_FRAME_MS = 250; // so that a hidden tab comes back where it was left
const MARK_PX = 20;
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];

/** A replay's buttons, scrubber and speed menu. */
export class ReplayControls {
  #playhead;
  #play;
  #scrubber;
  #speed;
  #marks = h("div", { class: "replay-marks", role: "group", "aria-label": "Losses" });
  #turn = h("span", { class: "replay-turn" });

  /** @param {Playhead} playhead */
  constructor(playhead) {
    this.#playhead = playhead;
    this.#play = iconButton("Play", "Space", "play", () => playhead.toggle());
    this.#scrubber = h("input", {
      type: "range",
      min: "0",
      max: String(playhead.end),
      step: String(SCRUB_STEP),
      "aria-label": "Turn",
    });
    this.#scrubber.addEventListener("input", () => playhead.seek(this.#scrubber.valueAsNumber));
    const speeds = SPEEDS.map((speed) => h("option", { value: String(speed) }, `${speed}×`));
    this.#speed = h("select", { "aria-label": "Speed", title: "Speed ([ and ])" }, ...speeds);
    this.#speed.addEventListener("change", () => playhead.setSpeed(Number(this.#speed.value)));
    this.element = h(
      "div",
      { class: "replay-controls" },
      iconButton("Previous turn", "←", "back", () => playhead.step(-1)),
      this.#play,
      iconButton("Next turn", "→", "forward", () => playhead.step(1)),
      h("div", { class: "replay-track" }, this.#marks, this.#scrubber),
      this.#turn,
      this.#speed,
    );
  }

  show() {
    const { position, end, playing, speed } = this.#playhead;
    const turn = position ? `Turn ${Math.ceil(position)} of ${end}` : "The start";
    this.#scrubber.value = String(position);
    this.#scrubber.setAttribute("aria-valuetext", turn);
    this.#turn.textContent = turn;
    this.#play.setAttribute("aria-label", playing ? "Pause" : "Play");
    this.#play.dataset.icon = playing ? "pause" : "play";
    if (this.#speed.value !== String(speed)) this.#speed.value = String(speed);
  }

  /**
   * Puts buttons above the scrubber. Those that would cover each other stand side by side.
   * @param {{position: number, label: string, onclick: () => void}[]} moments the earliest first
   */
  mark(moments) {
    const width = `min(${MARK_PX}px, 100% / ${moments.length})`;
    const percents = moments.map(({ position }) => (100 * position) / this.#playhead.end);
    const marks = moments.map(({ label, onclick }, place) => {
      const mark = h("button", { type: "button", "aria-label": label, title: label, onclick }, "×");
      const clearOfEarlier = percents
        .slice(0, place + 1)
        .map((percent, other) => `${percent}% + ${place - other} * ${width}`);
      const clearOfLater = `100% - ${moments.length - 1 - place} * ${width}`;
      Object.assign(mark.style, { width, left: `min(max(${clearOfEarlier.join()}), ${clearOfLater})` });
      return mark;
    });
    this.#marks.replaceChildren(...marks);
  }

  /**
   * Returns what a key does, or nothing if the control that has the focus needs the key.
   * @param {KeyboardEvent} event
   * @param {boolean} tabbed whether the focus came by keyboard; a control that was only clicked leaves Space alone
   * @returns {(() => void) | undefined}
   */
  action({ key, shiftKey, target }, tabbed) {
    const playhead = this.#playhead;
    const within = (/** @type {string} */ selector) => target instanceof Element && target.closest(selector);
    if (key === " " ? tabbed && within("select, button, summary, [type=checkbox]") : within("select"))
      return undefined;
    const move = (/** @type {number} */ way) =>
      shiftKey
        ? playhead.seek(Math.round(playhead.position / FINE_STEP + way) / (1 / FINE_STEP))
        : playhead.step(way);
    const shift = (/** @type {number} */ way) =>
      playhead.setSpeed(SPEEDS[SPEEDS.indexOf(playhead.speed) + way] ?? playhead.speed);
    return {
      " ": () => playhead.toggle(),
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      PageUp: () => playhead.step(-PAGE_TURNS),
      PageDown: () => playhead.step(PAGE_TURNS),
      Home: () => playhead.seek(0),
      End: () => playhead.seek(playhead.end),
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
function iconButton(label, key, icon, onclick) {
  const title = `${icon === "play" ? "Play or pause" : label} (${key})`;
  return h("button", { type: "button", "aria-label": label, title, "data-icon": icon, onclick });
}

/** The position in a replay, in turns: 0 is the start, and 2.5 is halfway through the third. */
export class Playhead {
  position = 0;
  playing = false;
  speed = 1;
  #onChange;
  #frame = 0;

  /**
   * @param {number} end
   * @param {() => void} onChange
   */
  constructor(end, onChange) {
    this.end = end;
    this.#onChange = onChange;
  }

  /** @param {number} position */
  seek(position) {
    this.position = Math.min(Math.max(position, 0), this.end);
    this.pause();
  }

  /** @param {number} turns forward, or back if negative; it stops between turns */
  step(turns) {
    this.seek((turns > 0 ? Math.floor(this.position) : Math.ceil(this.position)) + turns);
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.#onChange();
  }

  /** Plays or pauses. At the end, it plays from the start. */
  toggle() {
    if (this.playing) return this.pause();
    if (this.position === this.end) this.position = 0;
    this.playing = true;
    this.#advance(performance.now());
  }

  pause() {
    this.playing = false;
    cancelAnimationFrame(this.#frame);
    this.#onChange();
  }

  /** @param {number} since */
  #advance(since) {
    this.#frame = requestAnimationFrame((now) => {
      const elapsedMs = Math.min(Math.max(now - since, 0), LONGEST_FRAME_MS);
      this.position += (elapsedMs * this.speed) / TURN_MS;
      if (this.position >= this.end) this.seek(this.end);
      else this.#advance(now);
    });
    this.#onChange();
  }
}
