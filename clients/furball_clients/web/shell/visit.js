/** @import { Session } from "./session.js" */
import { h } from "../ui/dom.js";

/** @typedef {(root: HTMLElement) => (() => void) | void} Screen it may give a function that unmounts it */

/** A stay at one address. Answers can come after the user has moved on, so an ended visit shows nothing. */
export class Visit {
  over = false;
  #root;
  /** @type {(() => void) | void} */
  #unmount = undefined;
  /** @type {(() => void)[]} */
  #chores = [];

  /**
   * @param {HTMLElement} root
   * @param {Session} session
   */
  constructor(root, session) {
    this.#root = root;
    this.session = session;
    document.title = "Furball";
  }

  get client() {
    return this.session.client;
  }

  /** @param {Screen} screen */
  show(screen) {
    if (this.over) return;
    this.#clear();
    const stage = h("div", { tabIndex: -1 });
    this.#root.replaceChildren(stage);
    scrollTo(0, 0);
    stage.focus({ preventScroll: true }); // so that Tab starts from the top of the new screen
    this.#unmount = screen(stage);
  }

  /** @param {() => void} chore done when the visit ends, or now if it has */
  defer(chore) {
    if (this.over) chore();
    else this.#chores.push(chore);
  }

  /** Stop all work, and leave what is shown. */
  freeze() {
    this.over = true;
    for (const chore of this.#chores.splice(0).reverse()) chore();
  }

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
