/** Plotting by drag: a handle at the end of each leg, and the leg that best follows the pointer. */
/** @import * as wire from "../net/protocol.js" */
/** @import { Place } from "./bearings.js" */
/** @import { Draft } from "./draft.js" */
import { distanceM, offNose, STEP_RADIANS } from "./bearings.js";
import { pointsOf, total } from "./draft.js";
import { M_PER_POINT } from "./units.js";

/**
 * Where on the server's path each leg ends.
 * @param {wire.Leg[]} legs
 * @param {wire.Waypoint[]} path
 * @returns {Place[]}
 */
export function legEnds(legs, path) {
  const points = total(legs, pointsOf) || 1;
  return legs.map((_, index) => {
    const along = (total(legs.slice(0, index + 1), pointsOf) / points) * (path.length - 1);
    const [[x0, y0], [x1, y1]] = [path[Math.floor(along)], path[Math.ceil(along)]];
    return { x_m: x0 + (x1 - x0) * (along % 1), y_m: y0 + (y1 - y0) * (along % 1) };
  });
}

/**
 * Bend and stretch the selected leg toward `place`, taking it for an arc of a circle. The true path is the
 * server's to draw.
 * @param {Draft} draft
 * @param {Place[]} ends
 * @param {Place} place
 */
export function dragLeg(draft, ends, place) {
  const start = ends[draft.selected - 1] ?? draft.me;
  const facing = draft.me.facing + total(draft.legs.slice(0, draft.selected), (leg) => leg.turn);
  // An arc's chord leaves at half of the angle that the arc turns through.
  draft.set("turn", Math.round((2 * offNose(start, facing, place)) / STEP_RADIANS));
  const half = (draft.leg.turn * STEP_RADIANS) / 2;
  const lengthM = distanceM(start, place) * (half ? half / Math.sin(half) : 1);
  draft.set("forward", Math.max(Math.round(lengthM / M_PER_POINT), draft.leastForward));
}
