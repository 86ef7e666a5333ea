/** The timing of the plot's animation. */
/** @import { Timeline } from "./timeline.js" */
import { END_OF_TURN } from "./playback-speed.js";

const OVERDUE_MS = 250;
const LONGEST_FRAME_SECONDS = 0.25;

/** Tracks the animation of one turn in real time. */
export class Playback {
  #began_ms = performance.now();
  #announced = -1;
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
   * @param {Timeline} timeline
   * @param {{speed?: number, onImpulse?: (impulse: number) => void}} options
   * @param {() => void} overdue called if no frame ends it, as in a hidden tab
   */
  constructor(timeline, { speed = 1, onImpulse }, overdue) {
    this.#timeline = timeline;
    this.#speed = speed;
    this.#onImpulse = onImpulse;
    this.#timer = setTimeout(overdue, (timeline.seconds * 1000) / speed + OVERDUE_MS);
  }

  /** The position in the turn's timeline. */
  get seconds() {
    return ((performance.now() - this.#began_ms) / 1000) * this.#speed;
  }

  /** Calls `onImpulse` for each impulse that has been reached, or with `all` for every one that is left. */
  announceImpulses(all = false) {
    const reached = all ? END_OF_TURN : this.#timeline.reached(this.seconds);
    while (!this.#over && this.#announced < reached) {
      this.#announced += 1;
      this.#onImpulse?.(this.#announced);
    }
  }

  end() {
    this.#over = true;
    clearTimeout(this.#timer);
    this.#resolve();
  }
}

/** Requests one animation frame at a time, and none while nothing moves. */
export class FrameScheduler {
  /** @type {number | undefined} */
  #request;
  #closed = false;
  #step;

  /** @param {(seconds: number) => boolean} step draws a frame, and says whether it needs another */
  constructor(step) {
    this.#step = step;
  }

  get closed() {
    return this.#closed;
  }

  /** @param {number} [since_ms] when the last frame began, so that a slow one does not slow the glide */
  request(since_ms = performance.now()) {
    if (this.#closed || this.#request !== undefined) return;
    this.#request = requestAnimationFrame(() => {
      const now_ms = performance.now();
      const more = this.#step(Math.min((now_ms - since_ms) / 1000, LONGEST_FRAME_SECONDS));
      this.#request = undefined;
      if (more) this.request(now_ms);
    });
  }

  close() {
    this.#closed = true;
    cancelAnimationFrame(this.#request ?? 0);
  }
}
