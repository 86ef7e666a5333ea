// One frame of the plot, layer by layer.
import { drawArcs } from "./arcs.js";
import { drawChart, drawScale, drawZone } from "./chart.js";
import { drawCounters } from "./counters.js";
import { drawEffects, drawParachute } from "./effects.js";
import { clamp } from "./geometry.js";
import { drawPlan } from "./plan.js";
import { drawTags } from "./tags.js";
import { drawTrails } from "./trails.js";

/**
 * @typedef {object} Picture everything that a layer may draw from
 * @property {CanvasRenderingContext2D} pen
 * @property {import("./camera.js").Camera} camera
 * @property {import("./scene.js").Scene} scene
 * @property {Map<string, import("./geometry.js").Pose[]>} trails
 * @property {ReturnType<import("./history.js").History["parachutes"]>} parachutes
 * @property {number} radius a fighter's, in pixels
 * @property {import("./timeline.js").Timeline} [timeline]
 * @property {import("../net/protocol.js").Preview} [preview]
 * @property {string} [selected]
 * @property {string} [target]
 * @property {string} [holder] the team that won the zone's last point, if that was last turn
 */

/** Counters are far larger than life, but shrink a little with the chart. @param {import("./camera.js").Camera} camera */
export const counterRadius = ({ scale }) => clamp(31 * scale ** 0.4, 12, 26);

/**
 * @param {Picture} picture
 * @param {import("./labels.js").Box[]} covered what lies over the canvas
 * @param {Map<string, import("./labels.js").Placed>} labels the last frame's
 * @returns this frame's labels
 */
export function drawPicture(picture, covered, labels) {
  const { pen, camera, scene } = picture;
  drawChart(picture);
  const captions = [...drawZone(picture), drawScale(picture)];
  const selected = scene.pieces.find(({ id, lost }) => id === picture.selected && !lost);
  const ranges = selected ? drawArcs(picture, selected) : [];
  drawTrails(picture);
  for (const parachute of picture.parachutes) {
    pen.globalAlpha = 1 - parachute.age;
    drawParachute(picture, camera.toPixel(parachute), parachute.seed, 1);
  }
  pen.globalAlpha = 1;
  const notes = [...drawPlan(picture), ...ranges];
  drawCounters(picture);
  drawEffects(picture);
  return drawTags(picture, [...covered, ...captions], notes, labels);
}
