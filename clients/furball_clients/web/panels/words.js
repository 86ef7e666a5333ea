/** Small turns of phrase. */

/**
 * @param {number | undefined} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number ?? 0} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number | undefined} distance */
export function metres(distance) {
  return `${distance}\u00a0m`;
}

/** @param {number} number */
export function signed(number) {
  return `${number < 0 ? "−" : "+"}${Math.abs(number)}`;
}

/**
 * A word of the protocol, such as "bailed-out", as it is spoken.
 * @param {string} word
 */
export function spoken(word) {
  return word.replaceAll("-", " ");
}

const CAUSES = new Map([
  ["engine-dead", "engine dead"],
  ["left-arena", "left the arena"],
]);

/** @param {string} cause why a unit was lost */
export function causeOfLoss(cause) {
  return CAUSES.get(cause) ?? spoken(cause);
}
