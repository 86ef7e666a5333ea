// Which counters get a label, and what it says.
import { distanceM } from "./geometry.js";
import { AMBER, CHALK, DANGER, livery } from "./ink.js";

/**
 * @typedef {import("./scene.js").Piece} Piece
 * @typedef {import("./picture.js").Picture} Picture
 * @typedef {[text: string, colour: string][]} Words
 */

const ROOM_PER_NAME_PX2 = 40_000; // with less chart than this to an aircraft, labels are cut short
const GROUP_PX = 90;
const MOST_NAME_CHARACTERS = 14;

/** @param {Picture} picture @param {Piece} piece */
export const isPicked = ({ scene, selected, target }, { id }) =>
  [scene.view.seat, selected, target].includes(id);

/** @param {Picture} picture @param {Piece} piece */
export function isNamed(picture, piece) {
  if (piece.kind === "missile") return false;
  if (isPicked(picture, piece)) return true;
  return !piece.lost && (piece.kind === "aircraft" || groupOf(picture, piece)[0] === piece);
}

/** @param {Picture} picture @param {Piece} piece @returns {Words} */
export function wordsFor(picture, piece) {
  return piece.kind === "ground" ? groundWords(picture, piece) : aircraftWords(picture, piece);
}

/** Ground units of a kind that are close on the screen share a label. @param {Picture} picture @param {Piece} piece */
function groupOf({ camera, scene: { view, pieces } }, piece) {
  /** @param {Piece} other */
  const alike = (other) =>
    other.team === piece.team && view.ground[other.id]?.card === view.ground[piece.id]?.card;
  const standing = pieces.filter((other) => other.kind === "ground" && !other.lost);
  return standing.filter((other) => alike(other) && distanceM(other, piece) * camera.scale < GROUP_PX);
}

/** @param {Picture} picture @param {Piece} piece @returns {Words} */
function groundWords(picture, piece) {
  const { view } = picture.scene;
  const { card } = (picture.timeline?.view ?? view).ground[piece.id];
  const name = shortened(view.cards.ground?.[card]?.name ?? card);
  const count = isPicked(picture, piece) ? 1 : groupOf(picture, piece).length;
  const { colour } = livery(view, piece.team);
  return [
    [count > 1 ? `${count} ×` : numberOf(piece), colour],
    [name, CHALK],
  ];
}

/** @param {Picture} picture @param {Piece} piece @returns {Words} */
function aircraftWords(picture, piece) {
  const { view, pieces } = picture.scene;
  const fighting = pieces.filter(({ kind, lost }) => kind === "aircraft" && !lost);
  const roomy = (picture.camera.width * picture.camera.height) / fighting.length > ROOM_PER_NAME_PX2;
  const full = roomy || isPicked(picture, piece);
  const me = fighting.find(({ id }) => id === view.seat);
  const rise = me ? Math.round(piece.level) - Math.round(me.level) : 0;
  const name = full ? `${shortened(piece.team)}-${numberOf(piece)}` : numberOf(piece);
  const state = piece.lost ? "lost" : piece.trouble;
  /** @type {Words} */
  const words = [[piece.id === view.seat ? "YOU" : name, livery(view, piece.team).colour]];
  if (full || !me) words.push([`${Math.round(piece.level)}`, CHALK]);
  if (rise) words.push([riseText(rise), rise > 0 ? AMBER : CHALK]);
  if (state) words.push([state, DANGER]);
  return words;
}

/** @param {number} levels */
export const riseText = (levels) => `${levels > 0 ? "↑" : "↓"}${Math.abs(levels)}`;

/** @param {Piece} piece */
const numberOf = ({ id }) => id.slice(id.lastIndexOf("-") + 1);

/** @param {string} name */
function shortened(name) {
  const letters = [...name];
  return letters.length > MOST_NAME_CHARACTERS
    ? `${letters.slice(0, MOST_NAME_CHARACTERS - 1).join("")}…`
    : name;
}
