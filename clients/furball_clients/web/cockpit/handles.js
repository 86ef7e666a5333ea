/** Plotting by drag: a handle at the end of each leg, and the leg that best follows the pointer. */
/** @import * as wire from "../net/protocol.js" */
/** @import { Place } from "./bearings.js" */
/** @import { Draft } from "./draft.js" */
import { distanceM, RADIANS_PER_HOUR, TAU } from "../plot/geometry.js";
import { offNose } from "./bearings.js";
import { pointsOf, total } from "./draft.js";

/**
 * Where on the server's path each leg ends.
 * @param {wire.Leg[]} legs
 * @param {wire.Waypoint[]} path
 * @param {wire.OrderRules} rules
 * @returns {Place[]}
 */
export function legEnds(legs, path, rules) {
  const points = pointsOf(legs, rules) || 1;
  return legs.map((_, index) => {
    const along = (pointsOf(legs.slice(0, index + 1), rules) / points) * (path.length - 1);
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
  const step = (draft.rules.step_deg * TAU) / 360;
  const turned = total(draft.legs.slice(0, draft.selected), (leg) => leg.turn);
  const heading = draft.me.facing * RADIANS_PER_HOUR + turned * step;
  // An arc's chord leaves at half of the angle that the arc turns through.
  draft.set("turn", Math.round((2 * offNose(start, heading, place)) / step));
  const half = (draft.leg.turn * step) / 2;
  const lengthM = distanceM(start, place) * (half ? half / Math.sin(half) : 1);
  draft.set("forward", Math.max(Math.round(lengthM / draft.rules.m_per_point), draft.leastForward));
}
