/** @import { Seat } from "../net/seat.js" */
import { namesOf, resultCard } from "../panels/index.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { causeOfLoss } from "../ui/format.js";

/** The dialog that shows the result, and offers a rematch, the replay or the lobby. */
export class ResultDialog {
  #card = h("div");
  #note = h("p", { class: "result-note", role: "status" });
  #rematch = h("button", { class: "primary", onclick: () => this.#askRematch() }, "Rematch");
  #announced = false;
  #seat;
  #onSeat;

  /**
   * @param {Seat} seat
   * @param {{onLobby(): void, onSeat(rematchSeat: Seat): void, onReplay(): void}} actions
   */
  constructor(seat, { onLobby, onSeat, onReplay }) {
    this.#seat = seat;
    this.#onSeat = onSeat;
    this.#card.tabIndex = -1; // the card takes the focus, so that an extra Enter does not start a rematch
    this.#card.autofocus = true;
    const buttons = h(
      "div",
      { class: "row" },
      this.#rematch,
      h("button", { onclick: onReplay }, "Watch the replay"),
      h("button", { onclick: onLobby }, "Lobby"),
      h("button", { class: "quiet", onclick: () => this.element.close() }, "Close"),
    );
    this.element = h(
      "dialog",
      { class: "result-dialog", "aria-label": "The result" },
      this.#card,
      h("footer", this.#note, buttons),
    );
  }

  /** Updates the dialog, and opens it the first time that there is a result. */
  show() {
    const { result, view, roster, offer, seat } = this.#seat;
    if (!result || !view) return;
    if (offer && offer.by !== seat) this.#note.textContent = `${namesOf(roster)[offer.by]} offers a rematch.`;
    if (this.#announced) return;
    this.#announced = true;
    if (roster?.rated) this.#rematch.textContent = "Rematch (not rated)";
    const won = result.winner === view.team;
    const verdict =
      result.winner !== null && h("p", { class: `verdict ${won ? "won" : ""}` }, won ? "Victory" : "Defeat");
    const { lost } = view.aircraft[seat];
    const loss = lost && h("p", { class: "own-loss muted" }, `Your aircraft: ${causeOfLoss(lost)}.`);
    fill(this.#card, verdict, resultCard(result, view, namesOf(roster)), loss);
    this.open();
  }

  open() {
    if (!this.element.open) this.element.showModal();
  }

  async #askRematch() {
    this.#rematch.disabled = true;
    try {
      const rematchSeat = await this.#seat.rematch();
      if (this.element.isConnected) this.#onSeat(rematchSeat);
    } catch (error) {
      this.#note.textContent = `No rematch. ${describeError(error)}`;
      this.#rematch.disabled = false;
    }
  }
}
