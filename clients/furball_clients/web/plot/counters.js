// Aircraft, missiles and ground units on the plot.
import { clamp, TAU } from "./geometry.js";
import {
  AMBER,
  ASH,
  BRASS,
  badge,
  CHALK,
  circle,
  cross,
  DANGER,
  DARK,
  FLAME,
  FLASH,
  faded,
  fill,
  glow,
  line,
  livery,
  scatter,
  stroke,
  toward,
} from "./ink.js";
import { drawSilhouette, relativeSize } from "./silhouettes.js";

/**
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {import("./scene.js").Piece} Piece
 * @typedef {import("./picture.js").Picture} Picture
 */

const SHADOW_HEADING = TAU * 0.39;
const EDGE_INSET_PX = 12;
const FLICKERS_PER_SECOND = 14;

/** How high it is among the others, from 0 to 1. @param {Picture} picture @param {Piece} piece */
function loft({ camera: { shot } }, piece) {
  return clamp((piece.level - shot.low) / (shot.high - shot.low), 0, 1);
}

/** The higher an aircraft, the larger it is drawn. @param {Picture} picture @param {Piece} piece */
export function radiusOf(picture, piece) {
  if (piece.kind === "ground" || piece.down) return clamp(picture.camera.scale * 11, 4, 9);
  return picture.radius * relativeSize(piece.shape) * (0.85 + 0.3 * loft(picture, piece));
}

/** @param {Picture} picture */
export function drawCounters(picture) {
  const { pen, camera, scene } = picture;
  const upward = [...scene.pieces].sort((one, other) => one.level - other.level);
  for (const piece of upward.filter(({ kind, down }) => kind === "aircraft" && !down)) {
    const at = toward(camera.toPixel(piece), SHADOW_HEADING, picture.radius * (0.15 + loft(picture, piece)));
    const radius = radiusOf(picture, piece) * 0.92;
    drawSilhouette(pen, piece.shape, at, { heading: piece.heading, radius, colour: faded("#000000", 0.42) });
  }
  for (const piece of upward) {
    const at = camera.toPixel(piece);
    if (!camera.shows(at)) drawPointer(picture, piece, at);
    else if (piece.down) drawWreck(picture, piece, at);
    else {
      drawRings(picture, piece, at);
      ({ aircraft: drawAircraft, ground: drawGround, missile: drawMissile })[piece.kind](picture, piece, at);
    }
  }
}

/** @param {Picture} picture @param {Piece} piece @param {Pixel} at */
function drawAircraft(picture, piece, at) {
  const { pen, scene } = picture;
  const { colour, index } = livery(scene.view, piece.team);
  const radius = radiusOf(picture, piece);
  const edge = piece.lost ? faded(colour, 0.45) : DARK;
  drawSilhouette(pen, piece.shape, at, {
    heading: piece.heading,
    radius,
    colour: piece.lost ? "#2c3636" : colour,
    edge,
  });
  const heart = toward(
    at,
    piece.heading,
    piece.shape === "jet" || piece.shape === "grav" ? radius * 0.05 : radius * 0.14,
  );
  if (piece.shape === "helicopter") drawRotor(picture, heart, radius * 0.85);
  if (piece.burning) {
    const flicker = scatter(Math.floor(scene.seconds * FLICKERS_PER_SECOND), index);
    glow(pen, heart, radius * (0.75 + 0.3 * flicker), FLAME, 0.95);
    glow(pen, heart, radius * 0.35, FLASH, 0.9);
  } else if (!piece.lost) {
    badge(pen, index, heart, picture.radius * 0.14);
    fill(pen, DARK);
  }
}

/** @param {Picture} picture @param {Pixel} hub @param {number} radius */
function drawRotor({ pen, scene }, hub, radius) {
  const angle = TAU / 8 + scene.seconds * 3 * TAU;
  circle(pen, hub, radius);
  fill(pen, faded(CHALK, 0.08));
  stroke(pen, faded(CHALK, 0.35));
  line(pen, [toward(hub, angle, radius), toward(hub, angle, -radius)]);
  stroke(pen, faded(CHALK, 0.85), 1.5);
}

/** @param {Picture} picture @param {Piece} piece @param {Pixel} at */
function drawMissile(picture, piece, at) {
  const { pen, camera, scene } = picture;
  const radius = radiusOf(picture, piece);
  const prey = scene.pieces.find(({ id }) => id === piece.chasing);
  if (prey) {
    line(pen, [at, camera.toPixel(prey)]);
    stroke(pen, faded(DANGER, prey.id === scene.view.seat ? 0.9 : 0.4), 1, [2, 5]);
  }
  glow(pen, toward(at, piece.heading, -radius * 1.2), radius, FLAME, 0.9);
  drawSilhouette(pen, "missile", at, { heading: piece.heading, radius, colour: CHALK, edge: DARK });
}

/** A ground unit is its team's badge, with a barrel if it is armed. @param {Picture} picture @param {Piece} piece @param {Pixel} at */
function drawGround(picture, piece, at) {
  const { pen, scene } = picture;
  const { colour, index } = livery(scene.view, piece.team);
  const radius = radiusOf(picture, piece);
  const { cover, full_cover } = scene.view.ground[piece.id] ?? {};
  if (cover || full_cover) {
    pen.beginPath();
    pen.arc(at.x, at.y, radius + 3, 0, full_cover ? TAU : TAU / 2);
    stroke(pen, faded(CHALK, 0.5), 2, [2, 3]);
  }
  if (piece.shape === "armed") {
    line(pen, [at, toward(at, TAU / 8, radius * 1.9)]);
    stroke(pen, colour, 2);
  }
  badge(pen, index, at, radius * 0.8);
  stroke(pen, DARK, 2.5);
  fill(pen, colour);
}

/** @param {Picture} picture @param {Piece} piece @param {Pixel} at */
function drawWreck(picture, piece, at) {
  const { pen, scene } = picture;
  const radius = radiusOf(picture, piece);
  glow(pen, at, radius * 2.4, "#000000", 0.5);
  cross(pen, at, radius * 0.7);
  stroke(pen, faded(livery(scene.view, piece.team).colour, 0.55), 2);
}

/** Marks mine, the selected, the target and objectives. @param {Picture} picture @param {Piece} piece @param {Pixel} at */
function drawRings(picture, piece, at) {
  const { pen, scene, selected, target } = picture;
  const radius = radiusOf(picture, piece);
  if (piece.objective && !piece.lost) {
    circle(pen, at, radius + 2);
    stroke(pen, BRASS, 1.5);
  }
  if (piece.id === scene.view.seat || piece.id === selected) {
    circle(pen, at, radius + 5);
    fill(pen, faded(CHALK, 0.07));
    stroke(pen, piece.lost ? ASH : CHALK, 1.25, piece.id === scene.view.seat ? [] : [3, 4]);
  }
  if (piece.id !== target || piece.lost) return;
  for (let corner = 0.5; corner < 4; corner++) {
    const heading = (corner * TAU) / 4;
    const tip = toward(at, heading, (radius + 5) * Math.SQRT2);
    line(pen, [toward(tip, heading + TAU * 0.375, 7), tip, toward(tip, heading - TAU * 0.375, 7)]);
    stroke(pen, AMBER, 2);
  }
}

/** An arrow on the rim for one that is out of the picture. @param {Picture} picture @param {Piece} piece @param {Pixel} at */
function drawPointer({ pen, camera, scene }, piece, at) {
  if (piece.lost) return;
  const centre = { x: camera.width / 2, y: camera.height / 2 };
  const [right, down] = [at.x - centre.x, at.y - centre.y];
  const part = Math.min(
    (centre.x - EDGE_INSET_PX) / Math.abs(right),
    (centre.y - EDGE_INSET_PX) / Math.abs(down),
  );
  const heading = Math.atan2(right, -down);
  const tip = toward(centre, heading, part * Math.hypot(right, down) + EDGE_INSET_PX / 2);
  const { colour, index } = livery(scene.view, piece.team);
  line(pen, [toward(tip, heading + TAU * 0.38, 8), tip, toward(tip, heading - TAU * 0.38, 8)]);
  stroke(pen, piece.kind === "missile" ? CHALK : colour, 2);
  badge(pen, index, toward(tip, heading, -13), 3.5);
  fill(pen, colour);
}
