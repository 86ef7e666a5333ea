/** Draws the server's preview of an order: its path, where it ends, and its risks. */
/** @import { Preview } from "../../net/protocol.js" */
/** @import { Caption, Drawing } from "../canvas.js" */
/** @import { Pixel } from "../geometry.js" */
import { riseText } from "../../ui/format.js";
import { AMBER, circle, cross, DANGER, DARK, fill, IVORY, line, stroke, withOpacity } from "../canvas.js";
import { poseOf, samplePath } from "../geometry.js";
import { radiusOf } from "./counters.js";
import { drawSilhouette } from "./silhouettes.js";
import { drawArcs } from "./weapon-arcs.js";

export const HIGH_BLACKOUT_RISK = 0.25;
const NARROW_PX = 520;
const CAPTION_CLEARANCE_PX = 22; // keeps a caption clear of the drag handle

/**
 * Returns what is wrong with an order, worst first.
 * @param {Preview} preview
 */
function warningsOf({ crashes, stalls, leaves_arena, blackout_chance }) {
  const percent = Math.max(Math.round(blackout_chance * 100), 1);
  return [
    crashes && "CRASH",
    stalls && "STALL",
    leaves_arena && "LEAVES THE ARENA",
    blackout_chance > 0 && `blackout ${percent}%`,
  ].flatMap((warning) => warning || []);
}

/** @param {Preview} preview */
export function previewColour({ crashes, stalls, leaves_arena, blackout_chance }) {
  return crashes || stalls || leaves_arena || blackout_chance >= HIGH_BLACKOUT_RISK ? DANGER : AMBER;
}

/**
 * Draws the previewed order, and returns its captions.
 * @param {Drawing} drawing @returns {Caption[]}
 */
export function drawPreview(drawing) {
  const { ctx, camera, scene, preview } = drawing;
  if (!preview?.path.length) return [];
  const colour = previewColour(preview);
  const poses = preview.path.map(poseOf);
  const end = poses[poses.length - 1];
  const at = camera.toPixel(end);
  const me = scene.counters.find(({ id }) => id === scene.view.seat);
  const ghost = me && { ...me, ...end };
  if (ghost && !preview.crashes && !preview.stalls) drawArcs(drawing, ghost, true);

  line(
    ctx,
    samplePath(preview.path).map((pose) => camera.toPixel(pose)),
  );
  stroke(ctx, withOpacity(colour, 0.16), 6 + 2 * Math.min(preview.strain, 5));
  stroke(ctx, colour, 2, preview.stalls ? [3, 6] : []);
  for (const pose of poses.slice(1, -1)) {
    circle(ctx, camera.toPixel(pose), 2.2);
    fill(ctx, colour);
  }
  if (preview.crashes) {
    cross(ctx, at, 11);
    stroke(ctx, DANGER, 4);
  } else if (ghost) {
    const radius = radiusOf(drawing, ghost);
    drawSilhouette(ctx, ghost.shape, at, {
      heading: end.heading,
      radius,
      colour: withOpacity(DARK, 0.85),
      edge: colour,
    });
  }
  return captionsFor(preview, at, end.level, end.level - poses[0].level, camera.width < NARROW_PX);
}

/** @param {Preview} preview @param {Pixel} at @param {number} level @param {number} rise @param {boolean} brief @returns {Caption[]} */
function captionsFor(preview, at, level, rise, brief) {
  /** @type {[string, string][]} */
  const figures = [[`${preview.gees.toFixed(1)} G`, preview.strain ? previewColour(preview) : IVORY]];
  if (!brief) figures.push([`· level ${level}`, IVORY]);
  if (rise) figures.push([riseText(rise), IVORY]);
  if (preview.ends_in_zone && !brief) figures.push(["· in zone", IVORY]);
  const warnings = warningsOf(preview).join(" · ");
  const place = { ...at, radius: CAPTION_CLEARANCE_PX };
  /** @type {Caption[]} */
  const captions = [{ id: "plan figures", ...place, words: figures }];
  return warnings
    ? [{ id: "plan warnings", ...place, words: [[warnings, previewColour(preview)]] }, ...captions]
    : captions;
}
