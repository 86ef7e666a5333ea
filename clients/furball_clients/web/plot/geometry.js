/** Places, angles and the smooth curve through a path's waypoints. */
/** @import { Waypoint } from "../net/protocol.js" */

/**
 * @typedef {{x_m: number, y_m: number}} Place
 * @typedef {Place & {level: number, heading: number}} Pose heading is in radians, clockwise from north
 * @typedef {{x: number, y: number}} Pixel
 */

export const TAU = 2 * Math.PI;
export const RADIANS_PER_HOUR = TAU / 12; // a facing, or an hour of the clock
export const METRES_PER_POINT = 10; // and per level

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(from: number, to: number, part: number) => number} */
export const lerp = (from, to, part) => from + (to - from) * part;

/** @type {(one: Place, other: Place) => number} */
export const distanceM = (one, other) => Math.hypot(one.x_m - other.x_m, one.y_m - other.y_m);

/**
 * Returns the heading from one place to another, in radians clockwise from north.
 * @type {(from: Place, to: Place) => number}
 */
export const bearing = (from, to) => Math.atan2(to.x_m - from.x_m, to.y_m - from.y_m);

/**
 * Returns the place at a distance and heading from another.
 * @type {(from: Place, heading: number, metres: number) => Place}
 */
export const ahead = (from, heading, metres) => ({
  x_m: from.x_m + Math.sin(heading) * metres,
  y_m: from.y_m + Math.cos(heading) * metres,
});

/** @type {(waypoint: Waypoint) => Pose} */
export const poseOf = ([x_m, y_m, level, facing]) => ({
  x_m,
  y_m,
  level,
  heading: facing * RADIANS_PER_HOUR,
});

/**
 * Returns the pose after `impulses`, on a Catmull-Rom curve through the waypoints. Past the end of a short
 * path, it is the last waypoint.
 * @param {Waypoint[]} path
 * @param {number} impulses
 * @returns {Pose}
 */
export function poseAlong(path, impulses) {
  const last = path.length - 1;
  const index = Math.floor(clamp(impulses, 0, last));
  if (index === last) return poseOf(path[last]);
  const part = Math.max(impulses - index, 0);
  const [before, from, to, after] = [-1, 0, 1, 2].map((step) => poseOf(path[clamp(index + step, 0, last)]));
  /** @param {"x_m" | "y_m"} axis */
  const curve = (axis) => {
    const leaving = (to[axis] - before[axis]) / (index > 0 ? 2 : 1);
    const arriving = (after[axis] - from[axis]) / (index + 1 < last ? 2 : 1);
    return hermite(from[axis], to[axis], leaving, arriving, part);
  };
  const swing = ((to.heading - from.heading + 1.5 * TAU) % TAU) - TAU / 2;
  const level = lerp(from.level, to.level, part);
  return { x_m: curve("x_m"), y_m: curve("y_m"), level, heading: from.heading + swing * part };
}

/**
 * Evaluates the cubic from `from` to `to` that has the slopes `leaving` and `arriving` at its ends.
 * @type {(from: number, to: number, leaving: number, arriving: number, part: number) => number}
 */
export function hermite(from, to, leaving, arriving, part) {
  const rest = 1 - part;
  return lerp(from, to, part * part * (3 - 2 * part)) + part * rest * (leaving * rest - arriving * part);
}

const SAMPLES_PER_IMPULSE = 3;

/**
 * Returns poses close enough together to draw a path as a curve.
 * @param {Waypoint[]} path
 * @param {number} [impulses] where to stop
 */
export function samplePath(path, impulses = path.length - 1) {
  const count = Math.ceil(Math.min(impulses, path.length - 1) * SAMPLES_PER_IMPULSE);
  return Array.from({ length: count + 1 }, (_, at) =>
    poseAlong(path, Math.min(at / SAMPLES_PER_IMPULSE, impulses)),
  );
}

/**
 * Returns the smallest of 1, 2, 5, 10, 20 and so on that is at least `least`.
 * @param {number} least
 */
export function niceStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
}
