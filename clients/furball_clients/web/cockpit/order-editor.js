/** Editing the open turn's order: previewing it, keeping it across a reload, and sending it. */
/** @import { Seat } from "../net/seat.js" */
/** @import * as wire from "../net/protocol.js" */
import { Emitter } from "../net/emitter.js";
import { OrderDraft } from "./order-draft.js";

const AUTO_SEND_MS = 1_000;
const PAUSE_MS = 40;

/** @typedef {{order: wire.Order, preview?: wire.Preview, problem?: string}} PreviewResult */

/** @typedef {{turn: number, order: wire.Order, edited: boolean}} StoredDraft */

/**
 * The open turn's order, from its first draft until the server has accepted it. It emits `edit` when the
 * player changes the draft, and `change` whenever anything needs redrawing.
 * @extends {Emitter<{change: void, edit: void}>}
 */
export class OrderEditor extends Emitter {
  /** @type {PreviewResult | undefined} */
  previewResult;
  /** @type {string | undefined} why the last order was not sent */
  failure;
  /** How many orders are on their way. */
  sending = 0;
  /** Whether the last turn awaited an order from this seat and got none. */
  missed = false;
  /** How many turns in a row, just before this one, took no order. */
  turnsWithoutOrder = 0;
  #edited = false;
  #ordered = false;
  #seat;
  #previews;

  /**
   * @param {Seat} seat
   * @param {wire.View} view
   * @param {wire.OrderRules} rules
   */
  constructor(seat, view, rules) {
    super();
    this.#seat = seat;
    const stored = storedDraft(seat);
    const current = stored?.turn === view.turn ? stored : undefined;
    this.#edited = Boolean(current?.edited);
    const order = current?.edited ? current.order : (seat.pending ?? current?.order);
    if (order) this.draft = new OrderDraft(view, rules, order);
    else
      this.draft = stored
        ? new OrderDraft(view, rules, stored.order).next(view)
        : OrderDraft.first(view, rules);
    this.last = this.draft;
    this.#ordered = Boolean(seat.pending);
    this.#previews = new PreviewQueue(
      (order) => seat.preview(order),
      (previewResult) => {
        this.previewResult = previewResult;
        this.emit("change", undefined);
      },
    );
    this.#refresh();
  }

  /** Whether the server holds exactly the order that the controls show. */
  get isSent() {
    const { pending } = this.#seat;
    const held = pending && new OrderDraft(this.draft.view, this.draft.rules, pending).order;
    return JSON.stringify(held) === JSON.stringify(this.draft.order);
  }

  /** Why the order could not be sent or previewed, if it could not. */
  get problem() {
    return this.failure ?? this.previewResult?.problem;
  }

  /**
   * Starts a new turn's draft.
   * @param {wire.View} view
   */
  open(view) {
    const { pending, seat } = this.#seat;
    const wasAwaited = this.draft.view.awaiting.includes(seat);
    this.missed = wasAwaited && !this.#ordered;
    this.turnsWithoutOrder = wasAwaited ? 0 : this.turnsWithoutOrder + 1;
    this.last = this.draft;
    this.draft = pending ? new OrderDraft(view, this.last.rules, pending) : this.last.next(view);
    [this.previewResult, this.#edited, this.#ordered] = [undefined, false, Boolean(pending)];
    this.#previews.cancel();
    this.#refresh();
  }

  /**
   * Applies the player's change to the draft, and asks for a new preview.
   * @param {(draft: OrderDraft) => void} change
   */
  edit(change) {
    this.takeBack();
    if (!this.#seat.awaited) return;
    change(this.draft);
    this.#edited = true;
    this.emit("edit", undefined);
    this.#refresh();
  }

  /** Sends the order, unless the server already holds it. */
  async commit() {
    if (!this.#seat.awaited || (this.isSent && !this.sending)) return;
    const { draft } = this;
    const { order } = draft;
    [this.#edited, this.#ordered, this.failure] = [false, true, undefined];
    this.sending++;
    this.emit("change", undefined);
    try {
      if (this.#seat.roster?.rated) await this.#seat.preview(order); // an illegal order would count as a fault
      await this.#seat.order(order, draft.view.turn);
    } catch (error) {
      if (draft === this.draft) {
        this.failure = `Not sent. ${/** @type {Error} */ (error).message}`;
        this.#ordered = Boolean(this.#seat.pending);
      }
    }
    this.sending--;
    this.#storeDraft();
    this.emit("change", undefined);
  }

  /** Sends an edited order just before the deadline, unless it is an order to bail out. */
  sendBeforeDeadline() {
    const { timeLeftMs = Infinity, bankMs = 0 } = this.#seat;
    if (timeLeftMs + bankMs < AUTO_SEND_MS && this.#edited && !this.draft.optionValues.bail_out)
      this.commit();
  }

  /** Takes the seat back, if an AI pilot has taken it over. */
  takeBack() {
    // A failure is ignored: the notice stays, and the player can try again.
    if (this.#seat.roster?.seats[this.#seat.seat].taken_over) this.#seat.takeBack().catch(() => {});
  }

  destroy() {
    this.#previews.cancel();
  }

  #storeDraft() {
    storeDraft(this.#seat, { turn: this.draft.view.turn, order: this.draft.order, edited: this.#edited });
  }

  #refresh() {
    this.#storeDraft();
    this.failure = undefined;
    if (this.#seat.awaited && !this.draft.me.engine_stalled) this.#previews.ask(this.draft.order);
    this.emit("change", undefined);
  }
}

/** Requests previews one at a time. An order that is replaced while it waits is never sent. */
class PreviewQueue {
  /** @type {wire.Order | undefined} */
  #waiting;
  #busy = false;
  #generation = 0;

  /**
   * @param {(order: wire.Order) => Promise<wire.Preview>} preview
   * @param {(previewResult: PreviewResult) => void} onResult
   */
  constructor(preview, onResult) {
    this.preview = preview;
    this.onResult = onResult;
  }

  /** @param {wire.Order} order */
  async ask(order) {
    this.#waiting = order;
    if (this.#busy) return;
    this.#busy = true;
    while (this.#waiting) {
      const [asked, generation] = [this.#waiting, this.#generation];
      this.#waiting = undefined;
      const answer = await this.preview(asked).then(
        (preview) => ({ preview }),
        (error) => ({ problem: error.message }),
      );
      // An outdated path is better than none during a drag, but an outdated refusal would mislead.
      if (generation === this.#generation && !(this.#waiting && "problem" in answer))
        this.onResult({ order: asked, ...answer });
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    this.#busy = false;
  }

  /** Ignores the answers that are still to come, as when their turn is over. */
  cancel() {
    this.#waiting = undefined;
    this.#generation++;
  }
}

/** @param {Seat} seat */
const storageKey = ({ match, seat }) => `furball.1.draft.${match}.${seat}`;

/**
 * Stores a draft in `sessionStorage`, so that a reload loses no edit.
 * @param {Seat} seat
 * @param {StoredDraft} stored
 */
function storeDraft(seat, stored) {
  try {
    sessionStorage.setItem(storageKey(seat), JSON.stringify(stored));
  } catch {} // site data is blocked
}

/**
 * @param {Seat} seat
 * @returns {StoredDraft | undefined}
 */
function storedDraft(seat) {
  try {
    return JSON.parse(sessionStorage[storageKey(seat)]);
  } catch {
    return undefined;
  }
}
