/** Where other units are, as seen from the player's aircraft. */
/** @import * as wire from "../net/protocol.js" */
import { bearing, distanceM, RADIANS_PER_HOUR } from "../plot/geometry.js";
import { plural } from "../ui/format.js";

/** @typedef {{x_m: number, y_m: number}} Place */

const CLOCK_HOURS = 12;

/** @param {wire.View} view */
export function ownAircraft(view) {
  return view.aircraft[view.seat ?? ""];
}

/**
 * Returns the angle from a heading to a place, in radians. Right is positive.
 * @param {Place} from
 * @param {number} heading in radians
 * @param {Place} to
 */
export function offNose(from, heading, to) {
  const angle = bearing(from, to) - heading;
  return Math.atan2(Math.sin(angle), Math.cos(angle));
}

/**
 * Returns the ids of the enemy units that are not lost, nearest first.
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
 * Says where a unit is, such as "1,240 m at 2 o’clock, 8 levels above".
 * @param {wire.View} view
 * @param {Place & {level?: number}} unit
 */
export function describePosition(view, unit) {
  const me = ownAircraft(view);
  const range = (Math.round(distanceM(me, unit) / 10) * 10).toLocaleString("en");
  const hours = Math.round(offNose(me, me.facing * RADIANS_PER_HOUR, unit) / RADIANS_PER_HOUR);
  const hour = hours > 0 ? hours : hours + CLOCK_HOURS;
  const gap = (unit.level ?? 0) - me.level;
  const height = gap ? `${plural(Math.abs(gap), "level")} ${gap > 0 ? "above" : "below"}` : "your level";
  return `${range} m at ${hour} o’clock, ${height}`;
}
