/** @import { Hello, Reply, Request, Welcome } from "./protocol.js" */
import { onNode } from "./address.js";
import { ConnectionLost, isRefusal, Refusal } from "./errors.js";
import { PendingRequests } from "./pending-requests.js";
import { SeatRegistry } from "./seat-registry.js";

const SUBPROTOCOL = "furball.v1.json";
/** A connection that lasts less than this does not reset the back-off. */
const STABLE_AFTER_MS = 5_000;
/** An order or a preview that gets no answer in this time puts the socket in doubt. */
const ANSWER_MS = 1_000;
/** A socket that is in doubt has this long to give a sign of life. */
const PROBE_MS = 4_000;

/**
 * @typedef {"connecting" | "open" | "reconnecting" | "closed"} Status
 *
 * @typedef {object} Timing
 * @property {number} firstRetryMs the first wait after a drop; it doubles with each failure
 * @property {number} longestRetryMs
 * @property {number} giveUpMs how long to go on trying
 * @property {number} longestWaitMs the longest that a request waits out a rate limit
 * @property {number} silenceMs after this long the server is asked for a sign of life, and given as long again
 *
 * @typedef {object} ConnectionOptions
 * @property {new (url: string, subprotocol: string) => any} WebSocket
 * @property {Hello} hello
 * @property {Timing} timing
 */

/** A connection to one node, with the seats on it. Once it has been open, it reconnects after any drop. */
export class NodeConnection {
  /** @type {Status} */
  status = "connecting";
  /** @type {Welcome | undefined} */
  welcome;
  /** @type {Error | undefined} why it closed */
  error;
  seats = new SeatRegistry();
  /** @type {(() => void)[]} */
  #statusWaiters = [];
  /** @type {WebSocket | undefined} */
  #socket;
  #requests = new PendingRequests(() => this.#flush());
  /** @type {ReturnType<typeof setTimeout> | undefined} times silence, or with no socket, the next try */
  #timer;
  /** Whether the socket has been put in doubt since its last frame, so that `#timer` is a short one. */
  #inDoubt = false;
  #failures = 0;
  #changedAt = Date.now();
  #url;
  #options;
  #onStatusChange;

  /**
   * @param {URL} url
   * @param {ConnectionOptions} options
   * @param {() => void} onStatusChange
   */
  constructor(url, options, onStatusChange) {
    this.#url = url;
    this.#options = options;
    this.#requests.longestWaitMs = options.timing.longestWaitMs;
    this.#onStatusChange = onStatusChange;
    this.#connect();
  }

  /**
   * Sends a request, and resolves to what `onAnswer` makes of the answer. A refusal rejects with a `Refusal`.
   * @template [Value=any]
   * @param {Request} request
   * @param {(answer: any) => Value} onAnswer
   * @param {boolean} inHandshake whether it is part of the handshake, and so goes ahead of other requests
   * @returns {Promise<Value>}
   */
  ask(request, onAnswer = (answer) => answer, inHandshake = false) {
    return this.error ? Promise.reject(this.error) : this.#requests.add(request, onAnswer, inHandshake);
  }

  /** Waits until the connection is open, and throws if it closes instead. */
  async opened() {
    while (this.status !== "open") {
      if (this.error) throw this.error;
      await new Promise((wake) => this.#statusWaiters.push(() => wake(undefined)));
    }
  }

  /** Reconnects without waiting out the back-off. If there is a socket, checks that it still works. */
  retryNow() {
    if (this.status === "reconnecting" && !this.#socket) this.#connect();
    else this.expectReply(0);
  }

  /** Probes the socket unless it delivers a frame within `waitMs`, and replaces it if that fails too. */
  expectReply(waitMs = ANSWER_MS) {
    const socket = this.#socket;
    if (!socket || this.#inDoubt || this.status === "connecting") return;
    this.#setTimer(waitMs, () => this.#probe(socket, Math.min(PROBE_MS, this.#options.timing.silenceMs)));
    this.#inDoubt = true;
  }

  /**
   * Closes the connection for good, and rejects every pending request with `error`.
   * @param {Error} error
   */
  close(error = new ConnectionLost("the client was closed")) {
    if (this.error) return;
    this.error = error;
    this.#closeSocket();
    this.#requests.fail(error);
    this.#setStatus("closed");
  }

  #connect() {
    /** @type {WebSocket} */
    const socket = new this.#options.WebSocket(this.#url.href, SUBPROTOCOL);
    this.#socket = socket;
    this.#inDoubt = false;
    socket.onopen = () => this.#handshake(socket);
    socket.onmessage = ({ data }) => this.#onFrame(socket, data);
    socket.onclose = socket.onerror = () => this.#onDrop(socket);
    this.#setTimer(this.#options.timing.silenceMs, () => this.#onDrop(socket));
  }

  /**
   * Says hello and resumes the seats. Other requests are held back until both are done.
   * @param {WebSocket} socket
   */
  async #handshake(socket) {
    try {
      await this.ask(this.#options.hello, (welcome) => this.#onWelcome(welcome), true);
      await this.seats.restore();
      if (socket !== this.#socket) return;
      this.#setStatus("open");
      this.#flush();
    } catch (error) {
      const temporary =
        this.status === "reconnecting" && isRefusal(error, "server-full", "unavailable", "internal");
      if (error instanceof Refusal && !temporary) this.close(error);
      else this.#onDrop(socket);
    }
  }

  /** @param {Welcome} welcome */
  #onWelcome(welcome) {
    this.welcome = welcome;
    this.#requests.frameBytes = welcome.limits.frame_bytes;
    this.#url = onNode(this.#url, welcome.node);
  }

  /**
   * @param {WebSocket} socket
   * @param {string} frame
   */
  #onFrame(socket, frame) {
    if (socket !== this.#socket) return;
    /** @type {Reply[]} */
    let replies;
    try {
      replies = [JSON.parse(frame)].flat();
    } catch (cause) {
      this.close(new ConnectionLost(`${this.#url.host} does not speak ${SUBPROTOCOL}`, { cause }));
      return;
    }
    this.#inDoubt = false;
    this.#setTimer(this.#options.timing.silenceMs, () => this.#probe(socket));
    for (const reply of replies) {
      this.seats.receive(reply);
      this.#requests.settle(reply);
    }
  }

  /**
   * Asks a silent server for a reply. Scripts cannot see pings, and a socket can stay open for minutes after
   * its network has gone.
   * @param {WebSocket} socket
   * @param {number} waitMs for the reply
   */
  #probe(socket, waitMs = this.#options.timing.silenceMs) {
    if (socket.readyState === socket.OPEN) socket.send(JSON.stringify(this.#options.hello));
    this.#setTimer(waitMs, () => this.#onDrop(socket));
  }

  #flush() {
    const socket = this.#socket;
    if (!socket || socket.readyState !== socket.OPEN) return;
    for (const frame of this.#requests.takeFrames(this.status === "open")) socket.send(frame);
  }

  /**
   * Schedules the next try after a socket has failed, or gives up.
   * @param {WebSocket} socket
   */
  #onDrop(socket) {
    if (socket !== this.#socket) return;
    const { firstRetryMs, longestRetryMs, giveUpMs } = this.#options.timing;
    const lastedMs = Date.now() - this.#changedAt;
    if (this.status === "connecting" || (this.status === "reconnecting" && lastedMs >= giveUpMs)) {
      this.close(new ConnectionLost(`cannot reach a Furball server at ${this.#url.host}`));
      return;
    }
    if (this.status === "open" && lastedMs >= STABLE_AFTER_MS) this.#failures = 0;
    this.#closeSocket();
    this.#requests.requeue();
    // The random part keeps the clients of a restarted server from all returning at once.
    const waitMs = Math.min(firstRetryMs * 2 ** this.#failures++, longestRetryMs) * (0.5 + Math.random() / 2);
    this.#setTimer(waitMs, () => this.#connect());
    this.#setStatus("reconnecting");
  }

  #closeSocket() {
    const socket = this.#socket;
    this.#socket = undefined;
    clearTimeout(this.#timer);
    socket?.close();
  }

  /**
   * Replaces the connection's one timer.
   * @param {number} waitMs
   * @param {() => void} callback
   */
  #setTimer(waitMs, callback) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(callback, waitMs);
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.#changedAt = Date.now();
    if (status === "closed") this.seats.closeAll();
    for (const wake of this.#statusWaiters.splice(0)) wake();
    this.#onStatusChange();
  }
}
