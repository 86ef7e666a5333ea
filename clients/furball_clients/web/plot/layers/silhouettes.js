/** Draws each kind of aircraft from above. */
/** @import { Pixel } from "../geometry.js" */

/**
 * Each outline is the right half, nose up, in a square from -100 to 100.
 * @type {Record<string, {size: number, half: string}>}
 */
const OUTLINES = {
  fighter: {
    size: 1,
    half: "M0-84Q11-76 12-56L13-40L88-27Q102-18 92-4L13 12L7 58L36 66Q42 76 34 80L4 81L0 90Z",
  },
  biplane: {
    size: 0.92,
    half: `M0-76H24V-71H13V-56H86Q96-40 86-24H13V-15H74Q84-2 74 11H11L6 56L30 60Q38 72 30 80H4L0 88Z`,
  },
  twin: {
    size: 1.12,
    half: `M0-74Q10-66 11-34L24-32V-52Q33-74 42-52V-29L92-20Q102-10 92-1L40 8L33 22L26 10L10 12L6 60H32V52H39V82H32
      V77H0Z`,
  },
  bomber: {
    size: 1.42,
    half: `M0-72Q9-66 9-32L19-30V-45Q24-54 29-45V-28L42-26V-40Q47-49 52-40V-24L94-16Q103-9 94-3L9 8L6 52L36 61Q41 70 34 72
      L4 73L0 82Z`,
  },
  jet: {
    size: 1.05,
    half: "M0-96Q10-88 13-38L80 26L82 46L13 10L10 58L38 82V94L7 83L6 90H0Z",
  },
  helicopter: {
    size: 1.05,
    half: "M0-78Q15-66 16-26H32V-36H41V4H32V-8H16Q14 18 6 30L4 62H20V72H4L3 98H0Z",
  },
  grav: {
    size: 1.05,
    half: "M0-98L18-42L52 2L62-34L78 58L44 42L28 72L12 58H0Z",
  },
  missile: {
    size: 0.55,
    half: "M0-100Q14-80 14-55V45L42 80V98L14 84H0Z",
  },
};

const OUTLINE_RADIUS = 100;

/** @type {Map<string, Path2D>} */
const paths = new Map();

/**
 * Returns a shape's outline. An unknown shape, from a newer server, is drawn as a fighter.
 * @param {string} shape
 */
const outlineOf = (shape) => (Object.hasOwn(OUTLINES, shape) ? OUTLINES[shape] : OUTLINES.fighter);

/**
 * Returns a shape's size relative to a fighter's.
 * @param {string} shape
 */
export const relativeSize = (shape) => outlineOf(shape).size;

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {string} shape
 * @param {Pixel} at
 * @param {{heading: number, radius: number, colour: string, edge?: string}} style
 */
export function drawSilhouette(ctx, shape, { x, y }, { heading, radius, colour, edge }) {
  const path = paths.get(shape) ?? mirrored(outlineOf(shape).half);
  paths.set(shape, path);
  const scale = radius / OUTLINE_RADIUS;
  ctx.save();
  ctx.translate(x, y);
  ctx.rotate(heading);
  ctx.scale(scale, scale);
  if (edge) {
    ctx.strokeStyle = edge;
    ctx.lineWidth = 3 / scale;
    ctx.stroke(path);
  }
  ctx.fillStyle = colour;
  ctx.fill(path);
  ctx.restore();
}

/** @param {string} half */
function mirrored(half) {
  const path = new Path2D(half);
  path.addPath(new Path2D(half), { a: -1 });
  return path;
}
