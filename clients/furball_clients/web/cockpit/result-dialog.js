/** @import { Client } from "../net/client.js" */
/** @import { Seat } from "../net/seat.js" */
import { difficultyName } from "../lobby/match-text.js";
import { namesOf, resultCard } from "../panels/index.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { causeOfLoss } from "../ui/format.js";

/** The dialog that shows the result, and offers the debrief, another match, the replay or the lobby. */
export class ResultDialog {
  #card = h("div");
  #note = h("p", { class: "result-note", role: "status" });
  #rematch = h("button", { onclick: () => this.#askRematch() }, "Rematch");
  #next = h("button", { hidden: true, onclick: () => this.#askRematch(this.#seat.result?.next_difficulty) });
  #announced = false;
  #seat;
  #client;
  #onSeat;

  /**
   * @param {Seat} seat
   * @param {{client: Client, onLobby(): void, onSeat(seat: Seat): void, onReplay(): void, onDebrief(): void}} props
   */
  constructor(seat, { client, onLobby, onSeat, onReplay, onDebrief }) {
    this.#client = client;
    this.#seat = seat;
    this.#onSeat = onSeat;
    this.#card.tabIndex = -1; // the card takes the focus, so that an extra Enter does not start a rematch
    this.#card.autofocus = true;
    const buttons = h(
      "div",
      { class: "row" },
      h("button", { class: "primary", onclick: onDebrief }, "Debrief"),
      this.#next,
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
    if (result.next_difficulty) {
      const name = difficultyName(this.#client.welcome, result.next_difficulty).toLowerCase();
      Object.assign(this.#next, { hidden: false, textContent: `${won ? "Up" : "Down"} to ${name}` });
    }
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

  /** @param {string} [pilot] the enemy's new pilot */
  async #askRematch(pilot) {
    this.#rematch.disabled = this.#next.disabled = true;
    try {
      const rematchSeat = await this.#seat.rematch({ fill: pilot });
      if (this.element.isConnected) this.#onSeat(rematchSeat);
    } catch (error) {
      this.#note.textContent = `No rematch. ${describeError(error)}`;
      this.#rematch.disabled = this.#next.disabled = false;
    }
  }
}
