// The label beside each counter: who it is, how high, how hurt.
import { radiusOf } from "./counters.js";
import { clamp } from "./geometry.js";
import { badge, CHALK, DANGER, DARK, faded, fill, font, line, livery, stroke } from "./ink.js";
import { placeLabels } from "./labels.js";
import { isNamed, isPicked, wordsFor } from "./wording.js";

/**
 * @typedef {import("./scene.js").Piece} Piece
 * @typedef {import("./picture.js").Picture} Picture
 * @typedef {import("./labels.js").Box} Box
 * @typedef {{text: string, colour: string, width: number}} Word
 * @typedef {import("./labels.js").Wanted & {words: Word[], piece?: Piece, news?: News}} Tag
 * @typedef {{ground: string, opacity: number}} News
 */

const HEIGHT_PX = 18;
const PAD_PX = 5;
const BADGE_PX = 12;
const TAG_FONT = font(11);

/**
 * @param {Picture} picture
 * @param {Box[]} obstacles
 * @param {import("./plan.js").Note[]} notes which choose their places first, or last if they are minor
 * @param {Map<string, import("./labels.js").Placed>} before
 */
export function drawTags(picture, obstacles, notes, before) {
  const { pen, camera, scene } = picture;
  pen.font = TAG_FONT;
  const shown = scene.pieces.filter((piece) => !piece.down && camera.shows(camera.toPixel(piece)));
  /** @param {Piece} piece */
  const rank = (piece) => (isPicked(picture, piece) ? 0 : piece.kind === "aircraft" ? 1 : 2);
  const named = shown
    .filter((piece) => isNamed(picture, piece))
    .sort((one, other) => rank(one) - rank(other));
  const noted = notes.map(({ words, ...note }) => ({ ...note, ...measured(picture, words, 0) }));
  /** @type {Tag[]} */
  const tags = [
    ...noted.filter(({ minor }) => !minor),
    ...named.map((piece) => ({
      ...{ id: piece.id, piece, ...camera.toPixel(piece) },
      radius: radiusOf(picture, piece) + (isPicked(picture, piece) ? 5 : 0),
      ...measured(picture, wordsFor(picture, piece), BADGE_PX),
    })),
    ...newsTags(picture),
    ...noted.filter(({ minor }) => minor),
  ];
  const counters = shown.map((piece) => {
    const [{ x, y }, half] = [camera.toPixel(piece), radiusOf(picture, piece) * 0.75];
    return { x: x - half, y: y - half, width: 2 * half, height: 2 * half };
  });
  const placed = placeLabels(tags, [...obstacles, ...counters], camera, before);
  for (const draw of [drawLeader, drawTag]) {
    for (const tag of tags) {
      const box = placed.get(tag.id);
      pen.globalAlpha = tag.news?.opacity ?? 1;
      if (box) draw(picture, tag, box);
    }
  }
  pen.globalAlpha = 1;
  return placed;
}

/** Damage and other news, beside whom it befell. @param {Picture} picture @returns {Tag[]} */
function newsTags(picture) {
  const { camera, scene, timeline, radius } = picture;
  return scene.cues.flatMap(({ kind, unit, text, seed, start, length }) => {
    const pose = text && timeline?.pose(unit, scene.impulses);
    if (!pose) return [];
    const opacity = Math.min(4 * (1 - (scene.seconds - start) / length), 1);
    const news = { ground: kind === "damage" ? DANGER : CHALK, opacity };
    return {
      id: `news ${seed}`,
      ...camera.toPixel(pose),
      radius,
      news,
      ...measured(picture, [[text, DARK]], 0),
    };
  });
}

/** @param {Picture} picture @param {[string, string][]} texts @param {number} indent */
function measured({ pen }, texts, indent) {
  const words = texts.map(([text, colour]) => ({
    text,
    colour,
    width: pen.measureText(text).width + PAD_PX,
  }));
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
function drawTag({ pen, scene }, { piece, words, news }, { x, y, width, height }) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, 3);
  fill(pen, news?.ground ?? faded(DARK, 0.82));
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
