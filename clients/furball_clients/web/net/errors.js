/** The server refused a request, which changed nothing. */
export class Refusal extends Error {
  /** @override */
  name = "Refusal";

  /** @param {{code: string, message: string, rule?: string}} error */
  constructor({ code, message, rule }) {
    super(message);
    /** Stable, unlike the message. */
    this.code = code;
    /** The rule that an illegal order breaks. */
    this.rule = rule;
  }
}

/** No answer will come. The server may or may not have acted on the request. */
export class ConnectionLost extends Error {
  /** @override */
  name = "ConnectionLost";
}

/** The seat or the watching is no longer this client's. */
export class Gone extends Error {
  /** @override */
  name = "Gone";

  /** @param {string} reason "left", "closed", an unasked `left`'s reason, or a refused resume's code */
  constructor(reason) {
    super(`out of the match: ${reason}`);
    this.reason = reason;
  }
}

/**
 * @param {unknown} error
 * @param {...string} codes
 */
export function isRefusal(error, ...codes) {
  return error instanceof Refusal && codes.includes(error.code);
}
