// Where the selected unit's weapons reach, from the figures in the view.
import { RADIANS_PER_HOUR, TAU } from "./geometry.js";
import { CHALK, distanceText, faded, fill, livery, stroke, toward } from "./ink.js";

/**
 * @typedef {import("../net/protocol.js").View} View
 * @typedef {object} Arc
 * @property {"fixed" | "flexible" | "missile"} kind
 * @property {number} from radians clockwise from the nose
 * @property {number} to
 * @property {number[]} bands_m the near edge, then the far edge of each range band
 */

const RADIANS_PER_DEGREE = TAU / 360;
const LEAST_CAPTIONED_PX = 70;

/** @param {View} view @param {string} id @returns {Arc[]} */
export function arcsOf(view, id) {
  const { gunnery, cards } = view;
  if (!gunnery) return [];
  /** @param {string} calibre */
  const bands = (calibre) =>
    Array.from({ length: gunnery.increments + 1 }, (_, band) => band * gunnery.increment_m[calibre]);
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
 * @param {import("./picture.js").Picture} picture
 * @param {import("./scene.js").Piece} piece
 * @param {boolean} ghost at the end of a preview: the fixed guns alone
 */
export function drawArcs({ pen, camera, scene }, piece, ghost = false) {
  const at = camera.toPixel(piece);
  const arcs = arcsOf(scene.view, piece.id).filter(({ kind }) => !ghost || kind === "fixed");
  const turrets = arcs.filter(({ kind }) => kind === "flexible").length;
  const colour = ghost ? CHALK : livery(scene.view, piece.team).colour;
  /** @type {import("./plan.js").Note[]} */
  const notes = [];
  for (const { kind, from, to, bands_m } of arcs) {
    const [near, ...bands] = bands_m.map((metres) => metres * camera.scale);
    const far = bands[bands.length - 1];
    /** @param {number} outer */
    const sector = (outer) => {
      const [start, end] = [from, to].map((angle) => piece.heading + angle - TAU / 4);
      pen.beginPath();
      pen.arc(at.x, at.y, outer, start, end);
      if (to - from < TAU - RADIANS_PER_DEGREE) pen.arc(at.x, at.y, near, end, start, true);
      pen.closePath();
    };
    // The bands lie over each other, so the ink is deepest where the aim is best.
    const depth = { fixed: ghost ? 0.022 : 0.045, flexible: 0.022 / Math.sqrt(turrets), missile: 0.015 }[
      kind
    ];
    for (const outer of bands) {
      sector(outer);
      fill(pen, faded(colour, depth));
    }
    stroke(pen, faded(colour, kind === "fixed" && !ghost ? 0.45 : 0.25), 1, kind === "missile" ? [3, 5] : []);
    if (ghost || far < LEAST_CAPTIONED_PX || (kind === "flexible" && turrets > 1)) continue;
    const text = `${kind === "missile" ? "missile" : "guns"} ${distanceText(bands_m[bands.length])}`;
    const corner = toward(at, piece.heading + to, far);
    notes.push({ id: text, ...corner, radius: 0, words: [[text, colour]], minor: true });
  }
  return notes;
}
