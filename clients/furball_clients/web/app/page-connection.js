/** The page's connection to its server, and the banner that shows while it is down. */
/** @import { Status } from "../net/connection.js" */
/** @import { Client } from "../net/index.js" */
import { Emitter } from "../net/emitter.js";
import { isRefusal } from "../net/errors.js";
import { connect, newToken } from "../net/index.js";
import { fill, h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { guestKey, profile, storedPlayer, storeGuestKey, storeProfile } from "./storage.js";

/** @typedef {{name?: string, token?: string, key?: string}} Credentials `key` is a guest's */

const SERVER = new URL(".", location.href);
const LONGEST_WAIT_MS = 1_000; // past this, a player is told of a rate limit instead of being kept waiting

/**
 * Owns the page's one `Client`, and replaces it when the user changes name or access token.
 * @extends {Emitter<{status: Status, closed: Error | undefined}>}
 */
export class PageConnection extends Emitter {
  /** @type {Client | undefined} */
  #client;
  /** @type {Promise<void> | undefined} */
  #opening;
  /** @type {string | undefined} what `storedPlayer` gave when the client connected */
  #player;
  /** The name that the client asked for. Another tab may have stored a newer one. */
  askedName = "";

  /** The current client. It exists once `opened` has returned. */
  get client() {
    return /** @type {Client} */ (this.#client);
  }

  /**
   * Connects, unless the client is connected or is already reconnecting, as the browser's player.
   * @param {boolean} inMatch as for `isOutdated`
   */
  async opened(inMatch) {
    if (this.#client && !this.#client.error && !this.isOutdated(inMatch)) return;
    this.#opening ??= this.#openAsStored().finally(() => {
      this.#opening = undefined;
    });
    await this.#opening;
  }

  /**
   * Whether another tab has signed in or out since the client connected.
   * @param {boolean} inMatch a guest in a match stays that guest, or signing in would cost them their turns
   */
  isOutdated(inMatch) {
    const client = this.#client;
    if (!client || (inMatch && !client.welcome.verified && client.key === guestKey())) return false;
    return this.#player !== storedPlayer();
  }

  /**
   * Reconnects as another player or by another name, and stores that. If the server refuses, nothing changes.
   * @param {Credentials} changes a field that is left out stays as it is
   */
  async identify({ key, ...changes }) {
    const credentials = { ...profile(), key, ...changes };
    await ("token" in changes ? this.#connect(credentials) : this.#open(credentials));
    storeProfile(changes);
    this.#player = storedPlayer();
  }

  /**
   * Asks the server what name it gives these credentials, without signing in with them.
   * @param {Credentials} credentials
   */
  async nameOf({ name, token, key }) {
    const client = await connect(SERVER, { name: name || undefined, token: token || undefined, key });
    client.close();
    return client.welcome.name;
  }

  retryNow() {
    this.#client?.retryNow();
  }

  async #openAsStored() {
    await ownKey();
    const player = storedPlayer();
    await this.#open(profile());
    this.#player = player;
  }

  /**
   * Connects, as a guest if the server refuses the access token.
   * @param {Credentials} credentials
   */
  async #open(credentials) {
    try {
      await this.#connect(credentials);
    } catch (error) {
      if (!isRefusal(error, "wrong-token")) throw error;
      await this.#connect({ ...credentials, token: undefined });
      toast("This server no longer takes your access token, so you are here as a guest.");
    }
  }

  /** @param {Credentials} credentials */
  async #connect({ name, token, key }) {
    const hello = { name: name || undefined, token: token || undefined, key: key ?? (await ownKey()) };
    const client = await connect(SERVER, {
      ...hello,
      ordered: true,
      held_fire: true,
      plans: true,
      longestWaitMs: LONGEST_WAIT_MS,
    });
    if (key) storeGuestKey(key);
    const old = this.#client;
    this.#client = client;
    this.askedName = name ?? "";
    old?.close();
    this.emit("status", client.status);
    client.on("status", (status) => {
      if (client !== this.#client) return;
      this.emit("status", status);
      if (status === "closed") this.emit("closed", client.error);
    });
  }
}

/** Returns this browser's guest key. A new one is stored before it is used, so that every tab has the same. */
async function ownKey() {
  const fresh = await newToken();
  if (!guestKey()) storeGuestKey(fresh);
  return guestKey();
}

/**
 * Builds the banner that shows over any screen while the client is reconnecting.
 * @param {PageConnection} connection
 */
export function reconnectBanner(connection) {
  const element = h("div", { class: "reconnect-banner", role: "status" });
  const retry = h("button", { onclick: () => connection.retryNow() }, "Try now");
  connection.on("status", (status) => {
    fill(element, status === "reconnecting" && [h("span", "Connection lost. Reconnecting…"), retry]);
  });
  return element;
}
