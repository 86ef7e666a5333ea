/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{id: string, x: number, y: number, radius: number, width: number, height: number}} LabelRequest
 * @typedef {Box & {slot: number}} PlacedLabel
 */

const GAP_PX = 2;
const RING_PX = 15;
const RINGS = 7;
const SIDES = [
  [1, 0],
  [-1, 0],
  [0.75, -0.75],
  [0.75, 0.75],
  [-0.75, -0.75],
  [-0.75, 0.75],
  [0, 1],
  [0, -1],
];

/**
 * Finds each label a box near its anchor that covers nothing else. Earlier labels choose first, and one with
 * no room is left out.
 * @param {LabelRequest[]} wanted
 * @param {Box[]} obstacles
 * @param {{width: number, height: number}} bounds
 * @param {Map<string, PlacedLabel>} [before] the last frame's boxes, kept if possible to avoid flicker
 */
export function placeLabels(wanted, obstacles, bounds, before) {
  const taken = [...obstacles];
  /** @type {Map<string, PlacedLabel>} */
  const placed = new Map();
  const slots = Array.from({ length: RINGS * SIDES.length }, (_, slot) => slot);
  for (const label of wanted) {
    const last = before?.get(label.id)?.slot ?? 0;
    // A label keeps its last slot, unless there is now room on a closer ring.
    const closer = slots.slice(0, last - (last % SIDES.length));
    for (const slot of [...closer, last, ...slots]) {
      const box = boxAt(label, slot);
      if (!inside(box, bounds) || taken.some((other) => overlap(box, other))) continue;
      taken.push(box);
      placed.set(label.id, box);
      break;
    }
  }
  return placed;
}

/**
 * Returns a label's box in one of the numbered slots, which run round the anchor in widening rings.
 * @param {LabelRequest} label @param {number} slot @returns {PlacedLabel}
 */
function boxAt({ x, y, radius, width, height }, slot) {
  const [right, down] = SIDES[slot % SIDES.length];
  const reach = radius + 2 * GAP_PX + Math.floor(slot / SIDES.length) * RING_PX;
  return {
    x: x + right * reach + ((Math.sign(right) - 1) * width) / 2,
    y: y + down * reach + ((Math.sign(down) - 1) * height) / 2,
    ...{ width, height, slot },
  };
}

/** @param {Box} box @param {{width: number, height: number}} bounds */
function inside({ x, y, width, height }, bounds) {
  return x >= 0 && y >= 0 && x + width <= bounds.width && y + height <= bounds.height;
}

/** @param {Box} one @param {Box} other */
function overlap(one, other) {
  return (
    one.x < other.x + other.width + GAP_PX &&
    other.x < one.x + one.width + GAP_PX &&
    one.y < other.y + other.height + GAP_PX &&
    other.y < one.y + one.height + GAP_PX
  );
}
