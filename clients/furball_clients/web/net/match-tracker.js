/** @import { NodeConnection } from "./connection.js" */
/** @import * as wire from "./protocol.js" */
import { Emitter } from "./emitter.js";
import { Gone } from "./errors.js";
import { applyPatch } from "./patch.js";

const KEPT_CHAT_LINES = 200;

/**
 * @typedef {object} Turn
 * @property {wire.View} view
 * @property {wire.View | undefined} previous the view before `events`; none if turns were missed
 * @property {wire.Event[]} events
 *
 * @typedef {object} TrackerEvents
 * @property {Turn} turn a new turn is open, or the last one is over
 * @property {wire.Roster} roster
 * @property {wire.Said} chat
 * @property {wire.View} radio a command has changed the view, and the turn is still open
 * @property {wire.Plans} plans
 * @property {wire.Offered} offer
 * @property {wire.Ended} result
 * @property {string} gone
 * @property {void} change after any of those, and when the clock or the pending order changes
 */

/**
 * What a seat or a watcher knows of its match, kept up to date from the server's replies. Read its fields
 * first, then listen for changes.
 * @extends {Emitter<TrackerEvents>}
 */
export class MatchTracker extends Emitter {
  /** @type {string | undefined} none for a watcher */
  seat;
  /** @type {wire.View | undefined} none before the start; each turn, and each command, makes a new object */
  view;
  /** @type {wire.View | undefined} */
  previous;
  /** @type {wire.Event[]} the last turn's events */
  events = [];
  /** @type {Record<string, wire.Plan>} how its AI teammates mean to fly the open turn, by seat */
  plans = {};
  /** @type {wire.Roster | undefined} */
  roster;
  /** @type {wire.Said[]} */
  chat = [];
  /** @type {wire.Offered | undefined} another seat's offer of a rematch */
  offer;
  /** @type {wire.Ended | undefined} */
  result;
  /** @type {string | undefined} the hash of the match's secret seed */
  commitment;
  /** @type {string | undefined} why it is no longer followed: see `Gone` */
  gone;
  /** Whether the view shows everything, late. An all-seeing watcher's does not until the delay has passed. */
  seesAll = false;
  /** @type {wire.Event[]} sent ahead of their snapshot, delta or `recalled` */
  #earlyEvents = [];
  /** @type {{at: number, deadlineMs?: number, bankMs?: number}} */
  #clock = { at: 0 };
  #rosterAt = 0;
  /** @type {wire.Event[]} those of the latest `recalled` */
  #recalled = [];

  /**
   * @param {NodeConnection} connection
   * @param {string} match
   */
  constructor(connection, match) {
    super();
    /** @protected */
    this.connection = connection;
    this.match = match;
  }

  /** The time until the turn's deadline. Undefined with no clock, or while the clock is stopped. */
  get timeLeftMs() {
    return remainingMs(this.#clock.deadlineMs, this.#clock.at);
  }

  /** What is left of the time bank, which starts to run at the deadline. */
  get bankMs() {
    const { at, deadlineMs, bankMs } = this.#clock;
    return deadlineMs === undefined ? bankMs : remainingMs(bankMs, at + deadlineMs);
  }

  /** The time until a quick match starts by itself. */
  get startsInMs() {
    return remainingMs(this.roster?.starts_in_ms, this.#rosterAt);
  }

  /**
   * Waits until `find` returns a truthy value. Throws `Gone` if the match stops being followed first.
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
   * Sends a line of chat.
   * @param {string} text
   * @param {"all" | "team"} to
   */
  async say(text, to = "all") {
    const key = Math.random().toString(36); // lets the server tell a resend from the same words said twice
    await this.connection.ask({ type: "chat", match: this.match, seat: this.seat, to, text, key });
  }

  /**
   * Fetches the events of a turn that has been flown, as far as this seat or watcher may see them.
   * @param {number} turn 0 is the start
   * @returns {Promise<wire.Event[]>}
   */
  recall(turn) {
    const { match, seat } = this;
    return this.connection.ask({ type: "recall", match, seat, turn }, () => this.#recalled);
  }

  /** Stops following the match, without telling the server. A seat can still be resumed. */
  close(reason = "closed") {
    if (this.gone) return;
    this.gone = reason;
    this.connection.seats.remove(this);
    this.emitWithChange("gone", reason);
  }

  /**
   * Starts following the match. It registers before it asks, because events and a roster arrive ahead of the
   * answer.
   */
  async open() {
    await this.connection.opened();
    this.connection.seats.add(this);
    try {
      await this.requestSnapshot(false);
    } catch (error) {
      this.close();
      throw error;
    }
    return this;
  }

  /**
   * Asks the server for the whole current view. Subclasses send the request.
   * @param {boolean} inHandshake whether a new socket is restoring what the last one followed
   */
  async requestSnapshot(inHandshake) {
    if (inHandshake) this.#earlyEvents = [];
  }

  /**
   * Applies a reply that is meant for this seat or watcher.
   * @param {wire.Reply} reply
   */
  receive(reply) {
    switch (reply.type) {
      case "events":
        this.#earlyEvents.push(...reply.events);
        return;
      case "recalled":
        this.#recalled = [...this.#earlyEvents.splice(0), ...reply.events];
        return;
      case "snapshot":
        this.seesAll = reply.all_seeing === true;
        this.commitment = reply.commitment;
        return this.#setView(reply.view, reply);
      case "delta":
        return this.view && this.#setView(applyPatch(this.view, reply.patch), reply);
      case "radio":
        this.view &&= applyPatch(this.view, reply.patch);
        return this.view && this.emitWithChange("radio", this.view);
      case "plans":
        this.plans = reply.plans;
        return this.emitWithChange("plans", reply);
      case "clock":
        this.#setClock(reply);
        return this.emit("change", undefined);
      case "roster":
        this.roster = reply;
        this.#rosterAt = Date.now();
        return this.emitWithChange("roster", reply);
      case "said":
        return this.#addChat(reply);
      case "offered":
        this.offer = reply;
        return this.emitWithChange("offer", reply);
      case "result":
        if (this.result) return;
        this.result = reply;
        return this.emitWithChange("result", reply);
      case "left":
        return reply.reason && this.close(reply.reason);
    }
  }

  /**
   * Emits an event, and then `change`.
   * @protected
   * @template {keyof TrackerEvents} Name
   * @param {Name} name
   * @param {TrackerEvents[Name]} value
   */
  emitWithChange(name, value) {
    this.emit(name, value);
    this.emit("change", undefined);
  }

  /**
   * Stores a new view. It emits `turn`, unless a snapshot only repeats the current turn. Then it emits
   * `radio` if the seat missed a command while it was disconnected.
   * @param {wire.View} view
   * @param {wire.Snapshot | wire.Delta} reply
   */
  #setView(view, reply) {
    const before = this.view;
    const events = [...this.#earlyEvents.splice(0), ...reply.events];
    this.view = view;
    this.events = events;
    this.plans = {};
    this.#setClock(reply);
    if (reply.type === "snapshot" && before?.turn === view.turn && before.reason === view.reason) {
      if (reply.seat && commandsIn(before) !== commandsIn(view)) this.emit("radio", view);
      this.emit("change", undefined);
      return;
    }
    this.previous = reply.type === "delta" || before?.turn === view.turn - 1 ? before : undefined;
    this.#clearOrderedFlags(reply);
    this.emitWithChange("turn", { view, previous: this.previous, events });
  }

  /**
   * Marks every seat as not having ordered, since no new roster comes with a new turn.
   * @param {wire.Snapshot | wire.Delta} reply
   */
  #clearOrderedFlags(reply) {
    if (reply.type !== "delta" || !this.roster) return;
    const ordered = Object.entries(this.roster.seats).filter(([, seat]) => seat.ordered);
    const seats = Object.fromEntries(ordered.map(([id]) => [id, { ordered: false }]));
    this.roster = applyPatch(this.roster, { seats });
  }

  /** @param {wire.Snapshot | wire.Delta | wire.Clock} reply */
  #setClock(reply) {
    this.#clock = { at: Date.now(), deadlineMs: reply.deadline_ms, bankMs: reply.bank_ms };
  }

  /**
   * Stores a line of chat, unless it is a repeat after a reconnect.
   * @param {wire.Said} line
   */
  #addChat(line) {
    if (this.chat.some((known) => known.number === line.number)) return;
    this.chat = [...this.chat, line].slice(-KEPT_CHAT_LINES);
    this.emitWithChange("chat", line);
  }
}

/**
 * Returns a view's commands as text that can be compared.
 * @param {wire.View} view
 */
function commandsIn(view) {
  const commands = Object.values(view.aircraft).map(({ command }) => command);
  return JSON.stringify(commands, ["kind", "leader", "target", "turn"]);
}

/**
 * Returns what is left of a span that starts at `from`.
 * @param {number | undefined} spanMs
 * @param {number} from
 */
function remainingMs(spanMs, from) {
  return spanMs === undefined ? undefined : Math.max(0, spanMs - Math.max(0, Date.now() - from));
}
