/** Words every failure for a player. Show an error only through `describeError`. */
import { ConnectionLost, Gone, Refusal } from "../net/errors.js";
import { asSentence, describeSeconds } from "./format.js";

const UNREACHABLE = "The server cannot be reached. Check your connection, and try again.";
const UNREADABLE = "The server could not read what this page sent. Reload the page, and try again.";
const SERVER_FAULT = "Something went wrong on the server. Try again in a moment.";
const PAGE_FAULT = "Something went wrong in this page. Reload it, and try again.";
/** How Chromium, Firefox and Safari word a failed `fetch`, which has no class of its own. */
const FAILED_FETCH = /failed to fetch|network ?error|load failed|input stream/i;
const TOO_LONG = /length <= (\d+).*\$\.(\w+)/;
const FIELD_NAMES = new Map([
  ["name", "A name"],
  ["password", "A password"],
  ["token", "An access token"],
  ["text", "A message"],
  ["match", "A match’s id"],
]);
const [TOO_MANY_REQUESTS, FIRST_SERVER_ERROR] = [429, 500];

/**
 * Says in plain sentences what went wrong and, where that is known, what to do.
 * @param {unknown} error an error, or text. One with a `status` is an HTTP answer, and its message the body.
 */
export function describeError(error) {
  if (!(error instanceof Error)) return asSentence(String(error));
  if (error instanceof Refusal) return describeRefusal(error);
  if (error instanceof ConnectionLost || FAILED_FETCH.test(error.message)) return UNREACHABLE;
  if (error instanceof Gone) return "You are no longer in this match.";
  if ("status" in error) return describeHttpError(Number(error.status), error.message);
  if (error instanceof SyntaxError) return "What arrived from the server cannot be read. Try again.";
  const isBug = [TypeError, RangeError, ReferenceError, DOMException].some((kind) => error instanceof kind);
  return isBug ? PAGE_FAULT : asSentence(error.message);
}

/** @param {Refusal} refusal */
function describeRefusal({ code, message, retryMs = 0 }) {
  switch (code) {
    case "bad-message": {
      const [, limit, field] = TOO_LONG.exec(message) ?? [];
      const what = FIELD_NAMES.get(field);
      return what ? `${what} can have ${limit} characters at most.` : UNREADABLE;
    }
    case "bad-frame":
      return "That is too long to send.";
    case "unknown-type":
      return UNREADABLE;
    case "too-fast": {
      const [, limit] = /the limit is (.*);/.exec(message) ?? [];
      const wait = describeSeconds(Math.max(1, Math.ceil(retryMs / 1000)));
      return `Too many tries${limit ? `: the limit is ${limit}` : ""}. Try again in ${wait}.`;
    }
    case "unavailable":
      return "The server cannot store anything just now, so matches and their clocks wait. Try again later.";
    case "internal":
      return SERVER_FAULT;
    default:
      return asSentence(message);
  }
}

/**
 * The server's own answers are one line of text. Anything else is a proxy's page.
 * @param {number} status
 * @param {string} body
 */
function describeHttpError(status, body) {
  if (status === TOO_MANY_REQUESTS) return "Too many tries. Wait a minute, and try again.";
  if (status >= FIRST_SERVER_ERROR) return "The server is not answering just now. Try again in a moment.";
  return /^[^<{\n]{1,200}$/.test(body) ? asSentence(body) : `The request was refused (HTTP ${status}).`;
}
