import { END_OF_TURN } from "./pacing.js";

const BACKSTOP_MS = 250;

/** The playing of one turn against the wall clock. */
export class Playback {
  #began_ms = performance.now();
  #told = -1;
  #over = false;
  #timeline;
  #speed;
  #onImpulse;
  #timer;
  #resolve = () => {};
  /** @type {Promise<void>} */
  finished = new Promise((resolve) => {
    this.#resolve = resolve;
  });

  /**
   * @param {import("./timeline.js").Timeline} timeline
   * @param {{speed?: number, onImpulse?: (impulse: number) => void}} options
   * @param {() => void} overdue called if no frame ends it, as in a hidden tab
   */
  constructor(timeline, { speed = 1, onImpulse }, overdue) {
    this.#timeline = timeline;
    this.#speed = speed;
    this.#onImpulse = onImpulse;
    this.#timer = setTimeout(overdue, (timeline.seconds * 1000) / speed + BACKSTOP_MS);
  }

  get seconds() {
    return ((performance.now() - this.#began_ms) / 1000) * this.#speed;
  }

  /** Announce each impulse that has come, or all that are left. */
  tell(all = false) {
    const reached = all ? END_OF_TURN : this.#timeline.reached(this.seconds);
    while (!this.#over && this.#told < reached) {
      this.#told += 1;
      this.#onImpulse?.(this.#told);
    }
  }

  end() {
    this.#over = true;
    clearTimeout(this.#timer);
    this.#resolve();
  }
}
