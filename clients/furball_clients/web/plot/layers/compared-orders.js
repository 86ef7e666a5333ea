/** Draws orders for a player to compare: a hint's, or one that was flown beside a better one. */
/** @import { Waypoint } from "../../net/protocol.js" */
/** @import { Caption, Drawing } from "../canvas.js" */
import { riseText } from "../../ui/format.js";
import { DARK, IVORY, line, stroke, withOpacity } from "../canvas.js";
import { poseOf, samplePath } from "../geometry.js";
import { radiusOf } from "./counters.js";
import { drawSilhouette } from "./silhouettes.js";

/** @typedef {{seat: string, path: Waypoint[], label: string, colour: string, dashes?: number[]}} ComparedOrder */

const OUTLINE_SIZE = 0.8; // of a counter's, so that it is not taken for an aircraft

/**
 * Draws each order's path and where it ends. Returns the captions.
 * @param {Drawing} drawing @returns {Caption[]}
 */
export function drawComparedOrders(drawing) {
  const { ctx, camera, scene, compared = [] } = drawing;
  return compared.flatMap(({ seat, path, label, colour, dashes }) => {
    const counter = scene.counters.find(({ id }) => id === seat);
    if (!counter || !path.length) return [];
    const [start, end] = [poseOf(path[0]), poseOf(path[path.length - 1])];
    const at = camera.toPixel(end);
    line(
      ctx,
      samplePath(path).map((pose) => camera.toPixel(pose)),
    );
    stroke(ctx, colour, 2.5, dashes);
    const radius = OUTLINE_SIZE * radiusOf(drawing, { ...counter, ...end });
    const style = { heading: end.heading, radius, colour: withOpacity(DARK, 0.85), edge: colour };
    drawSilhouette(ctx, counter.shape, at, style);
    /** @type {[string, string][]} */
    const words = [[label, colour]];
    if (end.level !== start.level) words.push([riseText(end.level - start.level), IVORY]);
    return [{ id: `order ${label}`, ...at, radius, words }];
  });
}
