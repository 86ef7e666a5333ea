/** Draws what aircraft leave behind: a line in their team's pattern, and smoke. */
/** @import { Drawing } from "../canvas.js" */
/** @import { Pixel } from "../geometry.js" */
/** @import { Counter } from "../scene.js" */
import { FLAME, GREY, glow, IVORY, line, pseudoRandom, stroke, teamStyle, withOpacity } from "../canvas.js";

const CROWD = 6;
const POSES = { few: 66, crowd: 36, side: 30 }; // a trail's length; one turn is 30 poses
const SHADES = 6;
const SMOKE_POSES = 18;

/** @param {Drawing} drawing */
export function drawTrails(drawing) {
  const { camera, scene, trails } = drawing;
  const crowded = Object.keys(scene.view.aircraft).length > CROWD;
  for (const counter of scene.counters) {
    const poses = crowded && counter.id !== drawing.selected ? POSES.crowd : POSES.few;
    const pixels = (trails.get(counter.id) ?? []).slice(-poses).map((pose) => camera.toPixel(pose));
    drawTrail(drawing, counter, pixels, poses);
    if (counter.smoking && !counter.down) drawSmoke(drawing, counter, pixels.slice(-SMOKE_POSES));
  }
}

/**
 * Draws a line that fades over `poses` pixels, toward its first one.
 * @param {Drawing} drawing @param {Counter} counter @param {Pixel[]} pixels
 */
export function drawTrail({ ctx, scene, selected }, counter, pixels, poses = POSES.side) {
  const { colour, dashes } =
    counter.kind === "missile" ? { colour: IVORY, dashes: [] } : teamStyle(scene.view, counter.team);
  ctx.lineCap = "butt"; // round ends would darken each joint
  const stretch = poses / SHADES;
  for (let shade = 0; shade < SHADES; shade++) {
    const end = pixels.length - shade * stretch;
    if (end < 2) break;
    line(ctx, pixels.slice(Math.max(end - stretch - 1, 0), end));
    const opacity = (counter.lost ? 0.3 : 0.75) * (1 - shade / SHADES);
    stroke(ctx, withOpacity(colour, opacity), counter.id === selected ? 2.2 : 1.6, dashes);
  }
  ctx.lineCap = "round";
}

/** @param {Drawing} drawing @param {Counter} counter @param {Pixel[]} pixels */
function drawSmoke({ ctx, radius }, counter, pixels) {
  pixels.forEach(({ x, y }, index) => {
    const age = (pixels.length - 1 - index) / SMOKE_POSES;
    const drift = (pseudoRandom(1, index) - 0.5) * age * radius;
    const puff = { x: x + drift, y: y - drift };
    glow(ctx, puff, radius * (0.35 + age * 0.7), GREY, (counter.lost ? 0.42 : 0.26) * (1 - age));
    if (counter.burning && age < 0.3) glow(ctx, puff, radius * 0.45, FLAME, 0.7 - age * 2);
  });
}
