// The fight from the south. It shares the plot's east-west scale, so each mark is straight below its counter.
import { clamp, poseOf, roundStep } from "./geometry.js";
import {
  AMBER,
  ASH,
  BRASS,
  badge,
  CHALK,
  circle,
  cross,
  DARK,
  faded,
  fill,
  line,
  livery,
  stroke,
  write,
} from "./ink.js";
import { planColour } from "./plan.js";
import { drawTrail } from "./trails.js";

/**
 * @typedef {import("./picture.js").Picture} Picture
 * @typedef {(pose: import("./geometry.js").Place & {level: number}) => import("./geometry.js").Pixel} Projection
 */

const LEAST_RULING_PX = 20;
const AXIS_PX = 36;

/** @param {Picture} picture with the side view's pen @param {number} height */
export function drawSide(picture, height) {
  const { pen, camera, scene, preview, timeline, trails } = picture;
  const { low, high } = camera.shot;
  /** @param {number} level */
  const y = (level) => height * (1 - (level - low) / (high - low));
  /** @type {Projection} */
  const project = (pose) => ({ x: camera.toPixel(pose).x, y: y(pose.level) });
  drawBand(picture, y);
  drawRulings(picture, y, height);
  const flying = scene.pieces.filter((piece) => !piece.down);
  for (const piece of flying) drawTrail(picture, piece, (trails.get(piece.id) ?? []).map(project));
  if (preview?.path.length) {
    const pixels = preview.path.map(poseOf).map(project);
    line(pen, pixels);
    stroke(pen, planColour(preview), 2);
    circle(pen, pixels[pixels.length - 1], 3.5);
    fill(pen, planColour(preview));
  }
  for (const cue of scene.cues.filter(({ kind }) => kind === "tracer")) {
    line(
      pen,
      [cue.unit, cue.target ?? ""].flatMap((id) => timeline?.pose(id, scene.impulses) ?? []).map(project),
    );
    stroke(pen, faded(AMBER, 0.8));
  }
  for (const piece of flying) drawMark(picture, piece, project(piece));
}

/** @param {Picture} picture @param {(level: number) => number} y */
function drawBand({ pen, camera, scene: { view }, holder }, y) {
  if (!view.zone) return;
  const { x_m = 0, radius_m, floor, ceiling } = view.zone;
  const colour = holder === undefined ? BRASS : livery(view, holder).colour;
  const left = camera.toPixel({ x_m: x_m - radius_m, y_m: 0 }).x;
  pen.fillStyle = faded(colour, 0.04);
  pen.fillRect(0, y(ceiling), camera.width, y(floor) - y(ceiling));
  pen.beginPath();
  pen.rect(left, y(ceiling), 2 * radius_m * camera.scale, y(floor) - y(ceiling));
  fill(pen, faded(colour, 0.09));
  stroke(pen, faded(colour, 0.6), 1, holder === undefined ? [5, 4] : []);
}

/** @param {Picture} picture @param {(level: number) => number} y @param {number} height */
function drawRulings({ pen, camera }, y, height) {
  const { low, high } = camera.shot;
  const step = roundStep(((high - low) * LEAST_RULING_PX) / height);
  if (low < 0) {
    pen.fillStyle = faded(BRASS, 0.2);
    pen.fillRect(0, y(0), camera.width, height);
  }
  for (let level = Math.max(Math.ceil(low / step), 0) * step; level < high; level += step) {
    pen.fillStyle = level ? faded(CHALK, 0.07) : BRASS;
    pen.fillRect(AXIS_PX, Math.round(y(level)), camera.width, 1);
    const fits = y(level) > 6 && y(level) < height - 6;
    if (fits) write(pen, `${level}`, { x: AXIS_PX - 6, y: y(level) }, ASH, { size: 10, align: "right" });
  }
}

/** @param {Picture} picture @param {import("./scene.js").Piece} piece @param {import("./geometry.js").Pixel} pixel */
function drawMark({ pen, camera, scene, selected, target }, piece, pixel) {
  const { colour, index } = livery(scene.view, piece.team);
  // One that is off to the side still shows its height, faintly, at the edge.
  const at = { x: clamp(pixel.x, AXIS_PX + 6, camera.width - 8), y: pixel.y };
  if (piece.lost) {
    cross(pen, pixel, 3);
    return stroke(pen, faded(colour, 0.6), 1.5);
  }
  if (piece.kind === "missile") circle(pen, at, 2.5);
  else badge(pen, index, at, piece.kind === "ground" ? 3 : 4.5);
  stroke(pen, DARK, 2.5);
  fill(pen, faded(piece.kind === "missile" ? CHALK : colour, at.x === pixel.x ? 1 : 0.45));
  if (![scene.view.seat, selected, target].includes(piece.id)) return;
  circle(pen, at, 8.5);
  stroke(pen, piece.id === target ? AMBER : CHALK, 1.25);
}
