import { Replay } from "./replay.js";

const UNAUTHORIZED = 401;
const UNAVAILABLE = 503;
const RETRIES = 5;
const RETRY_MS = 1000;

/** The server refused to send a replay. `code` is `wrong-password` if a password would help. */
export class ReplayRefused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
    this.code = status === UNAUTHORIZED ? "wrong-password" : "refused";
  }
}

/**
 * Downloads a replay. It retries for a few seconds while the server is still storing the match's end.
 * @param {string | URL} url from `client.replayUrl`, which names the match's node
 * @param {string} [password]
 */
export async function fetchReplay(url, password) {
  const headers = {
    Accept: "application/jsonl",
    ...(password ? { Authorization: basicAuthorization(password) } : {}),
  };
  for (let retries = RETRIES; ; retries--) {
    // With credentials, a browser would answer a 401 with a login box of its own.
    const response = await fetch(url, { headers, credentials: "omit" });
    const text = await response.text();
    if (response.ok) return new Replay(text);
    if (response.status !== UNAVAILABLE || !retries) throw new ReplayRefused(response.status, text.trim());
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** @param {string} password */
function basicAuthorization(password) {
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`:${password}`)))}`;
}
