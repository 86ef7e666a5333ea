/** @import { Client } from "../net/index.js" */
/** @import { Status } from "../net/link.js" */
import { Emitter } from "../net/emitter.js";
import { isRefusal } from "../net/errors.js";
import { connect } from "../net/index.js";
import { toast } from "../ui/feedback.js";
import { keepProfile, profile } from "./keeping.js";

/**
 * The page's one connection, to the server that it came from.
 * @extends {Emitter<{status: Status, closed: Error | undefined}>}
 */
export class Session extends Emitter {
  /** @type {Client | undefined} */
  #client;
  /** @type {Promise<void> | undefined} */
  #opening;

  /** There is one once `opened` has returned. */
  get client() {
    return /** @type {Client} */ (this.#client);
  }

  /** Connects, unless it is connected or is coming back by itself. */
  async opened() {
    if (this.#client && !this.#client.error) return;
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined;
    });
    await this.#opening;
  }

  /**
   * Go by another name or access token. If the server refuses, nothing changes.
   * @param {{name?: string, token?: string}} identity
   */
  async identify({ name, token }) {
    await this.#dial(name, token);
    keepProfile({ name, token });
  }

  retryNow() {
    this.#client?.retryNow();
  }

  async #open() {
    const { name, token } = profile();
    try {
      await this.#dial(name, token);
    } catch (error) {
      if (!isRefusal(error, "wrong-token")) throw error;
      await this.#dial(name, undefined);
      toast("This server no longer takes your access token, so you are here as a guest.");
    }
  }

  /**
   * @param {string | undefined} name
   * @param {string | undefined} token
   */
  async #dial(name, token) {
    const hello = { name: name || undefined, token: token || undefined, ordered: true };
    const client = await connect(new URL(".", location.href), hello);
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
