// The table itself: grid, range rings, the arena's edge, the zone and the scale.
import { poseOf, RADIANS_PER_HOUR, roundStep, TAU } from "./geometry.js";
import {
  ASH,
  BRASS,
  badge,
  CHALK,
  circle,
  DANGER,
  DARK,
  distanceText,
  faded,
  fill,
  font,
  line,
  livery,
  stroke,
  toward,
  write,
} from "./ink.js";

/** @typedef {import("./picture.js").Picture} Picture */

const ORIGIN = { x_m: 0, y_m: 0 };
const LEAST_GRID_PX = 22;
const GRID_LINES_PER_HEAVY = 5;
const LEAST_RING_PX = 130;
const LEAST_SCALE_BAR_PX = 44;
const CAPTION_GAP_PX = 11;
const CAPTION_HOURS = [0, 6, 1, 11, 5, 7, 2, 10, 4, 8, 3, 9];
const MOST_DASHED_PX = 4000; // a larger circle has too many dashes to draw quickly

/** @param {Picture} picture */
export function drawChart(picture) {
  const step_m = roundStep(LEAST_GRID_PX / picture.camera.scale);
  drawGrid(picture, step_m, 0.035);
  drawGrid(picture, step_m * GRID_LINES_PER_HEAVY, 0.05);
  drawRings(picture);
  drawArena(picture);
}

/** @param {Picture} picture @param {number} step_m @param {number} opacity */
function drawGrid({ pen, camera }, step_m, opacity) {
  const step = step_m * camera.scale;
  const origin = camera.toPixel(ORIGIN);
  pen.fillStyle = faded(CHALK, opacity);
  for (let x = origin.x % step; x < camera.width; x += step) pen.fillRect(Math.round(x), 0, 1, camera.height);
  for (let y = origin.y % step; y < camera.height; y += step) pen.fillRect(0, Math.round(y), camera.width, 1);
}

/** @param {Picture} picture */
function drawRings({ pen, camera, scene }) {
  const origin = camera.toPixel(ORIGIN);
  const step_m = roundStep(LEAST_RING_PX / camera.scale);
  const off_m = Math.hypot(camera.shot.x_m, camera.shot.y_m);
  const sight_m = Math.hypot(camera.width, camera.height) / 2 / camera.scale;
  const furthest_m = Math.min(off_m + sight_m, scene.view.arena_radius_m - 1);
  for (let ring = Math.max(Math.ceil((off_m - sight_m) / step_m), 1); ring * step_m <= furthest_m; ring++) {
    circle(pen, origin, ring * step_m * camera.scale);
    stroke(pen, faded(BRASS, 0.13));
  }
}

/** @param {Picture} picture */
function drawArena({ pen, camera, scene }) {
  const origin = camera.toPixel(ORIGIN);
  const radius = scene.view.arena_radius_m * camera.scale;
  circle(pen, origin, radius);
  pen.rect(0, 0, camera.width, camera.height);
  pen.fillStyle = faded(DARK, 0.6);
  pen.fill("evenodd");
  circle(pen, origin, radius);
  stroke(pen, faded(BRASS, 0.75), 1.5);
  for (let degrees = 0; degrees < 360; degrees += 2) {
    const heading = (degrees * TAU) / 360;
    const rim = toward(origin, heading, radius);
    if (!camera.shows(rim, -40)) continue;
    line(pen, [rim, toward(rim, heading, degrees % 10 ? 4 : 9)]);
    stroke(pen, faded(BRASS, 0.55));
    if (degrees % 30 === 0)
      write(pen, `${degrees}`.padStart(3, "0"), toward(rim, heading, 23), BRASS, { size: 10 });
  }
  const outward = Math.atan2(camera.shot.x_m, camera.shot.y_m);
  if (radius > camera.width / 2)
    write(pen, "ARENA EDGE", toward(origin, outward, radius + 56), faded(DANGER, 0.8), { size: 10 });
}

/**
 * @param {Picture} picture
 * @returns {import("./labels.js").Box[]} its caption, for labels to avoid
 */
export function drawZone(picture) {
  const { pen, camera, holder } = picture;
  const { view } = picture.scene;
  if (!view.zone) return [];
  const { x_m = 0, y_m = 0, radius_m, floor, ceiling } = view.zone;
  const centre = camera.toPixel({ x_m, y_m });
  const radius = radius_m * camera.scale;
  const held = holder === undefined ? undefined : livery(view, holder);
  const colour = held?.colour ?? BRASS;
  circle(pen, centre, radius);
  fill(pen, faded(colour, held ? 0.09 : 0.05));
  stroke(pen, faded(colour, 0.8), 1.5, held || radius > MOST_DASHED_PX ? [] : [7, 6]);
  circle(pen, centre, radius - 5);
  stroke(pen, faded(colour, 0.1), 8);

  const text = `ZONE ${floor}–${ceiling}${held ? " · HELD BY" : ""}`;
  pen.font = font(10);
  const width = pen.measureText(text).width + (held ? 15 : 0);
  const start = captionStart(picture, centre, radius, width);
  if (!start) return [];
  write(pen, text, start, colour, { size: 10, align: "left" });
  if (held) {
    badge(pen, held.index, { x: start.x + width - 5, y: start.y - 0.5 }, 4.5);
    fill(pen, colour);
  }
  return [{ x: start.x, y: start.y - 7, width, height: 14 }];
}

/**
 * Above the zone, or else the first place round it that is in view and clear of the counters when the turn ends.
 * A crowd may leave none.
 * @param {Picture} picture @param {import("./geometry.js").Pixel} centre @param {number} radius @param {number} width
 */
function captionStart({ camera, scene, timeline, preview, radius: counter }, centre, radius, width) {
  const planned = (preview?.path ?? []).slice(-1).map(poseOf);
  const pixels = [...(timeline?.ending ?? scene).pieces, ...planned].map((place) => camera.toPixel(place));
  const starts = [CAPTION_GAP_PX, CAPTION_GAP_PX + 2 * counter].flatMap((gap) =>
    CAPTION_HOURS.map((hour) => {
      const { x, y } = toward(centre, hour * RADIANS_PER_HOUR, radius + gap);
      return { x: x + ((Math.sign(Math.round(x - centre.x)) - 1) * width) / 2, y };
    }),
  );
  const clearance = counter + CAPTION_GAP_PX;
  /** @param {import("./geometry.js").Pixel} start */
  const isClear = ({ x, y }) =>
    [x, x + width].every((end) => camera.shows({ x: end, y }, CAPTION_GAP_PX)) &&
    !pixels.some(
      (at) => Math.abs(at.y - y) < clearance && at.x > x - clearance && at.x < x + width + clearance,
    );
  return starts.find(isClear);
}

/** @param {Picture} picture @returns {import("./labels.js").Box} */
export function drawScale({ pen, camera }) {
  const metres = roundStep(LEAST_SCALE_BAR_PX / camera.scale);
  const [x, y, width] = [14.5, Math.round(camera.height) - 12.5, Math.round(metres * camera.scale)];
  line(pen, [
    { x, y: y - 5 },
    { x, y },
    { x: x + width, y },
    { x: x + width, y: y - 5 },
  ]);
  stroke(pen, ASH);
  write(pen, distanceText(metres), { x: x + width / 2, y: y - 9 }, ASH, { size: 10 });
  return { x, y: y - 16, width, height: 18 };
}
