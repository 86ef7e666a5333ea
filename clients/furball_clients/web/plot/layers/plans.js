/** Draws how the player's AI teammates mean to fly the open turn. */
/** @import { Caption, Drawing } from "../canvas.js" */
import { circle, DARK, fill, line, stroke, teamStyle, withOpacity } from "../canvas.js";
import { poseOf, samplePath } from "../geometry.js";
import { radiusOf } from "./counters.js";
import { drawSilhouette } from "./silhouettes.js";

const OUTLINE_SIZE = 0.7; // of a counter's, so that it is not taken for an aircraft

/**
 * Draws each plan's path and where it ends. That of a wingman with a command also points to its target.
 * Returns the captions.
 * @param {Drawing} drawing @returns {Caption[]}
 */
export function drawPlans(drawing) {
  const { ctx, camera, scene, plans = {} } = drawing;
  return scene.counters.flatMap((counter) => {
    const plan = plans[counter.id];
    if (!plan?.path.length) return [];
    const { colour } = teamStyle(scene.view, counter.team);
    const poses = plan.path.map(poseOf);
    const end = poses[poses.length - 1];
    const at = camera.toPixel(end);
    const target = scene.counters.find(({ id }) => id === plan.target);
    if (target && scene.view.aircraft[counter.id].command) {
      line(ctx, [at, camera.toPixel(target)]);
      stroke(ctx, withOpacity(colour, 0.6), 1, [2, 5]);
    }
    line(
      ctx,
      samplePath(plan.path).map((pose) => camera.toPixel(pose)),
    );
    stroke(ctx, withOpacity(colour, 0.8), 1.5, [6, 4]);
    for (const pose of poses.slice(1, -1)) {
      circle(ctx, camera.toPixel(pose), 1.6);
      fill(ctx, colour);
    }
    const radius = OUTLINE_SIZE * radiusOf(drawing, { ...counter, ...end });
    const style = { heading: end.heading, radius, colour: withOpacity(DARK, 0.85), edge: colour };
    drawSilhouette(ctx, counter.shape, at, style);
    /** @type {Caption} */
    const caption = {
      id: `plan of ${counter.id}`,
      ...at,
      radius,
      words: [["defensive", colour]],
      minor: true,
    };
    return plan.defensive ? [caption] : [];
  });
}
