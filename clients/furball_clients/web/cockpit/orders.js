/** @import * as wire from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
/** @import { Forecast } from "./forecaster.js" */
import { Emitter } from "../net/emitter.js";
import { Draft } from "./draft.js";
import { Forecaster } from "./forecaster.js";
import { jot, jotted } from "./kneepad.js";

const LAST_CALL_MS = 1_000;

/**
 * The open turn's order, from its first draft until the server has accepted it.
 * @extends {Emitter<{change: void, edit: void}>}
 */
export class Orders extends Emitter {
  /** @type {Forecast | undefined} */
  forecast;
  /** @type {string | undefined} why the last order was not sent */
  failure;
  /** How many orders are on their way. */
  sending = 0;
  /** Whether the last turn went by without the order that it wanted. */
  missed = false;
  /** How many turns in a row, just before this one, took no order. */
  turnsOut = 0;
  #edited = false;
  #ordered = false;
  #seat;
  #forecaster;

  /**
   * @param {Seat} seat
   * @param {wire.View} view
   * @param {wire.OrderRules} rules
   */
  constructor(seat, view, rules) {
    super();
    this.#seat = seat;
    const kept = jotted(seat);
    const current = kept?.turn === view.turn ? kept : undefined;
    this.#edited = Boolean(current?.edited);
    const order = current?.edited ? current.order : (seat.pending ?? current?.order);
    if (order) this.draft = new Draft(view, rules, order);
    else this.draft = kept ? new Draft(view, rules, kept.order).next(view) : Draft.first(view, rules);
    this.last = this.draft;
    this.#ordered = Boolean(seat.pending);
    this.#forecaster = new Forecaster(
      (order) => seat.preview(order),
      (forecast) => {
        this.forecast = forecast;
        this.emit("change", undefined);
      },
    );
    this.#refresh();
  }

  /** Whether the server holds the very order that the controls show. */
  get standing() {
    const { pending } = this.#seat;
    const held = pending && new Draft(this.draft.view, this.draft.rules, pending).order;
    return JSON.stringify(held) === JSON.stringify(this.draft.order);
  }

  get problem() {
    return this.failure ?? this.forecast?.problem;
  }

  /** @param {wire.View} view */
  open(view) {
    const { pending, seat } = this.#seat;
    const wasAwaited = this.draft.view.awaiting.includes(seat);
    this.missed = wasAwaited && !this.#ordered;
    this.turnsOut = wasAwaited ? 0 : this.turnsOut + 1;
    this.last = this.draft;
    this.draft = pending ? new Draft(view, this.last.rules, pending) : this.last.next(view);
    [this.forecast, this.#edited, this.#ordered] = [undefined, false, Boolean(pending)];
    this.#forecaster.forget();
    this.#refresh();
  }

  /** @param {(draft: Draft) => void} change */
  edit(change) {
    this.takeBack();
    if (!this.#seat.awaited) return;
    change(this.draft);
    this.#edited = true;
    this.emit("edit", undefined);
    this.#refresh();
  }

  async commit() {
    if (!this.#seat.awaited || (this.standing && !this.sending)) return;
    const { draft } = this;
    const { order } = draft;
    [this.#edited, this.#ordered, this.failure] = [false, true, undefined];
    this.sending++;
    this.emit("change", undefined);
    try {
      if (this.#seat.roster?.rated) await this.#seat.preview(order); // where a refused order is a fault
      await this.#seat.order(order, draft.view.turn);
    } catch (error) {
      if (draft === this.draft) {
        this.failure = `Not sent. ${/** @type {Error} */ (error).message}`;
        this.#ordered = Boolean(this.#seat.pending);
      }
    }
    this.sending--;
    this.#jot();
    this.emit("change", undefined);
  }

  /** Send an edited order rather than lose it to the deadline, unless it gives the aircraft up. */
  watchClock() {
    const { timeLeftMs = Infinity, bankMs = 0 } = this.#seat;
    if (timeLeftMs + bankMs < LAST_CALL_MS && this.#edited && !this.draft.settings.bail_out) this.commit();
  }

  takeBack() {
    // If it fails, the notice goes on offering it.
    if (this.#seat.roster?.seats[this.#seat.seat].taken_over) this.#seat.takeBack().catch(() => {});
  }

  destroy() {
    this.#forecaster.forget();
  }

  #jot() {
    jot(this.#seat, { turn: this.draft.view.turn, order: this.draft.order, edited: this.#edited });
  }

  #refresh() {
    this.#jot();
    this.failure = undefined;
    if (this.#seat.awaited && !this.draft.me.engine_stalled) this.#forecaster.ask(this.draft.order);
    this.emit("change", undefined);
  }
}
