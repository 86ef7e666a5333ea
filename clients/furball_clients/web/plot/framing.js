// What the camera keeps in view.
import { extent } from "./camera.js";
import { ahead, distanceM, METRES_PER_POINT, TAU } from "./geometry.js";

/**
 * @typedef {import("./geometry.js").Place} Place
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {import("./scene.js").Piece} Piece
 */

const NEIGHBOURHOOD_M = 1300;
const ROOMY_PX = 600;
const LEAST_LEVELS = 50;
const LEVEL_MARGIN = 0.16;

/** A small chart holds fewer neighbours, or all would be one heap. @param {{width: number, height: number}} chart */
export const neighbourhoodM = ({ width, height }) =>
  NEIGHBOURHOOD_M * Math.min(width / ROOMY_PX, height / ROOMY_PX, 1);

/**
 * The ids of those to follow: `focus`, its neighbours, its closest enemy and `target`; or, with no focus in the
 * fight, everyone who is.
 * @param {Scene} scene @param {number} around_m @param {string} [focus] @param {string} [target]
 */
export function cast(scene, around_m, focus, target) {
  const fighting = scene.pieces.filter((piece) => !piece.lost);
  const lead = fighting.find((piece) => piece.id === focus && piece.kind === "aircraft");
  if (!lead) return new Set((fighting.length ? fighting : scene.pieces).map((piece) => piece.id));
  const byDistance = fighting.sort((one, other) => distanceM(one, lead) - distanceM(other, lead));
  const enemy = byDistance.find((piece) => piece.team !== lead.team && piece.kind !== "missile");
  /** @param {Piece} piece */
  const matters = (piece) =>
    piece === enemy || piece.id === target || piece.chasing === focus || distanceM(piece, lead) < around_m;
  return new Set(byDistance.filter(matters).map((piece) => piece.id));
}

/**
 * The places to hold: the cast, the room that my next move needs, and the zone while it is all there is to fly at.
 * @param {Scene} scene @param {Set<string>} ids @param {number} around_m
 * @param {boolean} planning whether my next move starts from this scene
 * @returns {Place[]}
 */
export function placesToHold({ view, pieces }, ids, around_m, planning) {
  const held = pieces.filter((piece) => ids.has(piece.id));
  const me = planning && held.find((piece) => piece.id === view.seat && !piece.lost);
  const reach = me ? [ahead(me, me.heading, view.aircraft[me.id].points * METRES_PER_POINT)] : [];
  const { zone } = view;
  const opposed = new Set(held.map((piece) => piece.team)).size > 1;
  const centre = { x_m: zone?.x_m ?? 0, y_m: zone?.y_m ?? 0 };
  const near = zone && held.some((piece) => distanceM(piece, centre) < zone.radius_m + around_m / 2);
  const radius_m = zone?.radius_m ?? (held.length ? 0 : view.arena_radius_m);
  const rim = [0, 1, 2, 3].map((quarter) => ahead(centre, (quarter * TAU) / 4, radius_m));
  return [...held, ...reach, ...(near || !opposed ? rim : [])];
}

/**
 * The levels that the side view spans: everything in the air, the zone's band, and `more`.
 * @param {Scene} scene @param {number[]} more
 */
export function levelsToHold({ view, pieces }, more) {
  const fighting = pieces.filter((piece) => !piece.lost).map((piece) => piece.level);
  const levels = [...fighting, ...(view.zone ? [view.zone.floor, view.zone.ceiling] : []), ...more];
  const [lowest, highest] = extent(levels.length ? levels : [0]);
  const span = Math.max(highest - lowest, LEAST_LEVELS);
  const low = Math.max((lowest + highest - span) / 2, 0);
  return [low - span * LEVEL_MARGIN, low + span * (1 + LEVEL_MARGIN)];
}
