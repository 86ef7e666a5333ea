/**
 * The profile and seats in `localStorage`. Each has its own key, so that tabs do not overwrite one another.
 */
/** @import { MatchInfo } from "../net/protocol.js" */

const PREFIX = "furball.1."; // 1 is the format's version
const SEAT_KEY = "berth."; // the name that format 1 has for a seat
const KEPT_FINISHED = 20;

/**
 * @typedef {{name?: string, token?: string, scenario?: string, pilot?: string}} Profile
 *
 * @typedef {object} StoredSeat a seat's ticket and its match's secrets
 * @property {string} match
 * @property {string} seat
 * @property {string} token
 * @property {string} [creator] the creator's token
 * @property {string} [password]
 * @property {number} [at] when it was taken
 * @property {MatchInfo} [ending] the match's summary, once it is over
 */

/** @type {Record<string, string>} what the browser would not store, kept until the page closes */
const unstored = {};

/** @returns {Profile} */
export function profile() {
  return read("profile") ?? {};
}

/** @param {Profile} changes */
export function storeProfile(changes) {
  write("profile", { ...profile(), ...changes });
}

/**
 * Returns this browser's seat in a match, if it has one.
 * @param {string} match
 * @returns {StoredSeat | undefined}
 */
export function storedSeat(match) {
  return read(SEAT_KEY + match);
}

/** @returns {StoredSeat[]} newest first */
export function storedSeats() {
  const keys = Object.keys({ ...storage(), ...unstored }).filter((key) => key.startsWith(PREFIX + SEAT_KEY));
  const kept = keys.flatMap((key) => read(key.slice(PREFIX.length)) ?? []);
  return kept.sort((one, other) => other.at - one.at);
}

/**
 * Stores or updates a seat, and forgets the oldest finished ones.
 * @param {StoredSeat} stored
 */
export function storeSeat(stored) {
  write(SEAT_KEY + stored.match, { at: Date.now(), ...storedSeat(stored.match), ...stored });
  const finished = storedSeats().filter(({ ending }) => ending);
  for (const { match } of finished.slice(KEPT_FINISHED)) forgetSeat(match);
}

/** @param {string} match */
export function forgetSeat(match) {
  delete unstored[PREFIX + SEAT_KEY + match];
  delete storage()[PREFIX + SEAT_KEY + match];
}

/**
 * Whether a seat really is in `localStorage`, and so will survive a reload.
 * @param {string} match
 */
export function isStored(match) {
  return !(PREFIX + SEAT_KEY + match in unstored);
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
    unstored[PREFIX + key] = JSON.stringify(value); // the storage is full
  }
}
