// The plot's colours, type and simplest marks.
import { TEAM_COLOURS } from "../ui/teams.js";
import { TAU } from "./geometry.js";

/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {import("../net/protocol.js").View} View
 */

export const DARK = "#0a1415";
export const CHALK = "#ece7d6";
export const BRASS = "#c9a961";
export const AMBER = "#ffb638";
export const DANGER = "#ff6a55";
export const FLAME = "#ff8a2b";
export const FLASH = "#fff3c4";
export const ASH = "#8b9591";

/** @type {(size_px: number, weight?: number) => string} */
export const font = (size_px, weight = 600) => `${weight} ${size_px}px system-ui, sans-serif`;

/** A `#rrggbb` colour, seen through. @type {(colour: string, opacity: number) => string} */
export const faded = (colour, opacity) =>
  colour +
  Math.round(Math.min(Math.max(opacity, 0), 1) * 255)
    .toString(16)
    .padStart(2, "0");

const TEAM_DASHES = [[], [9, 5], [2, 4], [11, 4, 2, 4]];

/** @param {View} view @param {string} team */
export function livery(view, team) {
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

/** Begins a path in the shape of a team's badge. @param {Pen} pen @param {number} index @param {Pixel} at @param {number} radius */
export function badge(pen, index, { x, y }, radius) {
  const corners = BADGES[index];
  if (!corners) return circle(pen, { x, y }, radius);
  pen.beginPath();
  for (let at = 0; at < corners.length; at += 2)
    pen.lineTo(x + corners[at] * radius, y + corners[at + 1] * radius);
  pen.closePath();
}

/** @param {Pen} pen @param {Pixel} at @param {number} radius */
export function circle(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, TAU);
}

/** @param {Pen} pen @param {Pixel[]} pixels */
export function line(pen, pixels) {
  pen.beginPath();
  for (const { x, y } of pixels) pen.lineTo(x, y);
}

/** @param {Pen} pen @param {string} colour @param {number} width @param {number[]} dashes */
export function stroke(pen, colour, width = 1, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}

/** @param {Pen} pen @param {string | CanvasGradient} colour */
export function fill(pen, colour) {
  pen.fillStyle = colour;
  pen.fill();
}

/** @param {Pen} pen @param {Pixel} at @param {number} radius @param {string} colour @param {number} opacity at its heart */
export function glow(pen, at, radius, colour, opacity) {
  const gradient = pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, radius);
  gradient.addColorStop(0, faded(colour, opacity));
  gradient.addColorStop(0.45, faded(colour, opacity * 0.55));
  gradient.addColorStop(1, faded(colour, 0));
  circle(pen, at, radius);
  fill(pen, gradient);
}

/** @param {Pen} pen @param {Pixel} at @param {number} radius */
export function cross(pen, { x, y }, radius) {
  pen.beginPath();
  for (const side of [-radius, radius]) {
    pen.moveTo(x - side, y - radius);
    pen.lineTo(x + side, y + radius);
  }
}

/**
 * Text with a dark edge, so that it reads over lines.
 * @param {Pen} pen @param {string} text @param {Pixel} at @param {string} colour
 * @param {{size?: number, align?: CanvasTextAlign}} [style]
 */
export function write(pen, text, { x, y }, colour, { size = 11, align = "center" } = {}) {
  pen.font = font(size);
  pen.textAlign = align;
  pen.strokeStyle = faded(DARK, 0.7);
  pen.lineWidth = 3;
  pen.strokeText(text, x, y);
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

/** @type {(from: Pixel, heading: number, distance_px: number) => Pixel} */
export const toward = ({ x, y }, heading, distance_px) => ({
  x: x + Math.sin(heading) * distance_px,
  y: y - Math.cos(heading) * distance_px,
});

/** Looks random, from 0 to 1, but is the same for the same numbers. @type {(seed: number, index: number) => number} */
export const scatter = (seed, index) => Math.abs(Math.sin(seed * 12.9898 + index * 78.233) * 43758.5453) % 1;

/** @param {number} metres */
export const distanceText = (metres) =>
  metres < 1000 ? `${Math.round(metres)} m` : `${+(metres / 1000).toFixed(1)} km`;
