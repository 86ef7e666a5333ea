import { clamp, hermite } from "./geometry.js";

export const IMPULSES = 10;
export const END_OF_TURN = IMPULSES + 1;
const IMPULSE_SECONDS = 0.17;
const SLOWDOWN_SECONDS = 0.11; // on each side of an impulse with an attack
const SLOWDOWN_RATE = 0.7; // impulses a second
const END_SECONDS = 0.1;

/**
 * Maps a turn's impulses to seconds of animation. It slows around each attack, so that the shot can be seen.
 */
export class PlaybackSpeed {
  #attacks;
  #times = [0];

  /** @param {Set<number>} attacks the impulses that have one */
  constructor(attacks) {
    this.#attacks = attacks;
    for (let impulse = 1; impulse <= IMPULSES; impulse++) {
      const slowdowns = Number(attacks.has(impulse - 1)) + Number(attacks.has(impulse));
      this.#times.push(this.#times[impulse - 1] + IMPULSE_SECONDS + slowdowns * SLOWDOWN_SECONDS);
    }
    this.#times.push(this.#times[IMPULSES] + END_SECONDS);
  }

  /**
   * Returns the time at which an impulse's events happen.
   * @param {number} impulse
   */
  secondsAt(impulse) {
    return this.#times[clamp(impulse, 0, END_OF_TURN)];
  }

  /**
   * Returns the last impulse whose events have happened.
   * @param {number} seconds
   */
  reached(seconds) {
    return Math.max(this.#times.filter((time) => time <= seconds).length - 1, 0);
  }

  /**
   * Returns how many impulses have been flown, with the fraction.
   * @param {number} seconds
   */
  flown(seconds) {
    const impulse = this.reached(seconds);
    if (impulse >= IMPULSES) return IMPULSES;
    const span = this.#times[impulse + 1] - this.#times[impulse];
    /** @param {number} at */
    const slope = (at) => span * (this.#attacks.has(at) ? SLOWDOWN_RATE : 1 / IMPULSE_SECONDS);
    const part = Math.max(seconds - this.#times[impulse], 0) / span;
    return hermite(impulse, impulse + 1, slope(impulse), slope(impulse + 1), part);
  }
}
