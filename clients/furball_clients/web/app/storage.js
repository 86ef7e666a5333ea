/**
 * What the page keeps in `localStorage`. Each item has its own key, so that tabs do not overwrite one
 * another. The number in a key is the version of the format that brought it in.
 */
/** @import { MatchInfo } from "../net/protocol.js" */

const PROFILE = "furball.1.profile";
const TICKET = "furball.1.berth.";
const GUEST = "furball.2.guest";
const PASSWORDS = "furball.2.passwords";
const NODES = "furball.2.nodes";
const KEPT_PASSWORDS = 100;

/**
 * @typedef {{name?: string, token?: string, scenario?: string, pilot?: string, wingman?: string}} Profile
 *
 * @typedef {object} StoredTicket a seat that is held by its token, and not by this browser's player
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
  return read(PROFILE) ?? {};
}

/** @param {Profile} changes */
export function storeProfile(changes) {
  write(PROFILE, { ...profile(), ...changes });
}

/** @returns {string | undefined} what this server knows the browser by, while it has no access token */
export function guestKey() {
  return read(GUEST)?.key;
}

/** @param {string} key */
export function storeGuestKey(key) {
  write(GUEST, { key });
}

/** Returns the secret that names the browser's player. Another tab may change it at any time. */
export function storedPlayer() {
  return profile().token || guestKey();
}

/** Whether the player's identity really is in `localStorage`, and so will survive a reload. */
export function isPlayerStored() {
  return !((profile().token ? PROFILE : GUEST) in unstored);
}

/**
 * Returns a match's password, which its replay asks even of those who flew in it.
 * @param {string} match
 * @returns {string | undefined}
 */
export function storedPassword(match) {
  return new Map(read(PASSWORDS)).get(match) ?? storedTicket(match)?.password;
}

/**
 * Stores a match's password, and forgets the oldest ones.
 * @param {string} match
 * @param {string} password
 */
export function storePassword(match, password) {
  write(PASSWORDS, [...new Map(read(PASSWORDS)).set(match, password)].slice(-KEPT_PASSWORDS));
}

/** @returns {string[]} the nodes on which this browser has had a seat; each lists only its own matches */
export function storedNodes() {
  return read(NODES) ?? [];
}

/** @param {string} node */
export function storeNode(node) {
  write(NODES, [...new Set([...storedNodes(), node])]);
}

/**
 * @param {string} match
 * @returns {StoredTicket | undefined}
 */
export function storedTicket(match) {
  return read(TICKET + match);
}

/** @returns {StoredTicket[]} newest first */
export function storedTickets() {
  const keys = Object.keys({ ...storage(), ...unstored }).filter((key) => key.startsWith(TICKET));
  return keys.flatMap((key) => read(key) ?? []).sort((one, other) => other.at - one.at);
}

/** @param {StoredTicket} ticket */
export function storeTicket(ticket) {
  write(TICKET + ticket.match, { at: Date.now(), ...storedTicket(ticket.match), ...ticket });
}

/** @param {string} match */
export function forgetTicket(match) {
  delete unstored[TICKET + match];
  delete storage()[TICKET + match];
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
    return JSON.parse(unstored[key] ?? storage()[key]);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {object} value
 */
function write(key, value) {
  delete unstored[key];
  try {
    storage()[key] = JSON.stringify(value);
  } catch {
    unstored[key] = JSON.stringify(value); // the storage is full
  }
}
