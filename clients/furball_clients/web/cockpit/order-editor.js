/** Editing the open turn's order: previewing it, keeping it across a reload, and sending it. */
/** @import { Seat } from "../net/seat.js" */
/** @import { PreviewResult } from "./preview-queue.js" */
/** @import * as wire from "../net/protocol.js" */
import { Emitter } from "../net/emitter.js";
import { describeError } from "../ui/error-text.js";
import { OrderDraft } from "./order-draft.js";
import { PreviewQueue } from "./preview-queue.js";

const AUTO_SEND_MS = 1_000;
/** An earlier order's preview stays this long after a change, so that the figures do not flicker. */
const OUTDATED_PREVIEW_MS = 400;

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
  /** Whether the preview is overdue, so that the order's path and risks are not known. */
  unchecked = false;
  /** @type {"unsent" | "unconfirmed" | undefined} set if the last turn's order was changed too late */
  lostChange;
  /** How many turns in a row, just before this one, took no order. */
  turnsWithoutOrder = 0;
  #edited = false;
  /** @type {wire.Order | undefined} what the server holds for the draft's turn */
  #accepted;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #overdueTimer;
  #stopListening;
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
    this.#accepted = seat.pending;
    this.#stopListening = seat.on("change", () => {
      if (seat.view?.turn === this.draft.view.turn) this.#accepted = seat.pending;
    });
    this.#previews = new PreviewQueue(
      (order) => seat.preview(order),
      (previewResult) => {
        const current = sameOrder(previewResult.order, this.draft.order);
        if (this.unchecked && !current) return;
        this.#stopWaitingForPreview();
        if (!current) this.#waitForPreview();
        this.previewResult = previewResult;
        this.emit("change", undefined);
      },
    );
    this.#refresh();
  }

  /** Whether the server holds exactly the order that the controls show. */
  get isSent() {
    return this.holds(this.#seat.pending);
  }

  /** Whether the controls show a change to an order that was committed. */
  get isChanged() {
    return this.sending ? this.#edited : Boolean(this.#seat.pending) && !this.isSent;
  }

  /** Whether the order cannot be committed until the server is back, since its risks have not been shown. */
  get waitsForServer() {
    return this.unchecked && !this.#seat.connected;
  }

  /** Why the order could not be sent or previewed, if it could not. */
  get problem() {
    return this.failure ?? this.previewResult?.problem;
  }

  /**
   * Whether the controls show this order.
   * @param {wire.Order | undefined} order
   */
  holds(order) {
    return sameOrder(this.#draftOf(order)?.order, this.draft.order);
  }

  /**
   * Starts a new turn's draft.
   * @param {wire.View} view
   */
  open(view) {
    const { pending, seat } = this.#seat;
    const wasAwaited = this.draft.view.awaiting.includes(seat);
    const flown = this.#draftOf(this.#accepted);
    if (flown && !sameOrder(flown.order, this.draft.order)) {
      this.lostChange = this.sending && !this.#edited ? "unconfirmed" : "unsent";
      if (this.lostChange === "unsent") this.draft = flown;
    } else if (wasAwaited) this.lostChange = undefined;
    this.turnsWithoutOrder = wasAwaited ? 0 : this.turnsWithoutOrder + 1;
    this.last = this.draft;
    this.draft = pending ? new OrderDraft(view, this.last.rules, pending) : this.last.next(view);
    [this.previewResult, this.#edited, this.#accepted] = [undefined, false, pending];
    this.#previews.cancel();
    this.#stopWaitingForPreview();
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
    if (!this.#seat.awaited || this.waitsForServer || (this.isSent && !this.sending)) return;
    const { draft } = this;
    const { order } = draft;
    [this.#edited, this.failure] = [false, undefined];
    this.sending++;
    this.emit("change", undefined);
    try {
      if (this.#seat.roster?.rated) await this.#seat.preview(order); // an illegal order would count as a fault
      await this.#seat.order(order, draft.view.turn);
    } catch (error) {
      if (draft === this.draft) this.failure = `Not sent. ${describeError(error)}`;
    }
    this.sending--;
    this.#storeDraft();
    this.emit("change", undefined);
  }

  /** Sends an edited order just before the deadline, unless it is an order to bail out. */
  sendBeforeDeadline() {
    const { timeLeftMs = Infinity, bankMs = 0, connected } = this.#seat;
    if (!connected) return; // a server that restarts gives more time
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
    this.#stopWaitingForPreview();
    this.#stopListening();
  }

  /** @param {wire.Order | undefined} order */
  #draftOf(order) {
    return order && new OrderDraft(this.draft.view, this.draft.rules, order);
  }

  /** Drops the earlier order's preview unless this one's arrives soon. */
  #waitForPreview() {
    this.#overdueTimer ??= setTimeout(
      () => {
        [this.previewResult, this.unchecked] = [undefined, true];
        this.emit("change", undefined);
      },
      this.#seat.connected ? OUTDATED_PREVIEW_MS : 0,
    );
  }

  #stopWaitingForPreview() {
    clearTimeout(this.#overdueTimer);
    [this.#overdueTimer, this.unchecked] = [undefined, false];
  }

  #storeDraft() {
    storeDraft(this.#seat, { turn: this.draft.view.turn, order: this.draft.order, edited: this.#edited });
  }

  #refresh() {
    this.#storeDraft();
    this.failure = undefined;
    const { order, me } = this.draft;
    if (this.#seat.awaited && (!me.engine_stalled || order.bail_out)) {
      this.#previews.ask(order);
      this.#waitForPreview();
    } else {
      this.#previews.cancel();
      this.#stopWaitingForPreview();
      this.previewResult = undefined;
    }
    this.emit("change", undefined);
  }
}

/**
 * @param {wire.Order | undefined} one
 * @param {wire.Order} other
 */
function sameOrder(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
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
