/** The errors that the network client throws. */

/** The server refused a request, which changed nothing. */
export class Refusal extends Error {
  /** @override */
  name = "Refusal";

  /** @param {{code: string, message: string, rule?: string, retry_ms?: number}} error */
  constructor({ code, message, rule, retry_ms }) {
    super(message);
    /** The protocol's error code. Unlike the message, it never changes. */
    this.code = code;
    /** The rule that an illegal order breaks. */
    this.rule = rule;
    /** With `too-fast`, how long to wait. */
    this.retryMs = retry_ms;
  }
}

/** No answer will come. The server may or may not have acted on the request. */
export class ConnectionLost extends Error {
  /** @override */
  name = "ConnectionLost";
}

/** This client no longer holds the seat, or no longer watches the match. */
export class Gone extends Error {
  /** @override */
  name = "Gone";

  /** @param {string} reason "left", "closed", the server's reason for removing it, or a refused resume's code */
  constructor(reason) {
    super(`out of the match: ${reason}`);
    this.reason = reason;
  }
}

/**
 * Whether an error is a `Refusal` with one of these codes.
 * @param {unknown} error
 * @param {...string} codes
 */
export function isRefusal(error, ...codes) {
  return error instanceof Refusal && codes.includes(error.code);
}
