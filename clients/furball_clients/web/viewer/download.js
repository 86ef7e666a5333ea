/** @import { Debrief } from "../net/protocol.js" */
import { h } from "../ui/dom.js";
import { Replay } from "./replay.js";

const ACCEPTED = 202;
const UNAUTHORIZED = 401;
const UNAVAILABLE = 503;
const RETRIES = 5;
const RETRY_MS = 1000;
const SAVING_MS = 60_000;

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
 * Downloads a replay for the viewer.
 * @param {string | URL} url from `client.replayUrl`, which names the match's node
 * @param {string} [password]
 */
export async function fetchReplay(url, password) {
  return new Replay(await (await request(url, password, "application/jsonl")).text());
}

/**
 * Downloads a debrief, and asks again for as long as the server is working it out.
 * @param {string | URL} url from `client.debriefUrl`
 * @param {string | undefined} password
 * @param {(progress: number) => boolean} onProgress takes 0 to 1, and returns whether to go on waiting
 * @returns {Promise<Debrief | undefined>}
 */
export async function fetchDebrief(url, password, onProgress) {
  for (;;) {
    const response = await request(url, password, "application/json");
    if (response.status !== ACCEPTED) return response.json();
    if (!onProgress((await response.json()).progress)) return undefined;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/**
 * Saves a replay's file among the browser's downloads. A plain link could not carry the password.
 * @param {string | URL} url
 * @param {string | undefined} password
 * @param {string} name of the file
 */
export async function saveReplay(url, password, name) {
  const file = await (await request(url, password, "application/gzip")).arrayBuffer();
  // With gzip's own type, a browser may add ".gz" to the name.
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/**
 * Requests a replay or a debrief. It retries for a few seconds while the server is still storing the match's end.
 * @param {string | URL} url
 * @param {string | undefined} password
 * @param {string} type
 */
async function request(url, password, type) {
  const headers = {
    Accept: type,
    ...(password ? { Authorization: basicAuthorization(password) } : {}),
  };
  for (let retries = RETRIES; ; retries--) {
    // With credentials, a browser would answer a 401 with a login box of its own.
    const response = await fetch(url, { headers, credentials: "omit" });
    if (response.ok) return response;
    if (response.status !== UNAVAILABLE || !retries)
      throw new ReplayRefused(response.status, (await response.text()).trim());
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** @param {string} password */
function basicAuthorization(password) {
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`:${password}`)))}`;
}
