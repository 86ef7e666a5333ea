/** @import { Hello, Reply, Request, Welcome } from "./protocol.js" */
import { onNode } from "./address.js";
import { ConnectionLost, isRefusal, Refusal } from "./errors.js";
import { Requests } from "./requests.js";

const SUBPROTOCOL = "furball.v1.json";
/** A connection that lasts less than this does not reset the back-off. */
const STEADY_MS = 5_000;

/**
 * @typedef {"connecting" | "open" | "reconnecting" | "closed"} Status
 *
 * @typedef {object} Timing
 * @property {number} firstRetryMs the first wait after a drop; it doubles with each failure
 * @property {number} longestRetryMs
 * @property {number} giveUpMs how long to go on trying
 * @property {number} silenceMs after this long the server is asked for a sign of life, and given as long again
 *
 * @typedef {object} Setup
 * @property {new (url: string, subprotocol: string) => any} WebSocket
 * @property {Hello} hello
 * @property {Timing} timing
 *
 * @typedef {object} Owner
 * @property {(reply: Reply) => void} receive
 * @property {() => Promise<unknown>} reopen takes up seats again, before other requests go
 * @property {() => void} changed the status has
 */

/** A connection to one node, which comes back by itself once it has been open. */
export class Link {
  /** @type {Status} */
  status = "connecting";
  /** @type {Welcome | undefined} */
  welcome;
  /** @type {Error | undefined} why it closed */
  error;
  /** @type {WebSocket | undefined} */
  #socket;
  #requests = new Requests(() => this.#flush());
  /** @type {ReturnType<typeof setTimeout> | undefined} for silence while there is a socket, else for the next try */
  #timer;
  #failures = 0;
  #changedAt = Date.now();
  #url;
  #setup;
  #owner;

  /**
   * @param {URL} url
   * @param {Setup} setup
   * @param {Owner} owner
   */
  constructor(url, setup, owner) {
    this.#url = url;
    this.#setup = setup;
    this.#owner = owner;
    this.#dial();
  }

  /**
   * @template Value
   * @param {Request} request
   * @param {(answer: any) => Value} read
   * @param {boolean} opening part of `Owner.reopen`
   * @returns {Promise<Value>}
   */
  ask(request, read, opening = false) {
    return this.error ? Promise.reject(this.error) : this.#requests.add(request, read, opening);
  }

  /** Skip the wait before the next try. */
  retryNow() {
    if (this.status === "reconnecting" && !this.#socket) this.#dial();
  }

  /** @param {Error} error */
  close(error = new ConnectionLost("the client was closed")) {
    if (this.error) return;
    this.error = error;
    this.#hangUp();
    this.#requests.fail(error);
    this.#become("closed");
  }

  #dial() {
    /** @type {WebSocket} */
    const socket = new this.#setup.WebSocket(this.#url.href, SUBPROTOCOL);
    this.#socket = socket;
    socket.onopen = () => this.#open(socket);
    socket.onmessage = ({ data }) => this.#read(socket, data);
    socket.onclose = socket.onerror = () => this.#lose(socket);
    this.#after(this.#setup.timing.silenceMs, () => this.#lose(socket));
  }

  /** @param {WebSocket} socket */
  async #open(socket) {
    try {
      await this.ask(this.#setup.hello, (welcome) => this.#greeted(welcome), true);
      await this.#owner.reopen();
      if (socket !== this.#socket) return;
      this.#become("open");
      this.#flush();
    } catch (error) {
      const passing =
        this.status === "reconnecting" && isRefusal(error, "server-full", "unavailable", "internal");
      if (error instanceof Refusal && !passing) this.close(error);
      else this.#lose(socket);
    }
  }

  /** @param {Welcome} welcome */
  #greeted(welcome) {
    this.welcome = welcome;
    this.#requests.frameBytes = welcome.limits.frame_bytes;
    this.#url = onNode(this.#url, welcome.node);
  }

  /**
   * @param {WebSocket} socket
   * @param {string} frame
   */
  #read(socket, frame) {
    if (socket !== this.#socket) return;
    /** @type {Reply[]} */
    let replies;
    try {
      replies = [JSON.parse(frame)].flat();
    } catch (cause) {
      this.close(new ConnectionLost(`${this.#url.host} does not speak ${SUBPROTOCOL}`, { cause }));
      return;
    }
    this.#after(this.#setup.timing.silenceMs, () => this.#probe(socket));
    for (const reply of replies) {
      this.#owner.receive(reply);
      this.#requests.settle(reply);
    }
  }

  /**
   * Scripts cannot see pings, and a socket can stay open for minutes after its network has gone.
   * @param {WebSocket} socket
   */
  #probe(socket) {
    socket.send(JSON.stringify(this.#setup.hello));
    this.#after(this.#setup.timing.silenceMs, () => this.#lose(socket));
  }

  #flush() {
    const socket = this.#socket;
    if (!socket || socket.readyState !== socket.OPEN) return;
    for (const frame of this.#requests.take(this.status === "open")) socket.send(frame);
  }

  /** @param {WebSocket} socket */
  #lose(socket) {
    if (socket !== this.#socket) return;
    const { firstRetryMs, longestRetryMs, giveUpMs } = this.#setup.timing;
    const lastedMs = Date.now() - this.#changedAt;
    if (this.status === "connecting" || (this.status === "reconnecting" && lastedMs >= giveUpMs)) {
      this.close(new ConnectionLost(`cannot reach a Furball server at ${this.#url.host}`));
      return;
    }
    if (this.status === "open" && lastedMs >= STEADY_MS) this.#failures = 0;
    this.#hangUp();
    this.#requests.interrupt();
    // Spread out, or a restarted server would meet all of its clients at once.
    const waitMs = Math.min(firstRetryMs * 2 ** this.#failures++, longestRetryMs) * (0.5 + Math.random() / 2);
    this.#after(waitMs, () => this.#dial());
    this.#become("reconnecting");
  }

  #hangUp() {
    const socket = this.#socket;
    this.#socket = undefined;
    clearTimeout(this.#timer);
    socket?.close();
  }

  /**
   * @param {number} waitMs
   * @param {() => void} act
   */
  #after(waitMs, act) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, waitMs);
  }

  /** @param {Status} status */
  #become(status) {
    if (status === this.status) return;
    this.status = status;
    this.#changedAt = Date.now();
    this.#owner.changed();
  }
}
