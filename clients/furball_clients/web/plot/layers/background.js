/** The plot's background: the grid, the range rings, the arena's edge, the zone and the scale bar. */
/** @import { Drawing } from "../canvas.js" */
/** @import { Pixel } from "../geometry.js" */
/** @import { Box } from "../label-layout.js" */
import { distanceText } from "../../ui/format.js";
import {
  BRASS,
  badge,
  circle,
  DANGER,
  DARK,
  drawText,
  fill,
  font,
  GREY,
  IVORY,
  line,
  stroke,
  teamStyle,
  toward,
  withOpacity,
} from "../canvas.js";
import { niceStep, poseOf, RADIANS_PER_HOUR, TAU } from "../geometry.js";

const ORIGIN = { x_m: 0, y_m: 0 };
const MIN_GRID_PX = 22;
const GRID_LINES_PER_HEAVY = 5;
const MIN_RING_PX = 130;
const MIN_SCALE_BAR_PX = 44;
const CAPTION_GAP_PX = 11;
const CAPTION_HOURS = [0, 6, 1, 11, 5, 7, 2, 10, 4, 8, 3, 9];
const MAX_DASHED_PX = 4000; // a larger circle has too many dashes to draw quickly

/** @param {Drawing} drawing */
export function drawBackground(drawing) {
  const step_m = niceStep(MIN_GRID_PX / drawing.camera.scale);
  drawGrid(drawing, step_m, 0.035);
  drawGrid(drawing, step_m * GRID_LINES_PER_HEAVY, 0.05);
  drawRangeRings(drawing);
  drawArena(drawing);
}

/** @param {Drawing} drawing @param {number} step_m @param {number} opacity */
function drawGrid({ ctx, camera }, step_m, opacity) {
  const step = step_m * camera.scale;
  const origin = camera.toPixel(ORIGIN);
  ctx.fillStyle = withOpacity(IVORY, opacity);
  for (let x = origin.x % step; x < camera.width; x += step) ctx.fillRect(Math.round(x), 0, 1, camera.height);
  for (let y = origin.y % step; y < camera.height; y += step) ctx.fillRect(0, Math.round(y), camera.width, 1);
}

/** @param {Drawing} drawing */
function drawRangeRings({ ctx, camera, scene }) {
  const origin = camera.toPixel(ORIGIN);
  const step_m = niceStep(MIN_RING_PX / camera.scale);
  const off_m = Math.hypot(camera.viewport.x_m, camera.viewport.y_m);
  const sight_m = Math.hypot(camera.width, camera.height) / 2 / camera.scale;
  const furthest_m = Math.min(off_m + sight_m, scene.view.arena_radius_m - 1);
  for (let ring = Math.max(Math.ceil((off_m - sight_m) / step_m), 1); ring * step_m <= furthest_m; ring++) {
    circle(ctx, origin, ring * step_m * camera.scale);
    stroke(ctx, withOpacity(BRASS, 0.13));
  }
}

/** @param {Drawing} drawing */
function drawArena({ ctx, camera, scene }) {
  const origin = camera.toPixel(ORIGIN);
  const radius = scene.view.arena_radius_m * camera.scale;
  circle(ctx, origin, radius);
  ctx.rect(0, 0, camera.width, camera.height);
  ctx.fillStyle = withOpacity(DARK, 0.6);
  ctx.fill("evenodd");
  circle(ctx, origin, radius);
  stroke(ctx, withOpacity(BRASS, 0.75), 1.5);
  for (let degrees = 0; degrees < 360; degrees += 2) {
    const heading = (degrees * TAU) / 360;
    const rim = toward(origin, heading, radius);
    if (!camera.shows(rim, -40)) continue;
    line(ctx, [rim, toward(rim, heading, degrees % 10 ? 4 : 9)]);
    stroke(ctx, withOpacity(BRASS, 0.55));
    if (degrees % 30 === 0)
      drawText(ctx, `${degrees}`.padStart(3, "0"), toward(rim, heading, 23), BRASS, { size: 10 });
  }
  const outward = Math.atan2(camera.viewport.x_m, camera.viewport.y_m);
  if (radius > camera.width / 2)
    drawText(ctx, "ARENA EDGE", toward(origin, outward, radius + 56), withOpacity(DANGER, 0.8), { size: 10 });
}

/**
 * @param {Drawing} drawing
 * @returns {Box[]} its caption, for labels to avoid
 */
export function drawZone(drawing) {
  const { ctx, camera, zoneHolder } = drawing;
  const { view } = drawing.scene;
  if (!view.zone) return [];
  const { x_m = 0, y_m = 0, radius_m, floor, ceiling } = view.zone;
  const centre = camera.toPixel({ x_m, y_m });
  const radius = radius_m * camera.scale;
  const held = zoneHolder === undefined ? undefined : teamStyle(view, zoneHolder);
  const colour = held?.colour ?? BRASS;
  circle(ctx, centre, radius);
  fill(ctx, withOpacity(colour, held ? 0.09 : 0.05));
  stroke(ctx, withOpacity(colour, 0.8), 1.5, held || radius > MAX_DASHED_PX ? [] : [7, 6]);
  circle(ctx, centre, radius - 5);
  stroke(ctx, withOpacity(colour, 0.1), 8);

  const text = `ZONE ${floor}–${ceiling}${held ? " · HELD BY" : ""}`;
  ctx.font = font(10);
  const width = ctx.measureText(text).width + (held ? 15 : 0);
  const start = captionStart(drawing, centre, radius, width);
  if (!start) return [];
  drawText(ctx, text, start, colour, { size: 10, align: "left" });
  if (held) {
    badge(ctx, held.index, { x: start.x + width - 5, y: start.y - 0.5 }, 4.5);
    fill(ctx, colour);
  }
  return [{ x: start.x, y: start.y - 7, width, height: 14 }];
}

/**
 * Finds where the zone's caption starts: above the zone, or else the first place round it that is in view and
 * clear of the counters at the turn's end. In a crowd there may be none.
 * @param {Drawing} drawing @param {Pixel} centre @param {number} radius @param {number} width
 */
function captionStart({ camera, scene, timeline, preview, radius: counterRadius }, centre, radius, width) {
  const planned = (preview?.path ?? []).slice(-1).map(poseOf);
  const pixels = [...(timeline?.lastScene ?? scene).counters, ...planned].map((place) =>
    camera.toPixel(place),
  );
  const starts = [CAPTION_GAP_PX, CAPTION_GAP_PX + 2 * counterRadius].flatMap((gap) =>
    CAPTION_HOURS.map((hour) => {
      const { x, y } = toward(centre, hour * RADIANS_PER_HOUR, radius + gap);
      return { x: x + ((Math.sign(Math.round(x - centre.x)) - 1) * width) / 2, y };
    }),
  );
  const clearance = counterRadius + CAPTION_GAP_PX;
  /** @param {Pixel} start */
  const isClear = ({ x, y }) =>
    [x, x + width].every((end) => camera.shows({ x: end, y }, CAPTION_GAP_PX)) &&
    !pixels.some(
      (at) => Math.abs(at.y - y) < clearance && at.x > x - clearance && at.x < x + width + clearance,
    );
  return starts.find(isClear);
}

/**
 * Draws the scale bar, and returns the box that it covers.
 * @param {Drawing} drawing @returns {Box}
 */
export function drawScale({ ctx, camera }) {
  const metres = niceStep(MIN_SCALE_BAR_PX / camera.scale);
  const [x, y, width] = [14.5, Math.round(camera.height) - 12.5, Math.round(metres * camera.scale)];
  line(ctx, [
    { x, y: y - 5 },
    { x, y },
    { x: x + width, y },
    { x: x + width, y: y - 5 },
  ]);
  stroke(ctx, GREY);
  drawText(ctx, distanceText(metres), { x: x + width / 2, y: y - 9 }, GREY, { size: 10 });
  return { x, y: y - 16, width, height: 18 };
}
