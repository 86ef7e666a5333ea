/** @import { Reply } from "./protocol.js" */
import { Refusal } from "./errors.js";

/** These arrive once for a connection, however many seats it has in the match. */
const MATCH_WIDE_REPLIES = new Set(["roster", "said", "offered"]);

/**
 * @typedef {object} Tracker what the registry needs of a seat or a watcher
 * @property {string} match
 * @property {string | undefined} seat
 * @property {(reply: Reply) => void} receive
 * @property {(inHandshake: boolean) => Promise<void>} requestSnapshot
 * @property {(reason?: string) => void} close
 */

/** The seats and watchers on one connection. It passes each reply to those that it is meant for. */
export class SeatRegistry {
  /** @type {Map<string, Set<Tracker>>} by match */
  #trackers = new Map();

  /** @param {string} match */
  inMatch(match) {
    return [...(this.#trackers.get(match) ?? [])];
  }

  /** @param {Tracker} tracker */
  add(tracker) {
    this.#trackers.set(tracker.match, (this.#trackers.get(tracker.match) ?? new Set()).add(tracker));
  }

  /** @param {Tracker} tracker */
  remove(tracker) {
    const trackers = this.#trackers.get(tracker.match);
    trackers?.delete(tracker);
    if (!trackers?.size) this.#trackers.delete(tracker.match);
  }

  /** @param {Reply} reply */
  receive(reply) {
    if (!("match" in reply) || !reply.match) return;
    const seat = "seat" in reply ? reply.seat : undefined;
    for (const tracker of this.inMatch(reply.match)) {
      if (tracker.seat === seat || MATCH_WIDE_REPLIES.has(reply.type)) tracker.receive(reply);
    }
  }

  /** Resumes every seat and watcher on a new socket. */
  restore() {
    return Promise.all(this.#all().map(restoreOne));
  }

  closeAll() {
    for (const tracker of this.#all()) tracker.close();
  }

  #all() {
    return [...this.#trackers.values()].flatMap((trackers) => [...trackers]);
  }
}

/**
 * Resumes one seat or watcher, and closes it if the server refuses.
 * @param {Tracker} tracker
 */
async function restoreOne(tracker) {
  try {
    await tracker.requestSnapshot(true);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === "internal") throw error;
    tracker.close(error.code);
  }
}
