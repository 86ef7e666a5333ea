/** @import { PageConnection } from "./page-connection.js" */
import { h } from "../ui/dom.js";

/** @typedef {(root: HTMLElement) => (() => void) | void} Screen mounts a screen, and may return its unmount */

/**
 * The time that the user spends at one URL: it shows screens and cleans up after them. An answer from the
 * server can arrive after the user has moved on, so a visit that has ended shows nothing.
 */
export class RouteLifetime {
  ended = false;
  #root;
  /** @type {(() => void) | void} */
  #unmount = undefined;
  /** @type {(() => void)[]} */
  #cleanups = [];

  /**
   * @param {HTMLElement} root
   * @param {PageConnection} connection
   */
  constructor(root, connection) {
    this.#root = root;
    this.connection = connection;
    document.title = "Furball";
  }

  get client() {
    return this.connection.client;
  }

  /**
   * Replaces the current screen.
   * @param {Screen} screen
   */
  show(screen) {
    if (this.ended) return;
    this.#clear();
    const container = h("div", { tabIndex: -1 });
    this.#root.replaceChildren(container);
    scrollTo(0, 0);
    container.focus({ preventScroll: true }); // so that Tab starts from the top of the new screen
    this.#unmount = screen(container);
  }

  /**
   * Runs `cleanup` when the visit ends, or now if it has ended.
   * @param {() => void} cleanup
   */
  defer(cleanup) {
    if (this.ended) cleanup();
    else this.#cleanups.push(cleanup);
  }

  /** Ends the visit and runs its cleanups, but leaves its screen showing. */
  freeze() {
    this.ended = true;
    for (const cleanup of this.#cleanups.splice(0).reverse()) cleanup();
  }

  /** Ends the visit and replaces its screen with a placeholder. */
  end() {
    this.#clear();
    this.freeze();
    this.#root.replaceChildren(h("p", { class: "splash", role: "status" }, "One moment…"));
  }

  #clear() {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    this.#unmount?.();
    this.#unmount = undefined;
  }
}
