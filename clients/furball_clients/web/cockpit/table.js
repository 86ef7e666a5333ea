/** @import { Turn } from "../net/feed.js" */
/** @import { View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
/** @import { Place } from "./bearings.js" */
/** @import { Orders } from "./orders.js" */
import { Emitter } from "../net/emitter.js";
import { Plot } from "../plot/index.js";
import { dragLeg, legEnds } from "./handles.js";

/** On a clock shorter than this, turns play out faster in proportion. */
const UNHURRIED_MS = 15_000;

/**
 * The plot as the pilot uses it: it plays each turn out, and then shows the order being plotted.
 * @extends {Emitter<{played: Turn, pick: string}>}
 */
export class Table extends Emitter {
  /** @type {Turn | undefined} */
  playing;
  /** @type {Place[]} the last that the server gave, so that an illegal order can be dragged back */
  #ends = [];
  /** @type {Turn[]} */
  #held = [];
  #plot;
  #seat;
  #orders;

  /**
   * @param {HTMLElement} container
   * @param {Seat} seat
   * @param {Orders} orders
   */
  constructor(container, seat, orders) {
    super();
    this.#seat = seat;
    this.#orders = orders;
    /** @type {View} the one at rest on the plot, or that the turn being played starts from */
    this.view = orders.draft.view;
    this.#plot = new Plot(container);
    this.#plot.setHistory([seat.events]);
    this.#plot.show(this.view);
    this.#plot.on("drag", ({ id, x_m, y_m }) =>
      orders.edit((draft) => {
        draft.select(Number(id));
        dragLeg(draft, this.#ends, { x_m, y_m });
      }),
    );
    this.#plot.on("tap", ({ unit }) => this.#tap(unit));
  }

  /**
   * A turn that is still playing ends at once, so the plot never falls behind. Only the one that put the
   * pilot out of action is seen to its end, since the next ones follow it without a pause.
   * @param {Turn} turn
   */
  async play(turn) {
    const { previous, view, events } = turn;
    if (this.#fateful) return void this.#held.push(turn);
    this.skip();
    [this.playing, this.#ends] = [turn, []];
    this.show();
    if (previous && !document.hidden) {
      const clockMs = this.#seat.timeLeftMs ?? UNHURRIED_MS;
      await this.#plot.play({ previous, view, events }, { speed: Math.max(1, UNHURRIED_MS / (clockMs + 1)) });
    } else {
      this.#plot.setHistory([events]);
      this.#plot.show(view);
    }
    this.#finish(turn);
  }

  skip() {
    while (this.playing) {
      this.#plot.skip();
      this.#finish(this.playing);
    }
  }

  show() {
    const { forecast, draft } = this.#orders;
    const plotting = this.#seat.awaited && !this.playing;
    if (forecast?.preview) this.#ends = legEnds(forecast.order.legs, forecast.preview.path, draft.rules);
    const ends = plotting ? this.#ends.slice(0, draft.legs.length) : [];
    this.#plot.setPreview(plotting ? forecast?.preview : undefined);
    this.#plot.setHandles(
      ends.map((end, index) => ({
        id: String(index),
        label: ends.length > 1 ? String(index + 1) : undefined,
        ...end,
      })),
    );
    this.#plot.setTarget(draft.settings.strafe ?? draft.settings.target ?? undefined);
  }

  /** @param {string | undefined} unit whose guns to show */
  select(unit) {
    this.#plot.select(unit);
  }

  destroy() {
    this.playing = undefined;
    this.#plot.destroy();
  }

  /** @param {Turn} turn */
  #finish(turn) {
    if (this.playing !== turn) return;
    [this.playing, this.view] = [undefined, turn.view];
    this.emit("played", turn);
    for (const held of this.#held.splice(0)) this.play(held);
  }

  get #fateful() {
    const { previous, view } = this.playing ?? {};
    return previous?.awaiting.includes(this.#seat.seat) && !view?.awaiting.includes(this.#seat.seat);
  }

  /** @param {string | undefined} unit an enemy becomes the target */
  #tap(unit) {
    this.skip();
    this.emit("pick", unit ?? this.#seat.seat);
    const offer = this.#orders.draft.offered.find(
      ({ option, choices }) => ["target", "strafe"].includes(option.field) && unit && choices.includes(unit),
    );
    if (offer) this.#orders.edit((draft) => draft.choose(offer.option.field, unit));
  }
}
