// Gunfire, explosions and the rest. Each is drawn from its age alone, so that any moment can be sought.
import { ahead, mix, TAU } from "./geometry.js";
import {
  AMBER,
  ASH,
  CHALK,
  circle,
  DARK,
  FLAME,
  FLASH,
  faded,
  fill,
  glow,
  line,
  scatter,
  stroke,
  toward,
} from "./ink.js";

/**
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {import("./picture.js").Picture} Picture
 * @typedef {import("./cues.js").Cue} Cue
 * @typedef {object} Moment
 * @property {Cue} cue
 * @property {number} age from 0 to 1
 * @property {Pixel} origin where the unit was when it happened
 * @property {Pixel} now
 * @property {number} heading the unit's at that moment
 * @typedef {(picture: Picture, moment: Moment) => void} Effect
 */

const METRES_PER_FOOT = 0.3048;
const ROUNDS = 6;

/** @param {Picture} picture */
export function drawEffects(picture) {
  const { camera, scene, timeline } = picture;
  for (const cue of scene.cues) {
    const origin = timeline?.pose(cue.unit, cue.impulse);
    const now = timeline?.pose(cue.unit, cue.still ? cue.impulse : scene.impulses);
    if (!origin || !now) continue;
    const age = (scene.seconds - cue.start) / cue.length;
    EFFECTS[cue.kind]?.(picture, {
      cue,
      age,
      origin: camera.toPixel(origin),
      now: camera.toPixel(now),
      heading: origin.heading,
    });
  }
}

/** @type {(age: number) => number} */
const burst = (age) => 1 - (1 - age) ** 3;

/** @type {Effect} */
function tracer({ pen, camera, timeline, scene, radius }, { cue, age, now }) {
  // Both ends move with the aircraft, but not so far that a head-on pass turns the shot round.
  const impulses = mix(cue.impulse, scene.impulses, cue.still ? 0 : 0.5);
  const [gun, target] = [cue.unit, cue.target ?? ""].map((id) => timeline?.pose(id, impulses));
  if (!gun || !target) return;
  const [from, to] = [camera.toPixel(gun), camera.toPixel(target)];
  const range = Math.hypot(to.x - from.x, to.y - from.y);
  const wide = cue.hit ? 0 : Math.atan2(radius * (cue.seed % 2 ? 1 : -1), range + radius);
  const aim = Math.atan2(to.x - from.x, from.y - to.y) + wide;
  const reach = cue.hit ? range : range + 2.5 * radius;
  line(pen, [from, toward(from, aim, reach)]);
  stroke(pen, faded(AMBER, 0.3 * Math.sin(age * Math.PI)));
  for (let round = 0; round < ROUNDS; round++) {
    const flown = age * 2 - round / ROUNDS;
    if (flown <= 0 || flown >= 1) continue;
    const heading = aim + (scatter(cue.seed, round) - 0.5) * 0.06;
    const head = flown * reach;
    line(pen, [toward(from, heading, Math.max(head - reach / 12 - 3, 0)), toward(from, heading, head)]);
    stroke(pen, faded(FLAME, 0.45), 4.5);
    stroke(pen, FLASH, 1.6);
  }
  if (age < 0.5) glow(pen, toward(now, aim, radius * 0.9), radius * 0.5, FLASH, 0.9);
}

/** @type {(picture: Picture, at: Pixel, seed: number, age: number, reach: number) => void} */
function shards({ pen }, at, seed, age, reach) {
  for (let shard = 0; shard < 10; shard++) {
    const heading = scatter(seed, shard) * TAU;
    const out = reach * burst(age) * (0.5 + scatter(seed + 1, shard) / 2);
    line(pen, [toward(at, heading, out * 0.72), toward(at, heading, out)]);
    stroke(pen, faded(shard % 2 ? FLASH : AMBER, 1 - age), 1.5);
  }
}

/** @type {Effect} */
function sparks(picture, { cue, age, now }) {
  glow(picture.pen, now, picture.radius, FLASH, 0.85 * (1 - age));
  shards(picture, now, cue.seed, age, picture.radius * 1.7);
}

/** @type {Effect} */
function explosion(picture, { cue, age, origin }) {
  const { pen } = picture;
  const reach = picture.radius * 2.6;
  const grown = reach * (0.25 + 0.75 * burst(age));
  for (let lobe = 0; lobe < 7; lobe++) {
    const at = toward(origin, scatter(cue.seed, lobe) * TAU, grown * 0.45);
    glow(pen, at, grown * 0.65, ASH, 0.45 * Math.sin(age * Math.PI));
    glow(pen, at, grown * 0.55, FLAME, 0.9 - age * 1.2);
  }
  glow(pen, origin, grown * 0.7, FLASH, 1.3 - age * 2.2);
  circle(pen, origin, grown * 1.3);
  stroke(pen, faded(FLASH, 0.6 - age), 1.5);
  shards(picture, origin, cue.seed, age, reach * 1.6);
}

/** @type {Effect} */
function strip({ pen, camera, scene, timeline }, { cue, age, heading }) {
  const centre = timeline?.pose(cue.target ?? "", cue.impulse);
  if (!centre) return;
  const length_m = (cue.amount ?? 0) * METRES_PER_FOOT;
  const width = Math.max((scene.view.gunnery?.strip_width_feet ?? 0) * METRES_PER_FOOT * camera.scale, 6);
  /** @param {number} part */
  const at = (part) => camera.toPixel(ahead(centre, heading, (part - 0.5) * length_m));
  line(pen, [at(0), at(1)]);
  pen.lineCap = "butt";
  stroke(pen, faded(AMBER, 0.9 * (1 - age)), width + 4);
  pen.lineCap = "round";
  for (let spurt = 0; spurt <= 12; spurt++) {
    const since = age * 1.5 - spurt / 24;
    const spot = toward(at(spurt / 12), heading + TAU / 4, (scatter(cue.seed, spurt) - 0.5) * width);
    if (since > 0)
      glow(pen, spot, 6 + 12 * since, since < 0.15 ? FLASH : since < 0.4 ? FLAME : ASH, 0.9 - since);
  }
}

/** @type {Effect} */
function flare({ pen, radius }, { age, origin, heading }) {
  for (const side of [-0.3, -0.42, 0.42, 0.3]) {
    const at = toward(origin, heading + side * TAU, radius * 2.6 * burst(age));
    line(pen, [origin, at]);
    stroke(pen, faded(ASH, 0.5 * (1 - age)), 2);
    glow(pen, at, radius * 0.7, FLAME, 1 - age);
    glow(pen, at, radius * 0.3, FLASH, 1.6 * (1 - age));
  }
}

/** @param {Picture} picture @param {Pixel} from @param {number} seed @param {number} open from 0 to 1 */
export function drawParachute({ pen, radius }, from, seed, open) {
  // Successive seeds turn by the golden angle, which keeps a bomber's crew apart.
  const { x, y } = toward(from, seed * 2.4, radius * (1.5 + scatter(seed, 0)) * open);
  const size = radius * 0.45 * open;
  line(pen, [
    { x: x - size, y },
    { x, y: y + size * 1.5 },
    { x: x + size, y },
  ]);
  stroke(pen, faded(CHALK, 0.7));
  circle(pen, { x, y: y + size * 1.6 }, size * 0.22);
  fill(pen, CHALK);
  pen.beginPath();
  pen.arc(x, y, size, TAU / 2, TAU);
  stroke(pen, DARK, 2);
  fill(pen, CHALK);
}

/** The cues that are text are placed with the labels. @type {Partial<Record<Cue["kind"], Effect>>} */
const EFFECTS = {
  ...{ tracer, sparks, explosion, strip, flare },
  puff: ({ pen, radius }, { age, origin }) => glow(pen, origin, radius * (0.5 + age), ASH, 1 - age),
  parachute: (picture, { cue, age, origin }) => drawParachute(picture, origin, cue.seed, burst(age)),
  ripple: ({ pen, radius }, { age, now }) => {
    circle(pen, now, radius * (1 + 2 * burst(age)));
    stroke(pen, faded(CHALK, 0.7 * (1 - age)), 1.5);
  },
};
