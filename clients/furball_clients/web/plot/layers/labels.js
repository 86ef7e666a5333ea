/**
 * Draws the label beside each counter, with its name, level, command and hit points, and places the other
 * layers' captions.
 */
/** @import { Caption, Drawing } from "../canvas.js" */
/** @import { Box, LabelRequest, PlacedLabel } from "../label-layout.js" */
/** @import { Counter } from "../scene.js" */
import { commandWords } from "../../panels/narration.js";
import { riseText } from "../../ui/format.js";
import {
  AMBER,
  BRASS,
  badge,
  DANGER,
  DARK,
  fill,
  font,
  IVORY,
  line,
  stroke,
  teamStyle,
  withOpacity,
} from "../canvas.js";
import { clamp, distanceM } from "../geometry.js";
import { placeLabels } from "../label-layout.js";
import { radiusOf } from "./counters.js";

/**
 * @typedef {{text: string, colour: string, width: number}} Word
 * @typedef {LabelRequest & {words: Word[], counter?: Counter, popup?: Popup}} Label
 * @typedef {{background: string, opacity: number}} Popup
 */

const HEIGHT_PX = 18;
const PAD_PX = 5;
const BADGE_PX = 12;
const LABEL_FONT = font(11);
const ROOM_PER_NAME_PX2 = 40_000; // with less of the plot than this for each aircraft, labels are shortened
const GROUP_PX = 90;
const MAX_NAME_CHARACTERS = 14;
const MAX_COMMAND_CHARACTERS = 20;

/** @typedef {[text: string, colour: string][]} Words */

/**
 * Places and draws every label. Returns their boxes.
 * @param {Drawing} drawing
 * @param {Box[]} obstacles
 * @param {Caption[]} captions they are placed before the labels, or after them if `minor`
 * @param {Map<string, PlacedLabel>} before
 */
export function drawLabels(drawing, obstacles, captions, before) {
  const { ctx, camera, scene } = drawing;
  ctx.font = LABEL_FONT;
  const shown = scene.counters.filter((counter) => !counter.down && camera.shows(camera.toPixel(counter)));
  /** @param {Counter} counter */
  const priority = (counter) => (isPicked(drawing, counter) ? 0 : counter.kind === "aircraft" ? 1 : 2);
  const named = shown
    .filter((counter) => hasLabel(drawing, counter))
    .sort((one, other) => priority(one) - priority(other));
  const captionLabels = captions.map(({ words, ...caption }) => ({
    ...caption,
    ...measure(drawing, words, 0),
  }));
  /** @type {Label[]} */
  const labels = [
    ...captionLabels.filter(({ minor }) => !minor),
    ...named.map((counter) => ({
      ...{ id: counter.id, counter, ...camera.toPixel(counter) },
      radius: radiusOf(drawing, counter) + (isPicked(drawing, counter) ? 5 : 0),
      ...measure(drawing, wordsFor(drawing, counter), BADGE_PX),
    })),
    ...popupLabels(drawing),
    ...captionLabels.filter(({ minor }) => minor),
  ];
  const counterBoxes = shown.map((counter) => {
    const [{ x, y }, half] = [camera.toPixel(counter), radiusOf(drawing, counter) * 0.75];
    return { x: x - half, y: y - half, width: 2 * half, height: 2 * half };
  });
  const placed = placeLabels(labels, [...obstacles, ...counterBoxes], camera, before);
  for (const draw of [drawLeader, drawLabel]) {
    for (const label of labels) {
      const box = placed.get(label.id);
      ctx.globalAlpha = label.popup?.opacity ?? 1;
      if (box) draw(drawing, label, box);
    }
  }
  ctx.globalAlpha = 1;
  return placed;
}

/**
 * Returns the short-lived labels for damage and other events, beside the unit concerned.
 * @param {Drawing} drawing @returns {Label[]}
 */
function popupLabels(drawing) {
  const { camera, scene, timeline, radius } = drawing;
  return scene.cues.flatMap(({ kind, unit, text, seed, start, length }) => {
    const pose = text && timeline?.pose(unit, scene.impulses);
    if (!pose) return [];
    const opacity = Math.min(4 * (1 - (scene.seconds - start) / length), 1);
    const popup = { background: kind === "damage" ? DANGER : IVORY, opacity };
    return {
      id: `news ${seed}`,
      ...camera.toPixel(pose),
      radius,
      popup,
      ...measure(drawing, [[text, DARK]], 0),
    };
  });
}

/** @param {Drawing} drawing @param {[string, string][]} texts @param {number} indent */
function measure({ ctx }, texts, indent) {
  const words = texts.map(([text, colour]) => ({
    text,
    colour,
    width: ctx.measureText(text).width + PAD_PX,
  }));
  return { words, width: words.reduce((sum, word) => sum + word.width, indent + PAD_PX), height: HEIGHT_PX };
}

/**
 * Draws the line from a label to what it names.
 * @param {Drawing} drawing @param {Label} label @param {Box} box
 */
function drawLeader({ ctx, scene }, label, box) {
  const end = { x: clamp(label.x, box.x, box.x + box.width), y: clamp(label.y, box.y, box.y + box.height) };
  const part = (label.radius * 0.7) / Math.hypot(end.x - label.x, end.y - label.y);
  line(ctx, [{ x: label.x + (end.x - label.x) * part, y: label.y + (end.y - label.y) * part }, end]);
  stroke(ctx, withOpacity(label.counter ? teamStyle(scene.view, label.counter.team).colour : IVORY, 0.55));
}

/** @param {Drawing} drawing @param {Label} label @param {Box} box */
function drawLabel({ ctx, scene }, { counter, words, popup }, { x, y, width, height }) {
  ctx.beginPath();
  ctx.roundRect(x, y, width, height, 3);
  fill(ctx, popup?.background ?? withOpacity(DARK, 0.82));
  let left = x + PAD_PX;
  if (counter) {
    const { index, colour } = teamStyle(scene.view, counter.team);
    badge(ctx, index, { x: left + 4, y: y + height / 2 }, 3.6);
    fill(ctx, colour);
    left += BADGE_PX;
  }
  if (counter && counter.health < 1) {
    ctx.fillStyle = withOpacity(IVORY, 0.2);
    ctx.fillRect(x + 2, y + height - 2, width - 4, 2);
    ctx.fillStyle = counter.health > 0.5 ? IVORY : DANGER;
    ctx.fillRect(x + 2, y + height - 2, (width - 4) * counter.health, 2);
  }
  ctx.textAlign = "left";
  for (const word of words) {
    ctx.fillStyle = word.colour;
    ctx.fillText(word.text, left, y + height / 2 + 0.5);
    left += word.width;
  }
}

/**
 * Whether a counter is the player's own, the selected unit or the target.
 * @param {Drawing} drawing @param {Counter} counter
 */
const isPicked = ({ scene, selected, target }, { id }) => [scene.view.seat, selected, target].includes(id);

/** @param {Drawing} drawing @param {Counter} counter */
function hasLabel(drawing, counter) {
  if (counter.kind === "missile") return false;
  if (isPicked(drawing, counter)) return true;
  return !counter.lost && (counter.kind === "aircraft" || groupOf(drawing, counter)[0] === counter);
}

/**
 * Returns a label's words, each with its colour.
 * @param {Drawing} drawing @param {Counter} counter @returns {Words}
 */
function wordsFor(drawing, counter) {
  return counter.kind === "ground" ? groundWords(drawing, counter) : aircraftWords(drawing, counter);
}

/**
 * Returns the ground units that share a label with this one: those of its kind that are close to it on the
 * screen.
 * @param {Drawing} drawing @param {Counter} counter
 */
function groupOf({ camera, scene: { view, counters } }, counter) {
  /** @param {Counter} other */
  const alike = (other) =>
    other.team === counter.team && view.ground[other.id]?.card === view.ground[counter.id]?.card;
  const intact = counters.filter((other) => other.kind === "ground" && !other.lost);
  return intact.filter((other) => alike(other) && distanceM(other, counter) * camera.scale < GROUP_PX);
}

/** @param {Drawing} drawing @param {Counter} counter @returns {Words} */
function groundWords(drawing, counter) {
  const { view } = drawing.scene;
  const { card } = (drawing.timeline?.view ?? view).ground[counter.id];
  const name = shortened(view.cards.ground?.[card]?.name ?? card);
  const count = isPicked(drawing, counter) ? 1 : groupOf(drawing, counter).length;
  const { colour } = teamStyle(view, counter.team);
  return [
    [count > 1 ? `${count} ×` : numberOf(counter), colour],
    [name, IVORY],
  ];
}

/** @param {Drawing} drawing @param {Counter} counter @returns {Words} */
function aircraftWords(drawing, counter) {
  const { view, counters } = drawing.scene;
  const fighting = counters.filter(({ kind, lost }) => kind === "aircraft" && !lost);
  const hasRoom = (drawing.camera.width * drawing.camera.height) / fighting.length > ROOM_PER_NAME_PX2;
  const full = hasRoom || isPicked(drawing, counter);
  const me = fighting.find(({ id }) => id === view.seat);
  const rise = me ? Math.round(counter.level) - Math.round(me.level) : 0;
  const name = full ? `${shortened(counter.team)}-${numberOf(counter)}` : numberOf(counter);
  const state = counter.lost ? "lost" : counter.impairment;
  /** @type {Words} */
  const words = [[counter.id === view.seat ? "YOU" : name, teamStyle(view, counter.team).colour]];
  if (full || !me) words.push([`${full ? "level" : "L"} ${Math.round(counter.level)}`, IVORY]);
  if (rise) words.push([riseText(rise), rise > 0 ? AMBER : IVORY]);
  if (state) words.push([state, DANGER]);
  const command = counter.lost ? undefined : view.aircraft[counter.id]?.command;
  if (command) words.push([`“${shortened(commandWords(command), MAX_COMMAND_CHARACTERS)}”`, BRASS]);
  if (command?.unable) words.push(["unable", DANGER]);
  return words;
}

/** @param {Counter} counter */
const numberOf = ({ id }) => id.slice(id.lastIndexOf("-") + 1);

/** @param {string} name */
function shortened(name, most = MAX_NAME_CHARACTERS) {
  const letters = [...name];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : name;
}
