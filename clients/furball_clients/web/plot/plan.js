// The server's preview of an order: the path, where it ends, and what it will cost.
import { drawArcs } from "./arcs.js";
import { radiusOf } from "./counters.js";
import { poseOf, sampled } from "./geometry.js";
import { AMBER, CHALK, circle, cross, DANGER, DARK, faded, fill, line, stroke } from "./ink.js";
import { drawSilhouette } from "./silhouettes.js";
import { riseText } from "./wording.js";

/**
 * @typedef {import("../net/protocol.js").Preview} Preview
 * @typedef {{id: string, x: number, y: number, radius: number, words: [string, string][], minor?: boolean}} Note
 */

const GRAVE_BLACKOUT_CHANCE = 0.25;
const NARROW_PX = 520;
const NOTE_CLEARANCE_PX = 22; // of a drag handle

/** What is wrong with an order, worst first. @param {Preview} preview */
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
export function planColour({ crashes, stalls, leaves_arena, blackout_chance }) {
  return crashes || stalls || leaves_arena || blackout_chance >= GRAVE_BLACKOUT_CHANCE ? DANGER : AMBER;
}

/** @param {import("./picture.js").Picture} picture @returns {Note[]} */
export function drawPlan(picture) {
  const { pen, camera, scene, preview } = picture;
  if (!preview?.path.length) return [];
  const colour = planColour(preview);
  const poses = preview.path.map(poseOf);
  const end = poses[poses.length - 1];
  const at = camera.toPixel(end);
  const me = scene.pieces.find(({ id }) => id === scene.view.seat);
  const ghost = me && { ...me, ...end };
  if (ghost && !preview.crashes && !preview.stalls) drawArcs(picture, ghost, true);

  line(
    pen,
    sampled(preview.path).map((pose) => camera.toPixel(pose)),
  );
  stroke(pen, faded(colour, 0.16), 6 + 2 * Math.min(preview.strain, 5));
  stroke(pen, colour, 2, preview.stalls ? [3, 6] : []);
  for (const pose of poses.slice(1, -1)) {
    circle(pen, camera.toPixel(pose), 2.2);
    fill(pen, colour);
  }
  if (preview.crashes) {
    cross(pen, at, 11);
    stroke(pen, DANGER, 4);
  } else if (ghost) {
    const radius = radiusOf(picture, ghost);
    drawSilhouette(pen, ghost.shape, at, {
      heading: end.heading,
      radius,
      colour: faded(DARK, 0.85),
      edge: colour,
    });
  }
  return notesOn(preview, at, end.level, end.level - poses[0].level, camera.width < NARROW_PX);
}

/** @param {Preview} preview @param {import("./geometry.js").Pixel} at @param {number} level @param {number} rise @param {boolean} brief @returns {Note[]} */
function notesOn(preview, at, level, rise, brief) {
  /** @type {[string, string][]} */
  const figures = [[`${preview.gees.toFixed(1)} G`, preview.strain ? planColour(preview) : CHALK]];
  if (!brief) figures.push([`· level ${level}`, CHALK]);
  if (rise) figures.push([riseText(rise), CHALK]);
  if (preview.ends_in_zone && !brief) figures.push(["· in zone", CHALK]);
  const warnings = warningsOf(preview).join(" · ");
  const place = { ...at, radius: NOTE_CLEARANCE_PX };
  /** @type {Note[]} */
  const notes = [{ id: "plan figures", ...place, words: figures }];
  return warnings
    ? [{ id: "plan warnings", ...place, words: [[warnings, planColour(preview)]] }, ...notes]
    : notes;
}
