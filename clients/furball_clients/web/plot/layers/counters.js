/** Draws the counters: aircraft, missiles, ground units and wrecks. */
/** @import { Drawing } from "../canvas.js" */
/** @import { Pixel } from "../geometry.js" */
/** @import { Counter } from "../scene.js" */
import {
  AMBER,
  BRASS,
  badge,
  circle,
  cross,
  DANGER,
  DARK,
  FLAME,
  FLASH,
  fill,
  GREY,
  glow,
  IVORY,
  line,
  pseudoRandom,
  stroke,
  teamStyle,
  toward,
  withOpacity,
} from "../canvas.js";
import { clamp, distanceM, TAU } from "../geometry.js";
import { drawSilhouette, relativeSize } from "./silhouettes.js";

const SHADOW_HEADING = TAU * 0.39;
const EDGE_INSET_PX = 12;
const GROUND_SPACING = 3; // in radii: an objective's ring is half as wide again as its counter
const FLICKERS_PER_SECOND = 14;

/**
 * Returns a counter's height within the side view's range, from 0 to 1.
 * @param {Drawing} drawing @param {Counter} counter
 */
function relativeHeight({ camera: { viewport } }, counter) {
  return clamp((counter.level - viewport.low) / (viewport.high - viewport.low), 0, 1);
}

/**
 * Returns a counter's radius in pixels. A higher aircraft is drawn larger.
 * @param {Drawing} drawing @param {Counter} counter
 */
export function radiusOf(drawing, counter) {
  if (counter.kind === "ground" || counter.down) return clamp(drawing.camera.scale * 11, 4, 9);
  return drawing.radius * relativeSize(counter.shape) * (0.85 + 0.3 * relativeHeight(drawing, counter));
}

/**
 * Returns the counters to draw. Where ground units of one kind would overlap, one stands for them all, and their
 * label gives their number.
 * @param {Drawing} drawing
 */
export function countersToDraw(drawing) {
  const { camera, scene, selected, target } = drawing;
  const { ground } = scene.view;
  /** @param {Counter} counter */
  const isPicked = ({ id }) => id === selected || id === target;
  /** @type {(one: Counter, other: Counter) => boolean} */
  const hides = (one, other) =>
    one.team === other.team &&
    one.lost === other.lost &&
    ground[one.id]?.card === ground[other.id]?.card &&
    distanceM(one, other) * camera.scale < GROUND_SPACING * radiusOf(drawing, other);
  const kept = scene.counters.filter((counter) => counter.kind === "ground" && isPicked(counter));
  for (const counter of scene.counters.filter((it) => it.kind === "ground" && !isPicked(it))) {
    if (!kept.some((other) => hides(other, counter))) kept.push(counter);
  }
  return [...kept, ...scene.counters.filter(({ kind }) => kind !== "ground")];
}

/** @param {Drawing} drawing */
export function drawCounters(drawing) {
  const { ctx, camera } = drawing;
  const upward = countersToDraw(drawing).sort((one, other) => one.level - other.level);
  for (const counter of upward.filter(({ kind, down }) => kind === "aircraft" && !down)) {
    const at = toward(
      camera.toPixel(counter),
      SHADOW_HEADING,
      drawing.radius * (0.15 + relativeHeight(drawing, counter)),
    );
    const radius = radiusOf(drawing, counter) * 0.92;
    drawSilhouette(ctx, counter.shape, at, {
      heading: counter.heading,
      radius,
      colour: withOpacity("#000000", 0.42),
    });
  }
  for (const counter of upward) {
    const at = camera.toPixel(counter);
    if (!camera.shows(at)) drawEdgeArrow(drawing, counter, at);
    else if (counter.down) drawWreck(drawing, counter, at);
    else {
      drawMarkers(drawing, counter, at);
      ({ aircraft: drawAircraft, ground: drawGround, missile: drawMissile })[counter.kind](
        drawing,
        counter,
        at,
      );
    }
  }
}

/** @param {Drawing} drawing @param {Counter} counter @param {Pixel} at */
function drawAircraft(drawing, counter, at) {
  const { ctx, scene } = drawing;
  const { colour, index } = teamStyle(scene.view, counter.team);
  const radius = radiusOf(drawing, counter);
  const edge = counter.lost ? withOpacity(colour, 0.45) : DARK;
  drawSilhouette(ctx, counter.shape, at, {
    heading: counter.heading,
    radius,
    colour: counter.lost ? "#2c3636" : colour,
    edge,
  });
  const centre = toward(
    at,
    counter.heading,
    counter.shape === "jet" || counter.shape === "grav" ? radius * 0.05 : radius * 0.14,
  );
  if (counter.shape === "helicopter") drawRotor(drawing, centre, radius * 0.85);
  if (counter.burning) {
    const flicker = pseudoRandom(Math.floor(scene.seconds * FLICKERS_PER_SECOND), index);
    glow(ctx, centre, radius * (0.75 + 0.3 * flicker), FLAME, 0.95);
    glow(ctx, centre, radius * 0.35, FLASH, 0.9);
  } else if (!counter.lost) {
    badge(ctx, index, centre, drawing.radius * 0.14);
    fill(ctx, DARK);
  }
}

/** @param {Drawing} drawing @param {Pixel} hub @param {number} radius */
function drawRotor({ ctx, scene }, hub, radius) {
  const angle = TAU / 8 + scene.seconds * 3 * TAU;
  circle(ctx, hub, radius);
  fill(ctx, withOpacity(IVORY, 0.08));
  stroke(ctx, withOpacity(IVORY, 0.35));
  line(ctx, [toward(hub, angle, radius), toward(hub, angle, -radius)]);
  stroke(ctx, withOpacity(IVORY, 0.85), 1.5);
}

/** @param {Drawing} drawing @param {Counter} counter @param {Pixel} at */
function drawMissile(drawing, counter, at) {
  const { ctx, camera, scene } = drawing;
  const radius = radiusOf(drawing, counter);
  const target = scene.counters.find(({ id }) => id === counter.chasing);
  if (target) {
    line(ctx, [at, camera.toPixel(target)]);
    stroke(ctx, withOpacity(DANGER, target.id === scene.view.seat ? 0.9 : 0.4), 1, [2, 5]);
  }
  glow(ctx, toward(at, counter.heading, -radius * 1.2), radius, FLAME, 0.9);
  drawSilhouette(ctx, "missile", at, { heading: counter.heading, radius, colour: IVORY, edge: DARK });
}

/**
 * Draws a ground unit as its team's badge, with a barrel if it is armed.
 * @param {Drawing} drawing @param {Counter} counter @param {Pixel} at
 */
function drawGround(drawing, counter, at) {
  const { ctx, scene } = drawing;
  const { colour, index } = teamStyle(scene.view, counter.team);
  const radius = radiusOf(drawing, counter);
  const { cover, full_cover } = scene.view.ground[counter.id] ?? {};
  if (cover || full_cover) {
    ctx.beginPath();
    ctx.arc(at.x, at.y, radius + 3, 0, full_cover ? TAU : TAU / 2);
    stroke(ctx, withOpacity(IVORY, 0.5), 2, [2, 3]);
  }
  if (counter.shape === "armed") {
    line(ctx, [at, toward(at, TAU / 8, radius * 1.9)]);
    stroke(ctx, colour, 2);
  }
  badge(ctx, index, at, radius * 0.8);
  stroke(ctx, DARK, 2.5);
  fill(ctx, colour);
}

/** @param {Drawing} drawing @param {Counter} counter @param {Pixel} at */
function drawWreck(drawing, counter, at) {
  const { ctx, scene } = drawing;
  const radius = radiusOf(drawing, counter);
  glow(ctx, at, radius * 2.4, "#000000", 0.5);
  cross(ctx, at, radius * 0.7);
  stroke(ctx, withOpacity(teamStyle(scene.view, counter.team).colour, 0.55), 2);
}

/**
 * Marks the player's aircraft, the selected unit, the target and objectives.
 * @param {Drawing} drawing @param {Counter} counter @param {Pixel} at
 */
function drawMarkers(drawing, counter, at) {
  const { ctx, scene, selected, target } = drawing;
  const radius = radiusOf(drawing, counter);
  if (counter.objective && !counter.lost) {
    circle(ctx, at, radius + 2);
    stroke(ctx, BRASS, 1.5);
  }
  if (counter.id === scene.view.seat || counter.id === selected) {
    circle(ctx, at, radius + 5);
    fill(ctx, withOpacity(IVORY, 0.07));
    stroke(ctx, counter.lost ? GREY : IVORY, 1.25, counter.id === scene.view.seat ? [] : [3, 4]);
  }
  if (counter.id !== target || counter.lost) return;
  for (let corner = 0.5; corner < 4; corner++) {
    const heading = (corner * TAU) / 4;
    const tip = toward(at, heading, (radius + 5) * Math.SQRT2);
    line(ctx, [toward(tip, heading + TAU * 0.375, 7), tip, toward(tip, heading - TAU * 0.375, 7)]);
    stroke(ctx, AMBER, 2);
  }
}

/**
 * Draws an arrow at the canvas's edge, toward a counter that is out of view.
 * @param {Drawing} drawing @param {Counter} counter @param {Pixel} at
 */
function drawEdgeArrow({ ctx, camera, scene }, counter, at) {
  if (counter.lost) return;
  const centre = { x: camera.width / 2, y: camera.height / 2 };
  const [right, down] = [at.x - centre.x, at.y - centre.y];
  const part = Math.min(
    (centre.x - EDGE_INSET_PX) / Math.abs(right),
    (centre.y - EDGE_INSET_PX) / Math.abs(down),
  );
  const heading = Math.atan2(right, -down);
  const tip = toward(centre, heading, part * Math.hypot(right, down) + EDGE_INSET_PX / 2);
  const { colour, index } = teamStyle(scene.view, counter.team);
  line(ctx, [toward(tip, heading + TAU * 0.38, 8), tip, toward(tip, heading - TAU * 0.38, 8)]);
  stroke(ctx, counter.kind === "missile" ? IVORY : colour, 2);
  badge(ctx, index, toward(tip, heading, -13), 3.5);
  fill(ctx, colour);
}
