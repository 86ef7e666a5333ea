/** The plot's camera, and the choice of what it keeps in view. */
/** @import { Pixel, Place } from "./geometry.js" */
/** @import { Counter, Scene } from "./scene.js" */
import { ahead, clamp, distanceM, lerp, METRES_PER_POINT, TAU } from "./geometry.js";

/**
 * @typedef {Place & {scale: number, low: number, high: number}} Viewport
 *   its centre, its pixels to the metre, and the levels that the side view spans
 */

const MIN_SCALE = 0.002;
export const MAX_SCALE = 8;
const MARGIN_PX = 56;
const MIN_SPAN_M = 700;
const EASE_SECONDS = 0.3;
const SETTLED_PX = 0.3;
const SETTLED_LEVELS = 0.2;
const NEIGHBOURHOOD_M = 1300;
const GROUND_GROUP_M = 600;
const LARGE_PLOT_PX = 600;
const MIN_LEVELS = 50;
const LEVEL_MARGIN = 0.16;

/** Maps metres to pixels, north up. Its `viewport` glides toward its `destination`. */
export class Camera {
  width = 1;
  height = 1;
  /** @type {Viewport} */
  viewport = { x_m: 0, y_m: 0, scale: 0.1, low: 0, high: 200 };
  /** @type {Viewport} */
  destination = this.viewport;

  get scale() {
    return this.viewport.scale;
  }

  /** @param {Place} place @returns {Pixel} */
  toPixel(place, viewport = this.viewport) {
    return {
      x: this.width / 2 + (place.x_m - viewport.x_m) * viewport.scale,
      y: this.height / 2 - (place.y_m - viewport.y_m) * viewport.scale,
    };
  }

  /** @param {Pixel} pixel @returns {Place} */
  toPlace({ x, y }) {
    const { x_m, y_m, scale } = this.viewport;
    return { x_m: x_m + (x - this.width / 2) / scale, y_m: y_m - (y - this.height / 2) / scale };
  }

  /**
   * Whether a pixel is at least `inset` inside the canvas.
   * @param {Pixel} pixel @param {number} inset
   */
  shows({ x, y }, inset = 0) {
    return x >= inset && x <= this.width - inset && y >= inset && y <= this.height - inset;
  }

  /**
   * Aims at the closest viewport that contains all of `places`.
   * @param {Place[]} places
   */
  frame(places) {
    const [west, east] = extent(places.map((place) => place.x_m));
    const [south, north] = extent(places.map((place) => place.y_m));
    /** @type {(pixels: number, metres: number) => number} */
    const fit = (pixels, metres) =>
      Math.max(pixels - 2 * MARGIN_PX, pixels * 0.6) / Math.max(metres, MIN_SPAN_M);
    const scale = Math.min(fit(this.width, east - west), fit(this.height, north - south));
    const centre = { x_m: (west + east) / 2, y_m: (south + north) / 2 };
    this.destination = { ...this.destination, ...centre, scale: clamp(scale, MIN_SCALE, MAX_SCALE) };
  }

  /**
   * Aims the side view at a range of levels.
   * @param {number} low @param {number} high
   */
  frameLevels(low, high) {
    this.destination = { ...this.destination, low, high };
  }

  /** @param {number} right_px @param {number} down_px */
  pan(right_px, down_px) {
    const { x_m, y_m, scale } = this.viewport;
    this.#place({ x_m: x_m - right_px / scale, y_m: y_m + down_px / scale, scale });
  }

  /**
   * Zooms, keeping the place that is under `pixel` there.
   * @param {number} factor @param {Pixel} pixel
   */
  zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
    const held = this.toPlace(pixel);
    this.#place({ ...held, scale: clamp(this.scale * factor, MIN_SCALE, MAX_SCALE) });
    this.pan(pixel.x - this.width / 2, pixel.y - this.height / 2);
  }

  /** Stops gliding. */
  hold() {
    this.pan(0, 0);
  }

  /** Jumps to the destination. */
  snap() {
    this.viewport = this.destination;
  }

  /**
   * Moves toward the destination.
   * @param {number} seconds @returns {boolean} whether it has further to go
   */
  glide(seconds) {
    const { viewport, destination } = this;
    const part = 1 - Math.exp(-seconds / EASE_SECONDS);
    this.viewport = {
      x_m: lerp(viewport.x_m, destination.x_m, part),
      y_m: lerp(viewport.y_m, destination.y_m, part),
      // Interpolating metres per pixel keeps whatever both viewports contain in view on the way.
      scale: 1 / lerp(1 / viewport.scale, 1 / destination.scale, part),
      low: lerp(viewport.low, destination.low, part),
      high: lerp(viewport.high, destination.high, part),
    };
    if (this.#settled()) this.snap();
    return this.viewport !== this.destination;
  }

  #settled() {
    const { viewport, destination } = this;
    const corner = this.toPixel(this.toPlace({ x: 0, y: 0 }), destination);
    const shift_px =
      Math.hypot(viewport.x_m - destination.x_m, viewport.y_m - destination.y_m) * viewport.scale;
    const levels = Math.abs(viewport.low - destination.low) + Math.abs(viewport.high - destination.high);
    return shift_px + Math.hypot(corner.x, corner.y) < SETTLED_PX && levels < SETTLED_LEVELS;
  }

  /** @param {Place & {scale: number}} placing */
  #place(placing) {
    this.viewport = { ...this.viewport, ...placing };
    this.destination = { ...this.destination, ...placing };
  }
}

/**
 * Returns the smallest and the largest value.
 * @param {number[]} values
 */
const extent = (values) => [Math.min(...values), Math.max(...values)];

/**
 * Returns the distance within which neighbours are kept in view. It is less on a small plot, where they would
 * all overlap.
 * @param {{width: number, height: number}} size
 */
export const neighbourhoodM = ({ width, height }) =>
  NEIGHBOURHOOD_M * Math.min(width / LARGE_PLOT_PX, height / LARGE_PLOT_PX, 1);

/**
 * Returns the ids of the units to keep in view: `focus`, its neighbours, its closest enemy and `target`, and
 * the ground units that stand with any of those. If `focus` is not flying, every unit that is not lost.
 * @param {Scene} scene @param {number} around_m @param {string} [focus] @param {string} [target]
 */
export function unitsToFollow(scene, around_m, focus, target) {
  const fighting = scene.counters.filter((counter) => !counter.lost);
  const focused = fighting.find((counter) => counter.id === focus && counter.kind === "aircraft");
  if (!focused) return new Set((fighting.length ? fighting : scene.counters).map((counter) => counter.id));
  const byDistance = fighting.sort((one, other) => distanceM(one, focused) - distanceM(other, focused));
  const enemy = byDistance.find((counter) => counter.team !== focused.team && counter.kind !== "missile");
  /** @param {Counter} counter */
  const matters = (counter) =>
    counter === enemy ||
    counter.id === target ||
    counter.chasing === focus ||
    distanceM(counter, focused) < around_m;
  const ground = byDistance.filter((counter) => counter.kind === "ground" && matters(counter));
  /** @param {Counter} counter */
  const standsWithThem = (counter) =>
    counter.kind === "ground" && ground.some((other) => distanceM(other, counter) < GROUND_GROUP_M);
  const followed = byDistance.filter((counter) => matters(counter) || standsWithThem(counter));
  return new Set(followed.map((counter) => counter.id));
}

/**
 * Returns the places to keep in view: the followed units, the room for the player's next move, and the zone
 * if it is near or no enemy is in view.
 * @param {Scene} scene @param {Set<string>} ids @param {number} around_m
 * @param {boolean} planning whether the player's next move starts from this scene
 * @returns {Place[]}
 */
export function placesToShow({ view, counters }, ids, around_m, planning) {
  const shown = counters.filter((counter) => ids.has(counter.id));
  const me = planning && shown.find((counter) => counter.id === view.seat && !counter.lost);
  const reach = me ? [ahead(me, me.heading, view.aircraft[me.id].points * METRES_PER_POINT)] : [];
  const { zone } = view;
  const opposed = new Set(shown.map((counter) => counter.team)).size > 1;
  const centre = { x_m: zone?.x_m ?? 0, y_m: zone?.y_m ?? 0 };
  const near = zone && shown.some((counter) => distanceM(counter, centre) < zone.radius_m + around_m / 2);
  const radius_m = zone?.radius_m ?? (shown.length ? 0 : view.arena_radius_m);
  const rim = [0, 1, 2, 3].map((quarter) => ahead(centre, (quarter * TAU) / 4, radius_m));
  return [...shown, ...reach, ...(near || !opposed ? rim : [])];
}

/**
 * Returns the range of levels for the side view, which covers every unit, the zone and `more`.
 * @param {Scene} scene @param {number[]} more
 */
export function levelsToShow({ view, counters }, more) {
  const fighting = counters.filter((counter) => !counter.lost).map((counter) => counter.level);
  const levels = [...fighting, ...(view.zone ? [view.zone.floor, view.zone.ceiling] : []), ...more];
  const [lowest, highest] = extent(levels.length ? levels : [0]);
  const span = Math.max(highest - lowest, MIN_LEVELS);
  const low = Math.max((lowest + highest - span) / 2, 0);
  return [low - span * LEVEL_MARGIN, low + span * (1 + LEVEL_MARGIN)];
}
