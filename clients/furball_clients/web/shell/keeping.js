/** What this browser remembers: who flies it, and its seats. A key for each, so that tabs do not overwrite one another. */
/** @import { MatchInfo } from "../net/protocol.js" */

const PREFIX = "furball.1."; // with the format's version
const BERTH = "berth.";
const KEPT_FINISHED = 20;

/**
 * @typedef {{name?: string, token?: string, scenario?: string, pilot?: string}} Profile
 *
 * @typedef {object} Berth a seat's ticket, and what goes with it
 * @property {string} match
 * @property {string} seat
 * @property {string} token
 * @property {string} [creator] the creator's token
 * @property {string} [password]
 * @property {number} [at] when it was taken
 * @property {MatchInfo} [ending] once the match is over
 */

/** @type {Record<string, string>} what the browser would not store, kept until the page closes */
const unstored = {};

/** @returns {Profile} */
export function profile() {
  return read("profile") ?? {};
}

/** @param {Profile} changes */
export function keepProfile(changes) {
  write("profile", { ...profile(), ...changes });
}

/**
 * @param {string} match
 * @returns {Berth | undefined}
 */
export function berthIn(match) {
  return read(BERTH + match);
}

/** @returns {Berth[]} newest first */
export function berths() {
  const keys = Object.keys({ ...storage(), ...unstored }).filter((key) => key.startsWith(PREFIX + BERTH));
  const kept = keys.flatMap((key) => read(key.slice(PREFIX.length)) ?? []);
  return kept.sort((one, other) => other.at - one.at);
}

/** @param {Berth} berth */
export function keepBerth(berth) {
  write(BERTH + berth.match, { at: Date.now(), ...berthIn(berth.match), ...berth });
  const finished = berths().filter(({ ending }) => ending);
  for (const { match } of finished.slice(KEPT_FINISHED)) forgetBerth(match);
}

/** @param {string} match */
export function forgetBerth(match) {
  delete unstored[PREFIX + BERTH + match];
  delete storage()[PREFIX + BERTH + match];
}

/**
 * Whether a seat will outlast this page.
 * @param {string} match
 */
export function isStored(match) {
  return !(PREFIX + BERTH + match in unstored);
}

/** @returns {Record<string, string>} */
function storage() {
  try {
    return localStorage ?? unstored;
  } catch {
    return unstored; // site data is blocked
  }
}

/** @param {string} key */
function read(key) {
  try {
    return JSON.parse(unstored[PREFIX + key] ?? storage()[PREFIX + key]);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {object} value
 */
function write(key, value) {
  delete unstored[PREFIX + key];
  try {
    storage()[PREFIX + key] = JSON.stringify(value);
  } catch {
    unstored[PREFIX + key] = JSON.stringify(value); // it is full
  }
}
