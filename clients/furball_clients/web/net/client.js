/** @import { ConnectionOptions, Status, Timing } from "./connection.js" */
/** @import { Ticket } from "./seat.js" */
/** @import * as wire from "./protocol.js" */
import { nodeOf, onNode, replayUrl, socketUrl } from "./address.js";
import { NodeConnection } from "./connection.js";
import { Emitter } from "./emitter.js";
import { isRefusal } from "./errors.js";
import { Seat } from "./seat.js";
import { Watcher } from "./watcher.js";

const TOKEN_BYTES = 16;
const LADDER_NODE = "1";
/** @type {Timing} */
const TIMING = {
  firstRetryMs: 250,
  longestRetryMs: 10_000,
  giveUpMs: Infinity,
  longestWaitMs: Infinity,
  silenceMs: 20_000,
};

/**
 * A request's own fields, as the protocol spells them.
 * @template Request
 * @typedef {Omit<Request, "type" | "id" | "match">} Fields
 */

/**
 * @typedef {Omit<Fields<wire.Hello>, "batch"> & Partial<Timing> & {WebSocket?: ConnectionOptions["WebSocket"]}} ConnectOptions
 * @typedef {{match: string, token?: string}} Creator the answer to `create`; the host needs only `match`
 */

/**
 * Connects to a server. It throws if this first try fails; after a later drop the client reconnects by
 * itself.
 * @param {string | URL} address `host`, `host:port`, or an http(s) or ws(s) URL
 * @param {ConnectOptions} options
 */
export async function connect(address, options = {}) {
  const {
    WebSocket = globalThis.WebSocket,
    name,
    token,
    key,
    events,
    ordered,
    held_fire,
    plans,
    ...timing
  } = options;
  if (!WebSocket) throw new TypeError("there is no global WebSocket: pass one as the option `WebSocket`");
  /** @type {wire.Hello} */
  const hello = {
    type: "hello",
    name,
    token,
    key: key ?? (await newToken()),
    events,
    ordered,
    held_fire,
    plans,
    batch: true,
  };
  const client = new Client(socketUrl(address), { WebSocket, hello, timing: { ...TIMING, ...timing } });
  await client.opened();
  return client;
}

/**
 * A client of one server and all of its nodes. Requests made while it is reconnecting wait.
 * @extends {Emitter<{status: Status}>}
 */
export class Client extends Emitter {
  /** @type {Status} "reconnecting" while any node is out of reach */
  status = "connecting";
  /** @type {Map<string, NodeConnection>} nodes other than the first, by name */
  #others = new Map();
  #home;
  #url;
  #options;

  /**
   * @param {URL} url
   * @param {ConnectionOptions} options
   */
  constructor(url, options) {
    super();
    this.#url = url;
    this.#options = options;
    this.#home = new NodeConnection(url, options, () => this.#updateStatus());
  }

  /** The server's limits, scenarios and pilots. */
  get welcome() {
    return /** @type {wire.Welcome} */ (this.#home.welcome);
  }

  /** What the server knows this guest by. Pass it to a later `connect` to that server, and to no other. */
  get key() {
    return /** @type {string} */ (this.#options.hello.key);
  }

  /** Why the client is closed. */
  get error() {
    return this.#home.error;
  }

  /** Waits until the client is connected. */
  opened() {
    return this.#home.opened();
  }

  /**
   * Fetches a page of one node's open or finished matches: the public ones, or with `mine` the player's.
   * @param {Fields<wire.ListMatches>} fields
   * @param {string} [node] by default, the one that `connect` reached
   * @returns {Promise<wire.Matches>}
   */
  list(fields = {}, node = undefined) {
    return this.#connectionTo(node).ask({ ...fields, type: "list" });
  }

  /**
   * Creates a match. The answer serves as the `creator` of later requests.
   * @param {Fields<wire.Create>} fields
   * @returns {Promise<wire.Created>}
   */
  async create(fields = {}) {
    return this.#home.ask({ ...fields, type: "create", token: fields.token ?? (await newToken()) });
  }

  /**
   * Takes a seat in a match with whoever else asks in the next few seconds.
   * @param {Fields<wire.Quick>} fields
   */
  async quick(fields = {}) {
    return Seat.take(this.#home, { ...fields, type: "quick", token: fields.token ?? (await newToken()) });
  }

  /**
   * Takes a seat in a rated match. If this access token's name already has one, it gets that seat again.
   * @param {Fields<wire.Queue>} fields
   */
  async queue(fields = {}) {
    const token = fields.token ?? (await newToken());
    return Seat.take(this.#connectionTo(LADDER_NODE), { ...fields, type: "queue", token });
  }

  /**
   * Fetches a page of the standings.
   * @param {Fields<wire.AskLadder>} fields
   * @returns {Promise<wire.Standings>}
   */
  ladder(fields = {}) {
    return this.#connectionTo(LADDER_NODE).ask({ ...fields, type: "ladder" });
  }

  /**
   * Takes a seat in a match.
   * @param {string} match
   * @param {Fields<wire.Join>} fields
   */
  async join(match, fields = {}) {
    const token = fields.token ?? (await newToken());
    return Seat.take(this.#connectionFor(match), { ...fields, type: "join", match, token });
  }

  /**
   * Takes a seat in a new match against AI, which goes on from a finished one's `turn` with new dice.
   * @param {string} match
   * @param {Fields<wire.FlyAgain>} fields
   */
  async flyAgain(match, fields) {
    const token = fields.token ?? (await newToken());
    const created = await this.#ask({ ...fields, type: "fly-again", match, token });
    return this.resume({ match: created.match, seat: fields.seat, token });
  }

  /**
   * Takes back a seat that this or another client held. The seat's own player needs only `match`.
   * @param {Ticket} ticket
   */
  async resume({ match, seat, token }) {
    const found = seat ?? (await this.peek({ match, token })).seat;
    return new Seat(this.#connectionFor(match), { match, seat: found, token }).open();
  }

  /**
   * Fetches a seat's status, without taking the seat from the device that flies it.
   * @param {Ticket} ticket
   * @returns {Promise<wire.Peeked>}
   */
  peek({ match, seat, token }) {
    return this.#ask({ type: "peek", match, seat, token });
  }

  /**
   * Gives up for good a seat of this player's, or with no `seat` the host's powers and the seats flown here.
   * @param {string} match
   * @param {string} [seat]
   */
  async leave(match, seat) {
    const connection = this.#connectionFor(match);
    try {
      await connection.ask({ type: "leave", match, seat });
    } catch (error) {
      if (!isRefusal(error, "wrong-seat", "unknown-match", "match-over")) throw error;
    }
    for (const tracker of connection.seats.inMatch(match)) {
      if (!seat || tracker.seat === seat) tracker.close("left");
    }
  }

  /**
   * Follows a match as a spectator.
   * @param {string} match
   * @param {Fields<wire.Watch>} fields
   */
  watch(match, fields = {}) {
    return new Watcher(this.#connectionFor(match), { ...fields, type: "watch", match }).open();
  }

  /**
   * Gives the empty seats to AI pilots and starts the match.
   * @param {Creator} creator
   */
  async start({ match, token }) {
    await this.#ask({ type: "start", match, token });
  }

  /**
   * Chooses the AI pilot that flies a seat when nobody else does.
   * @param {Creator} creator
   * @param {string} seat
   * @param {string} pilot
   */
  async fill({ match, token }, seat, pilot) {
    await this.#ask({ type: "fill", match, token, seat, pilot });
  }

  /**
   * Removes a seat's player.
   * @param {Creator} creator
   * @param {string} seat
   */
  async kick({ match, token }, seat) {
    await this.#ask({ type: "kick", match, token, seat });
  }

  /**
   * Pauses or unpauses a match.
   * @param {Creator} creator
   */
  async pause({ match, token }, paused = true) {
    await this.#ask({ type: "pause", match, token, paused });
  }

  /**
   * Returns the URL of a finished match's replay.
   * @param {string} match
   */
  replayUrl(match) {
    return replayUrl(this.#url, match).href;
  }

  /**
   * Returns the URL of a finished match's debrief.
   * @param {string} match
   */
  debriefUrl(match) {
    return replayUrl(this.#url, match, "debriefs").href;
  }

  /** Reconnects without waiting out the back-off, as when a browser comes back online. */
  retryNow() {
    for (const connection of this.#connections()) connection.retryNow();
  }

  /** Closes every connection. The seats are not given up, and can be resumed. */
  close() {
    for (const connection of this.#connections()) connection.close();
  }

  #connections() {
    return [this.#home, ...this.#others.values()];
  }

  /** @param {Extract<wire.Request, {match: string}>} request */
  #ask(request) {
    return this.#connectionFor(request.match).ask(request);
  }

  /** @param {string} match */
  #connectionFor(match) {
    return this.#connectionTo(nodeOf(match));
  }

  /**
   * Returns the connection to a node, and opens one if there is none.
   * @param {string | undefined} node
   */
  #connectionTo(node) {
    if (!node || node === this.welcome.node || this.error) return this.#home;
    let connection = this.#others.get(node);
    if (!connection || connection.error) {
      connection = new NodeConnection(onNode(this.#url, node), this.#options, () => this.#updateStatus());
      this.#others.set(node, connection);
    }
    return connection;
  }

  #updateStatus() {
    if (this.error) this.close();
    const away = this.#connections().some((connection) => connection.status === "reconnecting");
    const status = away ? "reconnecting" : this.#home.status;
    if (status === this.status) return;
    this.status = status;
    this.emit("status", status);
  }
}

/** Makes a random token. Since the client chooses it, a request that got no answer is safe to send again. */
export async function newToken() {
  const source = globalThis.crypto ?? (await import("node:crypto")).webcrypto; // Node 18 has no global one
  const bytes = source.getRandomValues(new Uint8Array(TOKEN_BYTES));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
