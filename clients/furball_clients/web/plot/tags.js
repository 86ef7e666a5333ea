// The label beside each counter: who it is, how high, how hurt.
import { radiusOf } from "./counters.js";
import { clamp } from "./geometry.js";
import { AMBER, ASH, badge, CHALK, DANGER, DARK, faded, fill, font, line, livery, stroke } from "./ink.js";
import { placeLabels } from "./labels.js";

/**
 * @typedef {import("./scene.js").Piece} Piece
 * @typedef {import("./picture.js").Picture} Picture
 * @typedef {import("./labels.js").Box} Box
 * @typedef {{text: string, colour: string, width: number}} Word
 * @typedef {import("./labels.js").Wanted & {words: Word[], piece?: Piece}} Tag
 */

const HEIGHT_PX = 18;
const PAD_PX = 5;
const BADGE_PX = 12;
const ROOM_PER_NAME_PX2 = 40_000; // with less chart than this to an aircraft, labels give the number alone
const LEAST_NAMED_GROUND_SCALE = 0.9;
const MOST_NAME_CHARACTERS = 14;
const TAG_FONT = font(11);

/**
 * @param {Picture} picture
 * @param {Box[]} obstacles
 * @param {import("./plan.js").Note[]} notes the preview's, which choose their places first
 * @param {Map<string, import("./labels.js").Placed>} before
 */
export function drawTags(picture, obstacles, notes, before) {
  const { pen, camera, scene } = picture;
  pen.font = TAG_FONT;
  const shown = scene.pieces.filter((piece) => !piece.down && camera.shows(camera.toPixel(piece)));
  /** @param {Piece} piece */
  const rank = (piece) => (isPicked(picture, piece) ? 0 : piece.kind === "aircraft" ? 1 : 2);
  const named = shown.filter((piece) => isNamed(picture, piece)).sort((one, other) => rank(one) - rank(other));
  /** @type {Tag[]} */
  const tags = [
    ...notes.map(({ words, ...note }) => ({ ...note, ...measured(picture, words, 0) })),
    ...named.map((piece) => ({
      ...{ id: piece.id, piece, ...camera.toPixel(piece) },
      radius: radiusOf(picture, piece) + (isPicked(picture, piece) ? 5 : 0),
      ...measured(picture, wordsFor(picture, piece), BADGE_PX),
    })),
  ];
  const counters = shown.map((piece) => {
    const [{ x, y }, half] = [camera.toPixel(piece), radiusOf(picture, piece) * 0.75];
    return { x: x - half, y: y - half, width: 2 * half, height: 2 * half };
  });
  const placed = placeLabels(tags, [...obstacles, ...counters], camera, before);
  for (const draw of [drawLeader, drawTag]) {
    for (const tag of tags) {
      const box = placed.get(tag.id);
      if (box) draw(picture, tag, box);
    }
  }
  return placed;
}

/** @param {Picture} picture @param {Piece} piece */
const isPicked = ({ scene, selected, target }, { id }) => [scene.view.seat, selected, target].includes(id);

/** @param {Picture} picture @param {Piece} piece */
function isNamed(picture, piece) {
  if (piece.kind === "missile") return false;
  if (isPicked(picture, piece)) return true;
  return !piece.lost && (piece.kind === "aircraft" || picture.camera.scale >= LEAST_NAMED_GROUND_SCALE);
}

/** @param {Picture} picture @param {Piece} piece @returns {[string, string][]} each text with its colour */
function wordsFor(picture, piece) {
  const { view, pieces } = picture.scene;
  const { colour } = livery(view, piece.team);
  const number = piece.id.slice(piece.team.length + 1);
  if (piece.kind === "ground") {
    const card = view.ground[piece.id]?.card ?? "";
    return [[number, colour], [shortened(view.cards.ground?.[card]?.name ?? card), CHALK]];
  }
  const fighting = pieces.filter(({ kind, lost }) => kind === "aircraft" && !lost);
  const roomy = (picture.camera.width * picture.camera.height) / fighting.length > ROOM_PER_NAME_PX2;
  const full = roomy || isPicked(picture, piece);
  const me = fighting.find(({ id }) => id === view.seat);
  const rise = me ? Math.round(piece.level) - Math.round(me.level) : 0;
  /** @type {[string, string][]} */
  const words = [
    [piece.id === view.seat ? "YOU" : full ? `${shortened(piece.team)}-${number}` : number, colour],
    [`${Math.round(piece.level)}`, CHALK],
  ];
  if (rise && (full || piece.team !== me?.team)) words.push([`${rise > 0 ? "↑" : "↓"}${Math.abs(rise)}`, rise > 0 ? AMBER : ASH]);
  if (piece.lost || piece.trouble) words.push([piece.lost ? "lost" : (piece.trouble ?? ""), DANGER]);
  return words;
}

/** @param {string} name */
function shortened(name) {
  const letters = [...name];
  return letters.length > MOST_NAME_CHARACTERS ? `${letters.slice(0, MOST_NAME_CHARACTERS - 1).join("")}…` : name;
}

/** @param {Picture} picture @param {[string, string][]} texts @param {number} indent */
function measured({ pen }, texts, indent) {
  const words = texts.map(([text, colour]) => ({ text, colour, width: pen.measureText(text).width + PAD_PX }));
  return { words, width: words.reduce((sum, word) => sum + word.width, indent + PAD_PX), height: HEIGHT_PX };
}

/** @param {Picture} picture @param {Tag} tag @param {Box} box */
function drawLeader({ pen, scene }, tag, box) {
  const end = { x: clamp(tag.x, box.x, box.x + box.width), y: clamp(tag.y, box.y, box.y + box.height) };
  const part = (tag.radius * 0.7) / Math.hypot(end.x - tag.x, end.y - tag.y);
  line(pen, [{ x: tag.x + (end.x - tag.x) * part, y: tag.y + (end.y - tag.y) * part }, end]);
  stroke(pen, faded(tag.piece ? livery(scene.view, tag.piece.team).colour : CHALK, 0.55));
}

/** @param {Picture} picture @param {Tag} tag @param {Box} box */
function drawTag({ pen, scene }, { piece, words }, { x, y, width, height }) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, 3);
  fill(pen, faded(DARK, 0.82));
  let left = x + PAD_PX;
  if (piece) {
    const { index, colour } = livery(scene.view, piece.team);
    badge(pen, index, { x: left + 4, y: y + height / 2 }, 3.6);
    fill(pen, colour);
    left += BADGE_PX;
  }
  if (piece && piece.health < 1) {
    pen.fillStyle = faded(CHALK, 0.2);
    pen.fillRect(x + 2, y + height - 2, width - 4, 2);
    pen.fillStyle = piece.health > 0.5 ? CHALK : DANGER;
    pen.fillRect(x + 2, y + height - 2, (width - 4) * piece.health, 2);
  }
  pen.textAlign = "left";
  for (const word of words) {
    pen.fillStyle = word.colour;
    pen.fillText(word.text, left, y + height / 2 + 0.5);
    left += word.width;
  }
}
