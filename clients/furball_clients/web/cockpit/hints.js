/** @import { AssessedOrder } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
/** @import { ComparedOrder } from "../plot/layers/compared-orders.js" */
/** @import { OrderEditor } from "./order-editor.js" */
import { GREEN } from "../plot/canvas.js";
import { h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { capitalise } from "../ui/format.js";
import { redraw } from "../ui/forms.js";

export const HINT_KEY = "i";
const DASHES = [2, 6];

/** The pane of hints. While it is open it fetches each turn's, and a tap on one makes it the order. */
export class Hints {
  element = h("div", { class: "hints" });
  #seat;
  #editor;
  #onChange;
  /** @type {{turn: number, hints?: AssessedOrder[], problem?: string} | undefined} */
  #asked;
  /** What the pane shows, so that it is not rebuilt under a finger. */
  #drawn = "";

  /**
   * @param {Seat} seat
   * @param {OrderEditor} editor
   * @param {() => void} onChange
   */
  constructor(seat, editor, onChange) {
    this.#seat = seat;
    this.#editor = editor;
    this.#onChange = onChange;
  }

  /**
   * The open turn's hints for the plot, but for one that has been adopted.
   * @returns {ComparedOrder[]}
   */
  get paths() {
    const { seat } = this.#seat;
    return this.#hints.flatMap(({ order, preview: { path } }, place) =>
      this.#editor.holds(order)
        ? []
        : [{ seat, path, label: `hint ${place + 1}`, colour: GREEN, dashes: DASHES }],
    );
  }

  /** Fetches the open turn's hints if it has not yet, and redraws the pane. */
  show() {
    const { turn } = this.#editor.draft.view;
    const { awaited } = this.#seat;
    if (awaited && this.#asked?.turn !== turn) this.#fetch(turn);
    const [adopted, problem] = [this.#adopted, this.#asked?.problem];
    const state = JSON.stringify([turn, awaited, this.#hints.length, adopted, problem]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const status = awaited ? (problem ?? "Looking for good orders…") : "There is no order to give.";
    const again = awaited && problem && h("button", { onclick: () => this.#retry() }, "Try again");
    const cards = this.#hints.map(({ description, shot, danger }, place) =>
      h(
        "button",
        {
          class: "hint",
          "data-key": place,
          "aria-pressed": place === adopted,
          onclick: () => this.#adopt(place),
        },
        h("b", `${place + 1}. ${capitalise(description)}`),
        h("span", `${shot} ${danger}`),
      ),
    );
    redraw(this.element, cards.length ? cards : [h("p", { class: "muted", role: "status" }, status), again]);
  }

  /** Adopts the first hint, or the one after that which is adopted. */
  adoptNext() {
    if (this.#hints.length) this.#adopt((this.#adopted + 1) % this.#hints.length);
  }

  get #hints() {
    const isCurrent = this.#seat.awaited && this.#asked?.turn === this.#editor.draft.view.turn;
    return (isCurrent && this.#asked?.hints) || [];
  }

  get #adopted() {
    return this.#hints.findIndex(({ order }) => this.#editor.holds(order));
  }

  /** @param {number} place */
  #adopt(place) {
    const hint = this.#hints[place];
    if (hint) this.#editor.edit((draft) => draft.adopt(hint.order));
  }

  #retry() {
    this.#asked = undefined;
    this.show();
  }

  /** @param {number} turn */
  async #fetch(turn) {
    const asked = { turn };
    this.#asked = asked;
    const answer = await this.#seat.hints().then(
      (hints) => ({ hints }),
      (error) => ({ problem: `No hints. ${describeError(error)}` }),
    );
    Object.assign(asked, answer);
    if (this.element.isConnected) this.#onChange();
  }
}
