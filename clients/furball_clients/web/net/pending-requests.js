/** @import { Reply, Request } from "./protocol.js" */
import { ConnectionLost, Refusal } from "./errors.js";

const RETRY_MS = 500;

/** Requests that could take effect twice if sent again. The others carry a token or key, or are harmless. */
const UNSAFE_TO_REPEAT = new Set(["move", "kick"]);
/** Requests that are retried while the server cannot store anything, because a match depends on them. */
const RETRIED_WHEN_UNAVAILABLE = new Set(["order", "command", "resume", "watch"]);

/**
 * @typedef {object} PendingRequest
 * @property {string} type
 * @property {string} text
 * @property {boolean} inHandshake it is part of one socket's handshake, and goes ahead of the rest
 * @property {"queued" | "sent" | "delayed"} state
 * @property {(answer: any) => void} resolve
 * @property {(error: Error) => void} reject
 */

/** The requests that await an answer. They are kept across reconnects. */
export class PendingRequests {
  /** The server's limit, once it is known. */
  frameBytes = Infinity;
  /** A request that a rate limit would hold for longer than this is rejected, and not retried. */
  longestWaitMs = Infinity;
  /** @type {Map<unknown, PendingRequest>} */
  #pending = new Map();
  #lastId = 0;
  #flush;

  /** @param {() => void} flush called when there are frames to take */
  constructor(flush) {
    this.#flush = flush;
  }

  /**
   * Queues a request, and returns the promise of its answer.
   * @template Value
   * @param {Request} request
   * @param {(answer: any) => Value} onAnswer runs before the next message is read, unlike code after `await`
   * @param {boolean} inHandshake
   * @returns {Promise<Value>}
   */
  add(request, onAnswer, inHandshake) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const text = encode({ ...request, id }, this.frameBytes);
      const answered = (/** @type {Reply} */ answer) => resolve(onAnswer(answer));
      this.#pending.set(id, {
        type: request.type,
        text,
        inHandshake,
        state: "queued",
        resolve: answered,
        reject,
      });
      this.#flush();
    });
  }

  /**
   * Returns the frames to send now, and marks them as sent.
   * @param {boolean} opened whether the handshake is done
   */
  takeFrames(opened) {
    const due = [...this.#pending.values()].filter(
      (pending) => pending.state === "queued" && (opened || pending.inHandshake),
    );
    for (const pending of due) pending.state = "sent";
    return due.map((pending) => pending.text);
  }

  /**
   * Resolves or rejects the request that a reply answers, or retries it later if the server is busy.
   * @param {Reply} reply
   */
  settle(reply) {
    const pending = this.#pending.get(reply.id);
    if (!pending) return;
    const code = reply.type === "error" && reply.code;
    const waitMs = (reply.type === "error" && reply.retry_ms) || 0;
    const mayWait = pending.inHandshake || waitMs <= this.longestWaitMs;
    if (
      (code === "too-fast" && mayWait) ||
      (code === "unavailable" && RETRIED_WHEN_UNAVAILABLE.has(pending.type))
    ) {
      this.#retry(pending);
      return;
    }
    this.#pending.delete(reply.id);
    if (reply.type === "error") pending.reject(new Refusal(reply));
    else pending.resolve(reply);
  }

  /** After a drop, queues again each request that is safe to repeat, and rejects the others. */
  requeue() {
    for (const [id, pending] of this.#pending) {
      if (pending.inHandshake || (pending.state === "sent" && UNSAFE_TO_REPEAT.has(pending.type))) {
        this.#pending.delete(id);
        pending.reject(new ConnectionLost(`the connection dropped before \`${pending.type}\` was answered`));
      } else {
        pending.state = "queued";
      }
    }
  }

  /**
   * Rejects every request.
   * @param {Error} error
   */
  fail(error) {
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#pending.clear();
  }

  /** @param {PendingRequest} pending */
  #retry(pending) {
    pending.state = "delayed";
    const wake = () => {
      if (pending.state === "delayed") pending.state = "queued";
      this.#flush();
    };
    setTimeout(wake, RETRY_MS * (1 + Math.random()));
  }
}

/**
 * Encodes a request as a frame. It must be one that the server can read, or the error would carry no `id`.
 * @param {Request} request
 * @param {number} frameBytes
 */
function encode(request, frameBytes) {
  const text = JSON.stringify(request).replace(/\\\\|\\ud[89a-f]../g, replaceLoneSurrogate);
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
 * Replaces an escaped surrogate with U+FFFD. JSON escapes one only when it has lost its pair, as when text is
 * cut in the middle of an emoji.
 * @param {string} escaped
 */
function replaceLoneSurrogate(escaped) {
  return escaped === "\\\\" ? escaped : "\ufffd";
}
