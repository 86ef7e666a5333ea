// What aircraft leave behind them: a line in their team's pattern, and smoke.
import { ASH, CHALK, FLAME, faded, glow, line, livery, scatter, stroke } from "./ink.js";

/**
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {import("./scene.js").Piece} Piece
 * @typedef {import("./picture.js").Picture} Picture
 */

const CROWD = 6;
const POSES = { few: 66, crowd: 36, side: 30 }; // a turn has 30
const SHADES = 6;
const SMOKE_POSES = 18;

/** @param {Picture} picture */
export function drawTrails(picture) {
  const { camera, scene, trails } = picture;
  const crowded = Object.keys(scene.view.aircraft).length > CROWD;
  for (const piece of scene.pieces) {
    const poses = crowded && piece.id !== picture.selected ? POSES.crowd : POSES.few;
    const pixels = (trails.get(piece.id) ?? []).slice(-poses).map((pose) => camera.toPixel(pose));
    drawTrail(picture, piece, pixels, poses);
    if (piece.smoking && !piece.down) drawSmoke(picture, piece, pixels.slice(-SMOKE_POSES));
  }
}

/**
 * A line that fades over `poses`, toward its first pixel.
 * @param {Picture} picture @param {Piece} piece @param {Pixel[]} pixels
 */
export function drawTrail({ pen, scene, selected }, piece, pixels, poses = POSES.side) {
  const { colour, dashes } =
    piece.kind === "missile" ? { colour: CHALK, dashes: [] } : livery(scene.view, piece.team);
  pen.lineCap = "butt"; // round ends would darken each joint
  const stretch = poses / SHADES;
  for (let shade = 0; shade < SHADES; shade++) {
    const end = pixels.length - shade * stretch;
    if (end < 2) break;
    line(pen, pixels.slice(Math.max(end - stretch - 1, 0), end));
    const opacity = (piece.lost ? 0.3 : 0.75) * (1 - shade / SHADES);
    stroke(pen, faded(colour, opacity), piece.id === selected ? 2.2 : 1.6, dashes);
  }
  pen.lineCap = "round";
}

/** @param {Picture} picture @param {Piece} piece @param {Pixel[]} pixels */
function drawSmoke({ pen, radius }, piece, pixels) {
  pixels.forEach(({ x, y }, index) => {
    const age = (pixels.length - 1 - index) / SMOKE_POSES;
    const drift = (scatter(1, index) - 0.5) * age * radius;
    const puff = { x: x + drift, y: y - drift };
    glow(pen, puff, radius * (0.35 + age * 0.7), ASH, (piece.lost ? 0.42 : 0.26) * (1 - age));
    if (piece.burning && age < 0.3) glow(pen, puff, radius * 0.45, FLAME, 0.7 - age * 2);
  });
}
