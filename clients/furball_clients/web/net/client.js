/** @import { Setup, Status, Timing } from "./link.js" */
/** @import * as wire from "./protocol.js" */
/** @import { Ticket } from "./seat.js" */
import { nodeOf, onNode, replayUrl, socketUrl } from "./address.js";
import { Emitter } from "./emitter.js";
import { Seat } from "./seat.js";
import { Station } from "./station.js";
import { Watcher } from "./watcher.js";

const TOKEN_BYTES = 16;
const LADDER_NODE = "1";
/** @type {Timing} */
const TIMING = { firstRetryMs: 250, longestRetryMs: 10_000, giveUpMs: Infinity, silenceMs: 20_000 };

/**
 * A request's own fields, as the protocol spells them.
 * @template Request
 * @typedef {Omit<Request, "type" | "id" | "match">} Fields
 */

/**
 * @typedef {Omit<Fields<wire.Hello>, "batch"> & Partial<Timing> & {WebSocket?: Setup["WebSocket"]}} Options
 * @typedef {{match: string, token: string}} Creator what `create` gave
 */

/**
 * Connect to a server. It throws if this first try fails; later drops are mended unasked.
 * @param {string | URL} address `host`, `host:port`, or an http(s) or ws(s) URL
 * @param {Options} options
 */
export async function connect(address, options = {}) {
  const { WebSocket = globalThis.WebSocket, name, token, events, ordered, ...timing } = options;
  if (!WebSocket) throw new TypeError("there is no global WebSocket: pass one as the option `WebSocket`");
  /** @type {wire.Hello} */
  const hello = { type: "hello", name, token, events, ordered, batch: true };
  const client = new Client(socketUrl(address), { WebSocket, hello, timing: { ...TIMING, ...timing } });
  await client.opened();
  return client;
}

/**
 * A server, with all of its nodes. Requests made while it is out of reach wait for it.
 * @extends {Emitter<{status: Status}>}
 */
export class Client extends Emitter {
  /** @type {Status} "reconnecting" while any node is out of reach */
  status = "connecting";
  /** @type {Map<string, Station>} nodes other than the first, by name */
  #others = new Map();
  #home;
  #url;
  #setup;

  /**
   * @param {URL} url
   * @param {Setup} setup
   */
  constructor(url, setup) {
    super();
    this.#url = url;
    this.#setup = setup;
    this.#home = new Station(url, setup, () => this.#changed());
  }

  get welcome() {
    return /** @type {wire.Welcome} */ (this.#home.link.welcome);
  }

  /** Why it is closed. */
  get error() {
    return this.#home.link.error;
  }

  /** Waits until the server is in reach. */
  opened() {
    return this.#home.opened();
  }

  /**
   * @param {Fields<wire.ListMatches>} fields
   * @returns {Promise<wire.Matches>}
   */
  list(fields = {}) {
    return this.#home.ask({ ...fields, type: "list" });
  }

  /**
   * @param {Fields<wire.Create>} fields
   * @returns {Promise<wire.Created>}
   */
  async create(fields = {}) {
    return this.#home.ask({ ...fields, type: "create", token: fields.token ?? (await newToken()) });
  }

  /** @param {Fields<wire.Quick>} fields */
  async quick(fields = {}) {
    return Seat.take(this.#home, { ...fields, type: "quick", token: fields.token ?? (await newToken()) });
  }

  /**
   * A seat in a rated match, or again the one that this access token's name has.
   * @param {Fields<wire.Queue>} fields
   */
  async queue(fields = {}) {
    const token = fields.token ?? (await newToken());
    return Seat.take(this.#stationOn(LADDER_NODE), { ...fields, type: "queue", token });
  }

  /**
   * One page of the standings.
   * @param {Fields<wire.AskLadder>} fields
   * @returns {Promise<wire.Standings>}
   */
  ladder(fields = {}) {
    return this.#stationOn(LADDER_NODE).ask({ ...fields, type: "ladder" });
  }

  /**
   * @param {string} match
   * @param {Fields<wire.Join>} fields
   */
  async join(match, fields = {}) {
    const token = fields.token ?? (await newToken());
    return Seat.take(this.#stationOf(match), { ...fields, type: "join", match, token });
  }

  /** @param {Ticket} ticket */
  resume(ticket) {
    const station = this.#stationOf(ticket.match);
    return station.enter(new Seat(station, ticket));
  }

  /**
   * How a seat stands, without taking it from the device that flies it.
   * @param {Ticket} ticket
   * @returns {Promise<wire.Peeked>}
   */
  peek({ match, seat, token }) {
    return this.#ask({ type: "peek", match, seat, token });
  }

  /**
   * @param {string} match
   * @param {Fields<wire.Watch>} fields
   */
  watch(match, fields = {}) {
    const station = this.#stationOf(match);
    return station.enter(new Watcher(station, { ...fields, type: "watch", match }));
  }

  /** @param {Creator} creator */
  async start({ match, token }) {
    await this.#ask({ type: "start", match, token });
  }

  /**
   * @param {Creator} creator
   * @param {string} seat
   * @param {string} pilot
   */
  async fill({ match, token }, seat, pilot) {
    await this.#ask({ type: "fill", match, token, seat, pilot });
  }

  /**
   * @param {Creator} creator
   * @param {string} seat
   */
  async kick({ match, token }, seat) {
    await this.#ask({ type: "kick", match, token, seat });
  }

  /** @param {Creator} creator */
  async pause({ match, token }, paused = true) {
    await this.#ask({ type: "pause", match, token, paused });
  }

  /**
   * Where a finished match's replay is downloaded.
   * @param {string} match
   */
  replayUrl(match) {
    return replayUrl(this.#url, match).href;
  }

  /** Skip the wait before the next try, as when a browser comes back online. */
  retryNow() {
    for (const link of this.#links()) link.retryNow();
  }

  /** Seats stay this client's, to be resumed. */
  close() {
    for (const link of this.#links()) link.close();
  }

  #links() {
    return [this.#home, ...this.#others.values()].map((station) => station.link);
  }

  /** @param {Extract<wire.Request, {match: string}>} request */
  #ask(request) {
    return this.#stationOf(request.match).ask(request);
  }

  /** @param {string} match */
  #stationOf(match) {
    return this.#stationOn(nodeOf(match));
  }

  /** @param {string | undefined} node */
  #stationOn(node) {
    if (!node || node === this.welcome.node || this.error) return this.#home;
    let station = this.#others.get(node);
    if (!station || station.link.error) {
      station = new Station(onNode(this.#url, node), this.#setup, () => this.#changed());
      this.#others.set(node, station);
    }
    return station;
  }

  #changed() {
    if (this.error) this.close();
    const away = this.#links().some((link) => link.status === "reconnecting");
    const status = away ? "reconnecting" : this.#home.link.status;
    if (status === this.status) return;
    this.status = status;
    this.emit("status", status);
  }
}

/** A token made here lets a request that got no answer be sent again. */
async function newToken() {
  const source = globalThis.crypto ?? (await import("node:crypto")).webcrypto; // Node 18 has no global one
  const bytes = source.getRandomValues(new Uint8Array(TOKEN_BYTES));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
