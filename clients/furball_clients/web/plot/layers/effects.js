/**
 * Draws gunfire, explosions and other effects. Each depends only on its age, so a replay can seek to any
 * moment.
 */
/** @import { Drawing } from "../canvas.js" */
/** @import { Cue } from "../effect-cues.js" */
/** @import { Pixel } from "../geometry.js" */
import {
  AMBER,
  circle,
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
  toward,
  withOpacity,
} from "../canvas.js";
import { ahead, lerp, TAU } from "../geometry.js";

/**
 * @typedef {object} EffectState
 * @property {Cue} cue
 * @property {number} age from 0 to 1
 * @property {Pixel} origin where the unit was when it happened
 * @property {Pixel} now
 * @property {number} heading the unit's at that moment
 * @typedef {(drawing: Drawing, moment: EffectState) => void} DrawEffect
 */

const METRES_PER_FOOT = 0.3048;
const ROUNDS = 6;

/** @param {Drawing} drawing */
export function drawEffects(drawing) {
  const { camera, scene, timeline } = drawing;
  for (const cue of scene.cues) {
    const origin = timeline?.pose(cue.unit, cue.impulse);
    const now = timeline?.pose(cue.unit, cue.still ? cue.impulse : scene.impulses);
    if (!origin || !now) continue;
    const age = (scene.seconds - cue.start) / cue.length;
    EFFECTS[cue.kind]?.(drawing, {
      cue,
      age,
      origin: camera.toPixel(origin),
      now: camera.toPixel(now),
      heading: origin.heading,
    });
  }
}

/** @type {(age: number) => number} */
const easeOut = (age) => 1 - (1 - age) ** 3;

/** @type {DrawEffect} */
function tracer({ ctx, camera, timeline, scene, radius }, { cue, age, now }) {
  // Both ends move with the aircraft, but not so far that a head-on pass turns the shot round.
  const impulses = lerp(cue.impulse, scene.impulses, cue.still ? 0 : 0.5);
  const [gun, target] = [cue.unit, cue.target ?? ""].map((id) => timeline?.pose(id, impulses));
  if (!gun || !target) return;
  const [from, to] = [camera.toPixel(gun), camera.toPixel(target)];
  const range = Math.hypot(to.x - from.x, to.y - from.y);
  const wide = cue.hit ? 0 : Math.atan2(radius * (cue.seed % 2 ? 1 : -1), range + radius);
  const aim = Math.atan2(to.x - from.x, from.y - to.y) + wide;
  const reach = cue.hit ? range : range + 2.5 * radius;
  line(ctx, [from, toward(from, aim, reach)]);
  stroke(ctx, withOpacity(AMBER, 0.3 * Math.sin(age * Math.PI)));
  for (let round = 0; round < ROUNDS; round++) {
    const flown = age * 2 - round / ROUNDS;
    if (flown <= 0 || flown >= 1) continue;
    const heading = aim + (pseudoRandom(cue.seed, round) - 0.5) * 0.06;
    const head = flown * reach;
    line(ctx, [toward(from, heading, Math.max(head - reach / 12 - 3, 0)), toward(from, heading, head)]);
    stroke(ctx, withOpacity(FLAME, 0.45), 4.5);
    stroke(ctx, FLASH, 1.6);
  }
  if (age < 0.5) glow(ctx, toward(now, aim, radius * 0.9), radius * 0.5, FLASH, 0.9);
}

/**
 * Draws fragments flying out from a point.
 * @type {(drawing: Drawing, at: Pixel, seed: number, age: number, reach: number) => void}
 */
function shards({ ctx }, at, seed, age, reach) {
  for (let shard = 0; shard < 10; shard++) {
    const heading = pseudoRandom(seed, shard) * TAU;
    const out = reach * easeOut(age) * (0.5 + pseudoRandom(seed + 1, shard) / 2);
    line(ctx, [toward(at, heading, out * 0.72), toward(at, heading, out)]);
    stroke(ctx, withOpacity(shard % 2 ? FLASH : AMBER, 1 - age), 1.5);
  }
}

/** @type {DrawEffect} */
function sparks(drawing, { cue, age, now }) {
  glow(drawing.ctx, now, drawing.radius, FLASH, 0.85 * (1 - age));
  shards(drawing, now, cue.seed, age, drawing.radius * 1.7);
}

/** @type {DrawEffect} */
function explosion(drawing, { cue, age, origin }) {
  const { ctx } = drawing;
  const reach = drawing.radius * 2.6;
  const grown = reach * (0.25 + 0.75 * easeOut(age));
  for (let lobe = 0; lobe < 7; lobe++) {
    const at = toward(origin, pseudoRandom(cue.seed, lobe) * TAU, grown * 0.45);
    glow(ctx, at, grown * 0.65, GREY, 0.45 * Math.sin(age * Math.PI));
    glow(ctx, at, grown * 0.55, FLAME, 0.9 - age * 1.2);
  }
  glow(ctx, origin, grown * 0.7, FLASH, 1.3 - age * 2.2);
  circle(ctx, origin, grown * 1.3);
  stroke(ctx, withOpacity(FLASH, 0.6 - age), 1.5);
  shards(drawing, origin, cue.seed, age, reach * 1.6);
}

/**
 * Draws the strip of ground that a strafing run covers.
 * @type {DrawEffect}
 */
function strip({ ctx, camera, scene, timeline }, { cue, age, heading }) {
  const centre = timeline?.pose(cue.target ?? "", cue.impulse);
  if (!centre) return;
  const length_m = (cue.amount ?? 0) * METRES_PER_FOOT;
  const width = Math.max((scene.view.gunnery?.strip_width_feet ?? 0) * METRES_PER_FOOT * camera.scale, 6);
  /** @param {number} part */
  const at = (part) => camera.toPixel(ahead(centre, heading, (part - 0.5) * length_m));
  line(ctx, [at(0), at(1)]);
  ctx.lineCap = "butt";
  stroke(ctx, withOpacity(AMBER, 0.9 * (1 - age)), width + 4);
  ctx.lineCap = "round";
  for (let spurt = 0; spurt <= 12; spurt++) {
    const since = age * 1.5 - spurt / 24;
    const spot = toward(at(spurt / 12), heading + TAU / 4, (pseudoRandom(cue.seed, spurt) - 0.5) * width);
    if (since > 0)
      glow(ctx, spot, 6 + 12 * since, since < 0.15 ? FLASH : since < 0.4 ? FLAME : GREY, 0.9 - since);
  }
}

/** @type {DrawEffect} */
function flare({ ctx, radius }, { age, origin, heading }) {
  for (const side of [-0.3, -0.42, 0.42, 0.3]) {
    const at = toward(origin, heading + side * TAU, radius * 2.6 * easeOut(age));
    line(ctx, [origin, at]);
    stroke(ctx, withOpacity(GREY, 0.5 * (1 - age)), 2);
    glow(ctx, at, radius * 0.7, FLAME, 1 - age);
    glow(ctx, at, radius * 0.3, FLASH, 1.6 * (1 - age));
  }
}

/** @param {Drawing} drawing @param {Pixel} from @param {number} seed @param {number} open from 0 to 1 */
export function drawParachute({ ctx, radius }, from, seed, open) {
  // Successive seeds turn by the golden angle, which keeps a bomber's crew apart.
  const { x, y } = toward(from, seed * 2.4, radius * (1.5 + pseudoRandom(seed, 0)) * open);
  const size = radius * 0.45 * open;
  line(ctx, [
    { x: x - size, y },
    { x, y: y + size * 1.5 },
    { x: x + size, y },
  ]);
  stroke(ctx, withOpacity(IVORY, 0.7));
  circle(ctx, { x, y: y + size * 1.6 }, size * 0.22);
  fill(ctx, IVORY);
  ctx.beginPath();
  ctx.arc(x, y, size, TAU / 2, TAU);
  stroke(ctx, DARK, 2);
  fill(ctx, IVORY);
}

/**
 * How each cue is drawn. Cues that are text are drawn with the labels instead.
 * @type {Partial<Record<Cue["kind"], DrawEffect>>}
 */
const EFFECTS = {
  ...{ tracer, sparks, explosion, strip, flare },
  puff: ({ ctx, radius }, { age, origin }) => glow(ctx, origin, radius * (0.5 + age), GREY, 1 - age),
  parachute: (drawing, { cue, age, origin }) => drawParachute(drawing, origin, cue.seed, easeOut(age)),
  ripple: ({ ctx, radius }, { age, now }) => {
    circle(ctx, now, radius * (1 + 2 * easeOut(age)));
    stroke(ctx, withOpacity(IVORY, 0.7 * (1 - age)), 1.5);
  },
};
