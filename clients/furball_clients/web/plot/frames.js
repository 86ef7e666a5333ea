const LONGEST_FRAME_SECONDS = 0.25;

/** Asks the browser for one frame at a time, and for none while nothing moves. */
export class Frames {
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
  ask(since_ms = performance.now()) {
    if (this.#closed || this.#request !== undefined) return;
    this.#request = requestAnimationFrame(() => {
      const now_ms = performance.now();
      const more = this.#step(Math.min((now_ms - since_ms) / 1000, LONGEST_FRAME_SECONDS));
      this.#request = undefined;
      if (more) this.ask(now_ms);
    });
  }

  close() {
    this.#closed = true;
    cancelAnimationFrame(this.#request ?? 0);
  }
}
