const TURN_MS = 2000;
const LONGEST_FRAME_MS = 250; // so that a hidden tab comes back where it was left
export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];

/** Where a replay is, in turns: 0 is the start, and 2.5 is halfway through the third. */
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
