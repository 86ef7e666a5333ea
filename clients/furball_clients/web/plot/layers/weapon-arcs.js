/** Draws where the selected unit's weapons reach, from the figures in the view. */
/** @import { View } from "../../net/protocol.js" */
/** @import { Caption, Drawing } from "../canvas.js" */
/** @import { Counter } from "../scene.js" */
import { distanceText } from "../../ui/format.js";
import { fill, IVORY, stroke, teamStyle, toward, withOpacity } from "../canvas.js";
import { RADIANS_PER_HOUR, TAU } from "../geometry.js";

/**
 * @typedef {object} Arc
 * @property {"fixed" | "flexible" | "missile"} kind
 * @property {number} from radians clockwise from the nose
 * @property {number} to
 * @property {number[]} bands_m the near edge, then the far edge of each range band
 */

const RADIANS_PER_DEGREE = TAU / 360;
const MIN_CAPTIONED_PX = 70;

/**
 * Returns the arcs of a unit's weapons that still have ammunition.
 * @param {View} view @param {string} id
 * @param {number} openFireM the guns' arcs end here, if they reach further
 * @returns {Arc[]}
 */
export function arcsOf(view, id, openFireM = Infinity) {
  const { gunnery, cards } = view;
  if (!gunnery) return [];
  /** @param {string} calibre */
  const bands = (calibre) => [
    ...new Set(
      Array.from({ length: gunnery.increments + 1 }, (_, band) =>
        Math.min(band * gunnery.increment_m[calibre], openFireM),
      ),
    ),
  ];
  if (id in view.ground) {
    const guns = cards.ground?.[view.ground[id].card]?.guns;
    return guns ? [{ kind: "flexible", from: 0, to: TAU, bands_m: bands(guns.calibre) }] : [];
  }
  const aircraft = view.aircraft[id];
  const card = cards.aircraft?.[aircraft?.card];
  const groups = (card?.guns ?? []).filter((_, group) => aircraft.rounds?.[group] !== 0);
  /** @type {(kind: Arc["kind"], degrees: number, bands_m: number[]) => Arc} */
  const cone = (kind, degrees, bands_m) => ({
    ...{ kind, bands_m },
    ...{ from: -degrees * RADIANS_PER_DEGREE, to: degrees * RADIANS_PER_DEGREE },
  });
  const largest = [...gunnery.calibres]
    .reverse()
    .find((calibre) => groups.some((group) => !group.arc && group.calibre === calibre));
  const racks = Object.entries(aircraft?.missiles ?? card?.missiles ?? {});
  const missiles = racks.flatMap(([name, left]) => (left && cards.missiles?.[name]) || []);
  return [
    ...missiles.map((one) => cone("missile", gunnery.missile_arc_deg, [one.min_range_m, one.max_range_m])),
    ...groups.flatMap(({ arc, calibre }) => (arc ? [flexibleArc(arc, bands(calibre))] : [])),
    ...(largest ? [cone("fixed", gunnery.fixed_arc_deg, bands(largest))] : []),
  ];
}

/** @param {[number, number]} hours @param {number[]} bands_m @returns {Arc} */
function flexibleArc([first, last], bands_m) {
  const from = (first - 0.5) * RADIANS_PER_HOUR;
  return { kind: "flexible", from, to: from + (((last - first + 12) % 12) + 1) * RADIANS_PER_HOUR, bands_m };
}

/**
 * Draws a counter's arcs, and returns captions with their ranges.
 * @param {Drawing} drawing
 * @param {Counter} counter
 * @param {boolean} ghost whether it stands at the end of a preview, where only fixed guns are drawn
 */
export function drawArcs({ ctx, camera, scene, openFireM }, counter, ghost = false) {
  const at = camera.toPixel(counter);
  const limitM = counter.id === scene.view.seat ? openFireM : undefined;
  const arcs = arcsOf(scene.view, counter.id, limitM).filter(({ kind }) => !ghost || kind === "fixed");
  const turrets = arcs.filter(({ kind }) => kind === "flexible").length;
  const colour = ghost ? IVORY : teamStyle(scene.view, counter.team).colour;
  /** @type {Caption[]} */
  const captions = [];
  for (const { kind, from, to, bands_m } of arcs) {
    const [near, ...bands] = bands_m.map((metres) => metres * camera.scale);
    const far = bands[bands.length - 1];
    /** @param {number} outer */
    const sector = (outer) => {
      const [start, end] = [from, to].map((angle) => counter.heading + angle - TAU / 4);
      ctx.beginPath();
      ctx.arc(at.x, at.y, outer, start, end);
      if (to - from < TAU - RADIANS_PER_DEGREE) ctx.arc(at.x, at.y, near, end, start, true);
      ctx.closePath();
    };
    // The bands overlap, so the colour is strongest where the aim is best.
    const depth = { fixed: ghost ? 0.022 : 0.045, flexible: 0.022 / Math.sqrt(turrets), missile: 0.015 }[
      kind
    ];
    for (const outer of bands) {
      sector(outer);
      fill(ctx, withOpacity(colour, depth));
    }
    stroke(
      ctx,
      withOpacity(colour, kind === "fixed" && !ghost ? 0.45 : 0.25),
      1,
      kind === "missile" ? [3, 5] : [],
    );
    if (ghost || far < MIN_CAPTIONED_PX || (kind === "flexible" && turrets > 1)) continue;
    const reachM = bands_m[bands.length];
    const weapon = kind === "missile" ? "missile" : reachM === limitM ? "opens fire" : "guns";
    const text = `${weapon} ${distanceText(reachM)}`;
    const corner = toward(at, counter.heading + to, far);
    captions.push({ id: text, ...corner, radius: 0, words: [[text, colour]], minor: true });
  }
  return captions;
}
