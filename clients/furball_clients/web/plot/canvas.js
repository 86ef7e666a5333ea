/**
 * What every layer draws with: the colours, simple shapes and text, and the `Drawing` that is passed to it.
 */
/** @import { Plan, Preview, View } from "../net/protocol.js" */
/** @import { Camera } from "./camera.js" */
/** @import { FlightHistory } from "./flight-history.js" */
/** @import { Pixel, Pose } from "./geometry.js" */
/** @import { ComparedOrder } from "./layers/compared-orders.js" */
/** @import { Shape } from "./layers/sketches.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Timeline } from "./timeline.js" */
import { TEAM_COLOURS } from "../ui/teams.js";
import { TAU } from "./geometry.js";

/** @typedef {CanvasRenderingContext2D} Context */

export const DARK = "#0a1415";
export const IVORY = "#ece7d6";
export const BRASS = "#c9a961";
export const AMBER = "#ffb638";
export const DANGER = "#ff6a55";
export const GREEN = "#8bd6a0";
export const FLAME = "#ff8a2b";
export const FLASH = "#fff3c4";
export const GREY = "#8b9591";

/**
 * @typedef {object} Drawing everything that a layer may draw from
 * @property {CanvasRenderingContext2D} ctx
 * @property {Camera} camera
 * @property {Scene} scene
 * @property {Map<string, Pose[]>} trails
 * @property {ReturnType<FlightHistory["parachutes"]>} parachutes
 * @property {number} radius the radius of a fighter's counter, in pixels
 * @property {Timeline} [timeline]
 * @property {Preview} [preview]
 * @property {Record<string, Plan>} [plans] the AI teammates', by seat
 * @property {ComparedOrder[]} [compared]
 * @property {Shape[]} [sketched] by pilots
 * @property {string} [selected]
 * @property {string} [target]
 * @property {number} [openFireM] the range at which the player's order opens fire
 * @property {string} [zoneHolder] the team that won the zone's last point, if that was last turn
 */

/**
 * @typedef {{id: string, x: number, y: number, radius: number, words: [string, string][], minor?: boolean}} Caption
 *   text that a layer wants placed near a point, along with the units' labels
 */

/** @type {(size_px: number, weight?: number) => string} */
export const font = (size_px, weight = 600) => `${weight} ${size_px}px system-ui, sans-serif`;

/**
 * Adds an opacity to a `#rrggbb` colour.
 * @type {(colour: string, opacity: number) => string}
 */
export const withOpacity = (colour, opacity) =>
  colour +
  Math.round(Math.min(Math.max(opacity, 0), 1) * 255)
    .toString(16)
    .padStart(2, "0");

const TEAM_DASHES = [[], [9, 5], [2, 4], [11, 4, 2, 4]];

/**
 * Returns a team's index, colour and dash pattern.
 * @param {View} view @param {string} team
 */
export function teamStyle(view, team) {
  const index = view.teams[team]?.index ?? 0;
  return { index, colour: TEAM_COLOURS[index], dashes: TEAM_DASHES[index] };
}

// Corners of the triangle, the square and the diamond; the first team has a circle.
const BADGES = [
  undefined,
  [0, -1.2, 1.15, 0.9, -1.15, 0.9],
  [-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9],
  [0, -1.25, 1.15, 0, 0, 1.25, -1.15, 0],
];

/**
 * Begins a path in the shape of a team's badge.
 * @param {Context} ctx @param {number} index @param {Pixel} at @param {number} radius
 */
export function badge(ctx, index, { x, y }, radius) {
  const corners = BADGES[index];
  if (!corners) return circle(ctx, { x, y }, radius);
  ctx.beginPath();
  for (let at = 0; at < corners.length; at += 2)
    ctx.lineTo(x + corners[at] * radius, y + corners[at + 1] * radius);
  ctx.closePath();
}

/**
 * Begins a circular path.
 * @param {Context} ctx @param {Pixel} at @param {number} radius
 */
export function circle(ctx, { x, y }, radius) {
  ctx.beginPath();
  ctx.arc(x, y, Math.max(radius, 0), 0, TAU);
}

/**
 * Begins a path through some pixels.
 * @param {Context} ctx @param {Pixel[]} pixels
 */
export function line(ctx, pixels) {
  ctx.beginPath();
  for (const { x, y } of pixels) ctx.lineTo(x, y);
}

/** @param {Context} ctx @param {string} colour @param {number} width @param {number[]} dashes */
export function stroke(ctx, colour, width = 1, dashes = []) {
  ctx.strokeStyle = colour;
  ctx.lineWidth = width;
  ctx.setLineDash(dashes);
  ctx.stroke();
  ctx.setLineDash([]);
}

/** @param {Context} ctx @param {string | CanvasGradient} colour */
export function fill(ctx, colour) {
  ctx.fillStyle = colour;
  ctx.fill();
}

/**
 * Fills a circle that fades toward its edge.
 * @param {Context} ctx @param {Pixel} at @param {number} radius @param {string} colour
 * @param {number} opacity at the centre
 */
export function glow(ctx, at, radius, colour, opacity) {
  const gradient = ctx.createRadialGradient(at.x, at.y, 0, at.x, at.y, radius);
  gradient.addColorStop(0, withOpacity(colour, opacity));
  gradient.addColorStop(0.45, withOpacity(colour, opacity * 0.55));
  gradient.addColorStop(1, withOpacity(colour, 0));
  circle(ctx, at, radius);
  fill(ctx, gradient);
}

/**
 * Begins a path in the shape of an ×.
 * @param {Context} ctx @param {Pixel} at @param {number} radius
 */
export function cross(ctx, { x, y }, radius) {
  ctx.beginPath();
  for (const side of [-radius, radius]) {
    ctx.moveTo(x - side, y - radius);
    ctx.lineTo(x + side, y + radius);
  }
}

/**
 * Draws text with a dark outline, so that it can be read over lines.
 * @param {Context} ctx @param {string} text @param {Pixel} at @param {string} colour
 * @param {{size?: number, align?: CanvasTextAlign}} [style]
 */
export function drawText(ctx, text, { x, y }, colour, { size = 11, align = "center" } = {}) {
  ctx.font = font(size);
  ctx.textAlign = align;
  ctx.strokeStyle = withOpacity(DARK, 0.7);
  ctx.lineWidth = 3;
  ctx.strokeText(text, x, y);
  ctx.fillStyle = colour;
  ctx.fillText(text, x, y);
}

/**
 * Returns the pixel at a distance and heading from another.
 * @type {(from: Pixel, heading: number, distance_px: number) => Pixel}
 */
export const toward = ({ x, y }, heading, distance_px) => ({
  x: x + Math.sin(heading) * distance_px,
  y: y - Math.cos(heading) * distance_px,
});

/**
 * Returns a number from 0 to 1 that looks random, but is always the same for the same arguments.
 * @type {(seed: number, index: number) => number}
 */
export const pseudoRandom = (seed, index) =>
  Math.abs(Math.sin(seed * 12.9898 + index * 78.233) * 43758.5453) % 1;
