/** Numbers and protocol words, formatted for people. */

const CAUSES = new Map([
  ["engine-dead", "engine dead"],
  ["left-arena", "left the arena"],
]);
/** @type {[string, number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
];

/**
 * Formats a count with its noun, such as "1 turn" or "3 turns".
 * @param {number | undefined} number
 * @param {string} noun
 */
export function plural(number, noun) {
  return `${number ?? 0} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Formats a number with its sign, such as "+3".
 * @param {number} number
 */
export function signed(number) {
  return `${number < 0 ? "−" : "+"}${Math.abs(number)}`;
}

/**
 * Turns a protocol word such as "bailed-out" into "bailed out".
 * @param {string} word
 */
export function unhyphenate(word) {
  return word.replaceAll("-", " ");
}

/**
 * Words a unit's `lost` field as a short label.
 * @param {string} cause
 */
export function causeOfLoss(cause) {
  return CAUSES.get(cause) ?? unhyphenate(cause);
}

/**
 * Formats a duration in its largest sensible unit, such as "90 seconds" or "2 hours".
 * @param {number} seconds
 */
export function describeSeconds(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size || seconds === size) ?? ["second", 1];
  return plural(size === 1 ? seconds : Math.floor(seconds / size), unit);
}

/** @param {string} id */
export function capitalise(id) {
  return id.replace(/^./, (first) => first.toUpperCase());
}

/**
 * Adds the capital letter and the full stop that the server's messages lack.
 * @param {string} text
 */
export function asSentence(text) {
  return text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
}

/** @param {number} chance */
export function percent(chance) {
  return `${Math.round(chance * 100)}%`;
}

/**
 * Formats a change in a chance as percentage points, such as "−12".
 * @param {number} change
 */
export function signedPoints(change) {
  const points = Math.round(change * 100);
  return points ? signed(points) : "0";
}

/** @param {number} metres */
export const distanceText = (metres) =>
  metres < 1000 ? `${Math.round(metres)} m` : `${+(metres / 1000).toFixed(1)} km`;

/**
 * Formats a difference in levels, such as "↑8".
 * @param {number} levels
 */
export const riseText = (levels) => `${levels > 0 ? "↑" : "↓"}${Math.abs(levels)}`;
