/** @import * as wire from "./protocol.js" */
/** @import { Station } from "./station.js" */
import { Emitter } from "./emitter.js";
import { Gone } from "./errors.js";
import { applyPatch } from "./patch.js";

const KEPT_CHAT_LINES = 200;

/**
 * @typedef {object} Turn
 * @property {wire.View} view
 * @property {wire.View | undefined} previous what `events` start from; none after a gap
 * @property {wire.Event[]} events
 *
 * @typedef {object} FeedEvents
 * @property {Turn} turn a new turn is open, or the last one is over
 * @property {wire.Roster} roster
 * @property {wire.Said} chat
 * @property {wire.Offered} offer
 * @property {wire.Ended} result
 * @property {string} gone
 * @property {void} change after any of those, and when the clock or the pending order changes
 */

/**
 * A match as one seat or a watcher follows it. Read its fields first, then listen for changes.
 * @extends {Emitter<FeedEvents>}
 */
export class Feed extends Emitter {
  /** @type {string | undefined} none for a watcher */
  seat;
  /** @type {wire.View | undefined} none before the start; each turn's is a new object */
  view;
  /** @type {wire.View | undefined} */
  previous;
  /** @type {wire.Event[]} the last turn's */
  events = [];
  /** @type {wire.Roster | undefined} */
  roster;
  /** @type {wire.Said[]} */
  chat = [];
  /** @type {wire.Offered | undefined} of a rematch */
  offer;
  /** @type {wire.Ended | undefined} */
  result;
  /** @type {string | undefined} the dice's */
  commitment;
  /** @type {string | undefined} why it is no longer followed: see `Gone` */
  gone;
  /** @type {wire.Event[]} sent ahead of their snapshot or delta */
  #early = [];
  /** @type {{at: number, deadlineMs?: number, bankMs?: number}} */
  #clock = { at: 0 };
  #rosterAt = 0;

  /**
   * @param {Station} station
   * @param {string} match
   */
  constructor(station, match) {
    super();
    /** @protected */
    this.station = station;
    this.match = match;
  }

  /** Until the deadline. None while there is no clock, or it stands still. */
  get timeLeftMs() {
    return leftOf(this.#clock.deadlineMs, this.#clock.at);
  }

  /** What is left of the time bank, which starts to run at the deadline. */
  get bankMs() {
    const { at, deadlineMs, bankMs } = this.#clock;
    return deadlineMs === undefined ? bankMs : leftOf(bankMs, at + deadlineMs);
  }

  /** Until a quick match starts by itself. */
  get startsInMs() {
    return leftOf(this.roster?.starts_in_ms, this.#rosterAt);
  }

  /**
   * Waits until `find` gives something, and throws `Gone` if that can no longer be.
   * @template Value
   * @param {() => Value} find
   * @returns {Promise<Exclude<NonNullable<Value>, false>>}
   */
  async until(find) {
    for (;;) {
      const found = find();
      if (found) return /** @type {Exclude<NonNullable<Value>, false>} */ (found);
      if (this.gone) throw new Gone(this.gone);
      await new Promise((resolve) => {
        const stop = this.on("change", () => resolve(stop()));
      });
    }
  }

  /**
   * @param {string} text
   * @param {"all" | "team"} to
   */
  async say(text, to = "all") {
    const key = Math.random().toString(36); // tells a repeat from the same words said twice
    await this.station.ask({ type: "chat", match: this.match, seat: this.seat, to, text, key });
  }

  /** Stop following the match, without telling the server. A seat can still be resumed. */
  close(reason = "closed") {
    if (this.gone) return;
    this.gone = reason;
    this.station.remove(this);
    this.announce("gone", reason);
  }

  /**
   * For the station: ask for a snapshot.
   * @param {boolean} opening a new connection is taking up what the last one followed
   */
  async catchUp(opening) {
    if (opening) this.#early = [];
  }

  /**
   * For the station.
   * @param {wire.Reply} reply
   */
  receive(reply) {
    switch (reply.type) {
      case "events":
        this.#early.push(...reply.events);
        return;
      case "snapshot":
        this.commitment = reply.commitment;
        return this.#show(reply.view, reply);
      case "delta":
        return this.view && this.#show(applyPatch(this.view, reply.patch), reply);
      case "clock":
        this.#setClock(reply);
        return this.emit("change", undefined);
      case "roster":
        this.roster = reply;
        this.#rosterAt = Date.now();
        return this.announce("roster", reply);
      case "said":
        return this.#hear(reply);
      case "offered":
        this.offer = reply;
        return this.announce("offer", reply);
      case "result":
        if (this.result) return;
        this.result = reply;
        return this.announce("result", reply);
      case "left":
        return reply.reason && this.close(reply.reason);
    }
  }

  /**
   * @protected
   * @template {keyof FeedEvents} Name
   * @param {Name} name
   * @param {FeedEvents[Name]} value
   */
  announce(name, value) {
    this.emit(name, value);
    this.emit("change", undefined);
  }

  /**
   * @param {wire.View} view
   * @param {wire.Snapshot | wire.Delta} reply
   */
  #show(view, reply) {
    const before = this.view;
    const events = [...this.#early.splice(0), ...reply.events];
    this.view = view;
    this.events = events;
    this.#setClock(reply);
    if (reply.type === "snapshot" && before?.turn === view.turn && before.reason === view.reason) {
      this.emit("change", undefined);
      return;
    }
    this.previous = reply.type === "delta" || before?.turn === view.turn - 1 ? before : undefined;
    this.#forgetOrdered(reply);
    this.announce("turn", { view, previous: this.previous, events });
  }

  /**
   * A new turn comes with no roster to say that nobody has ordered yet.
   * @param {wire.Snapshot | wire.Delta} reply
   */
  #forgetOrdered(reply) {
    if (reply.type !== "delta" || !this.roster) return;
    const ordered = Object.entries(this.roster.seats).filter(([, seat]) => seat.ordered);
    const seats = Object.fromEntries(ordered.map(([id]) => [id, { ordered: false }]));
    this.roster = applyPatch(this.roster, { seats });
  }

  /** @param {wire.Snapshot | wire.Delta | wire.Clock} reply */
  #setClock(reply) {
    this.#clock = { at: Date.now(), deadlineMs: reply.deadline_ms, bankMs: reply.bank_ms };
  }

  /** @param {wire.Said} line */
  #hear(line) {
    if (this.chat.some((heard) => heard.number === line.number)) return;
    this.chat = [...this.chat, line].slice(-KEPT_CHAT_LINES);
    this.announce("chat", line);
  }
}

/**
 * @param {number | undefined} spanMs
 * @param {number} from
 */
function leftOf(spanMs, from) {
  return spanMs === undefined ? undefined : Math.max(0, spanMs - Math.max(0, Date.now() - from));
}
