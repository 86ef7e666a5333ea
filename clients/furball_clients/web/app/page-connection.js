/** The page's connection to its server, and the banner that shows while it is down. */
/** @import { Status } from "../net/connection.js" */
/** @import { Client } from "../net/index.js" */
import { Emitter } from "../net/emitter.js";
import { isRefusal } from "../net/errors.js";
import { connect } from "../net/index.js";
import { fill, h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { profile, storeProfile } from "./storage.js";

const SERVER = new URL(".", location.href);

/**
 * Owns the page's one `Client`, and replaces it when the user changes name or access token.
 * @extends {Emitter<{status: Status, closed: Error | undefined}>}
 */
export class PageConnection extends Emitter {
  /** @type {Client | undefined} */
  #client;
  /** @type {Promise<void> | undefined} */
  #opening;

  /** The current client. It exists once `opened` has returned. */
  get client() {
    return /** @type {Client} */ (this.#client);
  }

  /** Connects, unless the client is connected or is already reconnecting. */
  async opened() {
    if (this.#client && !this.#client.error) return;
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined;
    });
    await this.#opening;
  }

  /**
   * Reconnects with another name or access token, and stores them. If the server refuses, nothing changes.
   * @param {{name?: string, token?: string}} changes a field that is left out stays as it is
   */
  async identify(changes) {
    const { name, token } = { ...profile(), ...changes };
    await ("token" in changes ? this.#connect(name, token) : this.#open(name));
    storeProfile(changes);
  }

  /**
   * Asks the server whose an access token is, without signing in with it.
   * @param {string} token
   */
  async nameOf(token) {
    const client = await connect(SERVER, { token });
    client.close();
    return client.welcome.name;
  }

  retryNow() {
    this.#client?.retryNow();
  }

  /** Connects with the stored profile, or as a guest if the server refuses its token. */
  async #open(name = profile().name) {
    const { token } = profile();
    try {
      await this.#connect(name, token);
    } catch (error) {
      if (!isRefusal(error, "wrong-token")) throw error;
      await this.#connect(name, undefined);
      toast("This server no longer takes your access token, so you are here as a guest.");
    }
  }

  /**
   * @param {string | undefined} name
   * @param {string | undefined} token
   */
  async #connect(name, token) {
    const hello = { name: name || undefined, token: token || undefined, ordered: true };
    const client = await connect(SERVER, hello);
    const old = this.#client;
    this.#client = client;
    old?.close();
    this.emit("status", client.status);
    client.on("status", (status) => {
      if (client !== this.#client) return;
      this.emit("status", status);
      if (status === "closed") this.emit("closed", client.error);
    });
  }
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
