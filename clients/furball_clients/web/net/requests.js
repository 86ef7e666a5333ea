/** @import { Reply, Request } from "./protocol.js" */
import { ConnectionLost, Refusal } from "./errors.js";

const RETRY_MS = 500;

/** Twice would not be the same as once. Others that would not be carry a token or a key. */
const UNSAFE_TO_REPEAT = new Set(["move", "kick"]);
/** These wait for a server that cannot write just now, since a match hangs on them. */
const PATIENT = new Set(["order", "resume", "watch"]);

/**
 * @typedef {object} Pending
 * @property {string} type
 * @property {string} text
 * @property {boolean} opening it belongs to one connection's opening, and goes ahead of the rest
 * @property {"queued" | "sent" | "resting"} state
 * @property {(answer: any) => void} resolve
 * @property {(error: Error) => void} reject
 */

/** The requests that await an answer, over one connection after another. */
export class Requests {
  /** The server's limit, once it is known. */
  frameBytes = Infinity;
  /** @type {Map<unknown, Pending>} */
  #pending = new Map();
  #lastId = 0;
  #flush;

  /** @param {() => void} flush called when there is something to `take` */
  constructor(flush) {
    this.#flush = flush;
  }

  /**
   * @template Value
   * @param {Request} request
   * @param {(answer: any) => Value} read runs before the next message is read, as `await` would not
   * @param {boolean} opening
   * @returns {Promise<Value>}
   */
  add(request, read, opening) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const text = encode({ ...request, id }, this.frameBytes);
      const answered = (/** @type {Reply} */ answer) => resolve(read(answer));
      this.#pending.set(id, {
        type: request.type,
        text,
        opening,
        state: "queued",
        resolve: answered,
        reject,
      });
      this.#flush();
    });
  }

  /**
   * The frames to send now.
   * @param {boolean} opened whether the connection's opening is done
   */
  take(opened) {
    const due = [...this.#pending.values()].filter(
      (one) => one.state === "queued" && (opened || one.opening),
    );
    for (const one of due) one.state = "sent";
    return due.map((one) => one.text);
  }

  /** @param {Reply} reply */
  settle(reply) {
    const pending = this.#pending.get(reply.id);
    if (!pending) return;
    const code = reply.type === "error" && reply.code;
    if (code === "too-fast" || (code === "unavailable" && PATIENT.has(pending.type))) {
      this.#retry(pending);
      return;
    }
    this.#pending.delete(reply.id);
    if (reply.type === "error") pending.reject(new Refusal(reply));
    else pending.resolve(reply);
  }

  /** The connection has dropped: keep what can go on the next. */
  interrupt() {
    for (const [id, pending] of this.#pending) {
      if (pending.opening || (pending.state === "sent" && UNSAFE_TO_REPEAT.has(pending.type))) {
        this.#pending.delete(id);
        pending.reject(new ConnectionLost(`the connection dropped before \`${pending.type}\` was answered`));
      } else {
        pending.state = "queued";
      }
    }
  }

  /** @param {Error} error */
  fail(error) {
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#pending.clear();
  }

  /** @param {Pending} pending */
  #retry(pending) {
    pending.state = "resting";
    const wake = () => {
      if (pending.state === "resting") pending.state = "queued";
      this.#flush();
    };
    setTimeout(wake, RETRY_MS * (1 + Math.random()));
  }
}

/**
 * A frame that the server can read: one that it cannot gets no answer with an `id`.
 * @param {Request} request
 * @param {number} frameBytes
 */
function encode(request, frameBytes) {
  const text = JSON.stringify(request).replace(/\\\\|\\ud[89a-f]../g, withoutHalfCharacters);
  const bytes = new TextEncoder().encode(text).length;
  if (bytes > frameBytes) {
    throw new Refusal({
      code: "bad-frame",
      message: `the request is ${bytes} bytes, ${frameBytes} allowed`,
    });
  }
  return text;
}

/**
 * JSON escapes a surrogate only when it has lost its pair, as when text is cut in the middle of an emoji.
 * @param {string} escaped
 */
function withoutHalfCharacters(escaped) {
  return escaped === "\\\\" ? escaped : "\ufffd";
}
