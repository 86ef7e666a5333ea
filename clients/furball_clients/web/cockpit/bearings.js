/** Where things are, as seen from one's own aircraft. */
/** @import * as wire from "../net/protocol.js" */
import { FACINGS } from "./units.js";

/** @typedef {{x_m: number, y_m: number}} Place */

export const STEP_RADIANS = (2 * Math.PI) / FACINGS;

/** @param {wire.View} view */
export function ownAircraft(view) {
  return view.aircraft[view.seat ?? ""];
}

/**
 * Over the ground.
 * @param {Place} from
 * @param {Place} to
 */
export function distanceM(from, to) {
  return Math.hypot(to.x_m - from.x_m, to.y_m - from.y_m);
}

/**
 * In radians, right of the nose being positive.
 * @param {Place} from
 * @param {number} facing
 * @param {Place} to
 */
export function offNose(from, facing, to) {
  const angle = Math.atan2(to.x_m - from.x_m, to.y_m - from.y_m) - facing * STEP_RADIANS;
  return Math.atan2(Math.sin(angle), Math.cos(angle));
}

/**
 * The ids of the enemy's units that are still in the fight, nearest first.
 * @param {wire.View} view
 * @param {Record<string, wire.AircraftView | wire.GroundView>} units
 */
export function nearestEnemies(view, units) {
  const me = ownAircraft(view);
  return Object.keys(units)
    .filter((id) => units[id].team !== view.team && !units[id].lost)
    .sort((one, other) => distanceM(me, units[one]) - distanceM(me, units[other]));
}

/**
 * Such as "1,240 m at 2 o’clock, 8 levels above".
 * @param {wire.View} view
 * @param {Place & {level?: number}} unit
 */
export function whereabouts(view, unit) {
  const me = ownAircraft(view);
  const range = (Math.round(distanceM(me, unit) / 10) * 10).toLocaleString("en");
  const hour = (Math.round(offNose(me, me.facing, unit) / STEP_RADIANS) + FACINGS) % FACINGS || FACINGS;
  const gap = (unit.level ?? 0) - me.level;
  const height = gap ? `${Math.abs(gap)} ${gap > 0 ? "above" : "below"}` : "your level";
  return `${range} m at ${hour} o’clock, ${height}`;
}
