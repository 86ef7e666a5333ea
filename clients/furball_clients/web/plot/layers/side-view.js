/**
 * Draws the match from the south. It shares the top view's east-west scale, so each mark is below its
 * counter.
 */
/** @import { Drawing } from "../canvas.js" */
/** @import { Pixel, Place } from "../geometry.js" */
/** @import { Counter } from "../scene.js" */
import {
  AMBER,
  BRASS,
  badge,
  circle,
  cross,
  DARK,
  drawText,
  fill,
  GREY,
  IVORY,
  line,
  stroke,
  teamStyle,
  withOpacity,
} from "../canvas.js";
import { clamp, niceStep, poseOf } from "../geometry.js";
import { previewColour } from "./order-preview.js";
import { drawTrail } from "./trails.js";

/** @typedef {(pose: Place & {level: number}) => Pixel} Projection */

const MIN_LEVEL_LINE_PX = 20;
const AXIS_PX = 36;

/** @param {Drawing} drawing with the side view's context @param {number} height */
export function drawSideView(drawing, height) {
  const { ctx, camera, scene, preview, timeline, trails } = drawing;
  const { low, high } = camera.viewport;
  /** @param {number} level */
  const y = (level) => height * (1 - (level - low) / (high - low));
  /** @type {Projection} */
  const project = (pose) => ({ x: camera.toPixel(pose).x, y: y(pose.level) });
  drawZoneBand(drawing, y);
  drawLevelLines(drawing, y, height);
  const flying = scene.counters.filter((counter) => !counter.down);
  for (const counter of flying) drawTrail(drawing, counter, (trails.get(counter.id) ?? []).map(project));
  for (const { path, colour, dashes } of drawing.compared ?? []) {
    line(ctx, path.map(poseOf).map(project));
    stroke(ctx, colour, 2, dashes);
  }
  if (preview?.path.length) {
    const pixels = preview.path.map(poseOf).map(project);
    line(ctx, pixels);
    stroke(ctx, previewColour(preview), 2);
    circle(ctx, pixels[pixels.length - 1], 3.5);
    fill(ctx, previewColour(preview));
  }
  for (const cue of scene.cues.filter(({ kind }) => kind === "tracer")) {
    line(
      ctx,
      [cue.unit, cue.target ?? ""].flatMap((id) => timeline?.pose(id, scene.impulses) ?? []).map(project),
    );
    stroke(ctx, withOpacity(AMBER, 0.8));
  }
  for (const counter of flying) drawMark(drawing, counter, project(counter));
}

/** @param {Drawing} drawing @param {(level: number) => number} y */
function drawZoneBand({ ctx, camera, scene: { view }, zoneHolder }, y) {
  if (!view.zone) return;
  const { x_m = 0, radius_m, floor, ceiling } = view.zone;
  const colour = zoneHolder === undefined ? BRASS : teamStyle(view, zoneHolder).colour;
  const left = camera.toPixel({ x_m: x_m - radius_m, y_m: 0 }).x;
  ctx.fillStyle = withOpacity(colour, 0.04);
  ctx.fillRect(0, y(ceiling), camera.width, y(floor) - y(ceiling));
  ctx.beginPath();
  ctx.rect(left, y(ceiling), 2 * radius_m * camera.scale, y(floor) - y(ceiling));
  fill(ctx, withOpacity(colour, 0.09));
  stroke(ctx, withOpacity(colour, 0.6), 1, zoneHolder === undefined ? [5, 4] : []);
}

/** @param {Drawing} drawing @param {(level: number) => number} y @param {number} height */
function drawLevelLines({ ctx, camera }, y, height) {
  const { low, high } = camera.viewport;
  const step = niceStep(((high - low) * MIN_LEVEL_LINE_PX) / height);
  if (low < 0) {
    ctx.fillStyle = withOpacity(BRASS, 0.2);
    ctx.fillRect(0, y(0), camera.width, height);
  }
  for (let level = Math.max(Math.ceil(low / step), 0) * step; level < high; level += step) {
    ctx.fillStyle = level ? withOpacity(IVORY, 0.07) : BRASS;
    ctx.fillRect(AXIS_PX, Math.round(y(level)), camera.width, 1);
    const fits = y(level) > 6 && y(level) < height - 6;
    if (fits) drawText(ctx, `${level}`, { x: AXIS_PX - 6, y: y(level) }, GREY, { size: 10, align: "right" });
  }
}

/** @param {Drawing} drawing @param {Counter} counter @param {Pixel} pixel */
function drawMark({ ctx, camera, scene, selected, target }, counter, pixel) {
  const { colour, index } = teamStyle(scene.view, counter.team);
  // One that is off to the side still shows its height, faintly, at the edge.
  const at = { x: clamp(pixel.x, AXIS_PX + 6, camera.width - 8), y: pixel.y };
  if (counter.lost) {
    cross(ctx, pixel, 3);
    return stroke(ctx, withOpacity(colour, 0.6), 1.5);
  }
  if (counter.kind === "missile") circle(ctx, at, 2.5);
  else badge(ctx, index, at, counter.kind === "ground" ? 3 : 4.5);
  stroke(ctx, DARK, 2.5);
  fill(ctx, withOpacity(counter.kind === "missile" ? IVORY : colour, at.x === pixel.x ? 1 : 0.45));
  if (![scene.view.seat, selected, target].includes(counter.id)) return;
  circle(ctx, at, 8.5);
  stroke(ctx, counter.id === target ? AMBER : IVORY, 1.25);
}
