import { clamp, mix } from "./geometry.js";

/**
 * @typedef {import("./geometry.js").Place} Place
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {Place & {scale: number, low: number, high: number}} Shot
 *   its centre, its pixels to the metre, and the levels that the side view spans
 */

const LEAST_SCALE = 0.002;
export const MOST_SCALE = 8;
const MARGIN_PX = 56;
const LEAST_SPAN_M = 700;
const EASE_SECONDS = 0.3;
const SETTLED_PX = 0.3;
const SETTLED_LEVELS = 0.2;

/** Maps metres to pixels, north up, and glides toward the shot that it is aimed at. */
export class Camera {
  width = 1;
  height = 1;
  /** @type {Shot} */
  shot = { x_m: 0, y_m: 0, scale: 0.1, low: 0, high: 200 };
  /** @type {Shot} */
  goal = this.shot;

  get scale() {
    return this.shot.scale;
  }

  /** @param {Place} place @returns {Pixel} */
  toPixel(place, shot = this.shot) {
    return {
      x: this.width / 2 + (place.x_m - shot.x_m) * shot.scale,
      y: this.height / 2 - (place.y_m - shot.y_m) * shot.scale,
    };
  }

  /** @param {Pixel} pixel @returns {Place} */
  toPlace({ x, y }) {
    const { x_m, y_m, scale } = this.shot;
    return { x_m: x_m + (x - this.width / 2) / scale, y_m: y_m - (y - this.height / 2) / scale };
  }

  /** @param {Pixel} pixel @param {number} inset */
  shows({ x, y }, inset = 0) {
    return x >= inset && x <= this.width - inset && y >= inset && y <= this.height - inset;
  }

  /** Aim at the closest shot that holds all of `places`. @param {Place[]} places */
  frame(places) {
    const [west, east] = extent(places.map((place) => place.x_m));
    const [south, north] = extent(places.map((place) => place.y_m));
    /** @type {(pixels: number, metres: number) => number} */
    const fit = (pixels, metres) =>
      Math.max(pixels - 2 * MARGIN_PX, pixels * 0.6) / Math.max(metres, LEAST_SPAN_M);
    const scale = Math.min(fit(this.width, east - west), fit(this.height, north - south));
    const centre = { x_m: (west + east) / 2, y_m: (south + north) / 2 };
    this.goal = { ...this.goal, ...centre, scale: clamp(scale, LEAST_SCALE, MOST_SCALE) };
  }

  /** @param {number} low @param {number} high */
  frameLevels(low, high) {
    this.goal = { ...this.goal, low, high };
  }

  /** @param {number} right_px @param {number} down_px */
  pan(right_px, down_px) {
    const { x_m, y_m, scale } = this.shot;
    this.#place({ x_m: x_m - right_px / scale, y_m: y_m + down_px / scale, scale });
  }

  /** Zoom, keeping what is under `pixel` there. @param {number} factor @param {Pixel} pixel */
  zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
    const held = this.toPlace(pixel);
    this.#place({ ...held, scale: clamp(this.scale * factor, LEAST_SCALE, MOST_SCALE) });
    this.pan(pixel.x - this.width / 2, pixel.y - this.height / 2);
  }

  /** Stop where it is. */
  hold() {
    this.pan(0, 0);
  }

  snap() {
    this.shot = this.goal;
  }

  /** @param {number} seconds @returns {boolean} whether it has further to go */
  glide(seconds) {
    const { shot, goal } = this;
    const part = 1 - Math.exp(-seconds / EASE_SECONDS);
    this.shot = {
      x_m: mix(shot.x_m, goal.x_m, part),
      y_m: mix(shot.y_m, goal.y_m, part),
      // By metres to the pixel, so that whatever both shots hold stays in view on the way.
      scale: 1 / mix(1 / shot.scale, 1 / goal.scale, part),
      low: mix(shot.low, goal.low, part),
      high: mix(shot.high, goal.high, part),
    };
    if (this.#settled()) this.snap();
    return this.shot !== this.goal;
  }

  #settled() {
    const { shot, goal } = this;
    const corner = this.toPixel(this.toPlace({ x: 0, y: 0 }), goal);
    const shift_px = Math.hypot(shot.x_m - goal.x_m, shot.y_m - goal.y_m) * shot.scale;
    const levels = Math.abs(shot.low - goal.low) + Math.abs(shot.high - goal.high);
    return shift_px + Math.hypot(corner.x, corner.y) < SETTLED_PX && levels < SETTLED_LEVELS;
  }

  /** @param {Place & {scale: number}} placing */
  #place(placing) {
    this.shot = { ...this.shot, ...placing };
    this.goal = { ...this.goal, ...placing };
  }
}

/** @param {number[]} values */
export const extent = (values) => [Math.min(...values), Math.max(...values)];
