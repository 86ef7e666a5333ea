/** @import { Turn } from "../net/feed.js" */
/** @import { View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
import { Chat, RecordSheet, RollLog, Scoreboard } from "../panels/index.js";

/** The panels beside the plot. */
export class Papers {
  #log = new RollLog();
  #sheet = new RecordSheet();
  #seat;
  #scoreboard;
  #chat;

  /**
   * @param {Seat} seat
   * @param {(unit: string) => void} onPick
   */
  constructor(seat, onPick) {
    this.#seat = seat;
    /** The unit whose record sheet shows. */
    this.picked = seat.seat;
    this.#scoreboard = new Scoreboard({ onPick });
    this.#chat = new Chat(seat);
    this.byName = {
      Log: this.#log.element,
      Sheet: this.#sheet.element,
      Teams: this.#scoreboard.element,
      Chat: this.#chat.element,
    };
  }

  /** @param {Omit<Turn, "previous">} turn */
  record({ view, events }) {
    this.#log.add(view.turn - 1, events, view);
  }

  /** @param {View} view */
  show(view) {
    this.#sheet.show(view, this.picked);
    this.#scoreboard.show(view, this.#seat.roster);
    this.#scoreboard.select(this.picked);
  }

  focusChat() {
    this.#chat.element.querySelector("input")?.focus();
  }

  destroy() {
    this.#chat.destroy();
  }
}
