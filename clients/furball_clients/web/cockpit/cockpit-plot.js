/** @import { Turn } from "../net/match-tracker.js" */
/** @import { View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
/** @import { ComparedOrder } from "../plot/layers/compared-orders.js" */
/** @import { Place } from "./bearings.js" */
/** @import { OrderDraft } from "./order-draft.js" */
/** @import { OrderEditor } from "./order-editor.js" */
/** @import * as wire from "../net/protocol.js" */
import { Emitter } from "../net/emitter.js";
import { distanceM, RADIANS_PER_HOUR, TAU } from "../plot/geometry.js";
import { Plot } from "../plot/index.js";
import { offNose } from "./bearings.js";
import { pointsOf, total } from "./order-draft.js";

/** With less time than this on the clock, a turn is played faster in proportion. */
const NORMAL_SPEED_CLOCK_MS = 15_000;

/**
 * The cockpit's plot. It animates each turn, then shows the order being edited, with a handle to drag at the
 * end of each leg.
 * @extends {Emitter<{played: Turn, pick: string}>}
 */
export class CockpitPlot extends Emitter {
  /** @type {Turn | undefined} */
  playing;
  /** @type {Place[]} the legs' ends in the last preview, kept so that an illegal order can be dragged back */
  #ends = [];
  /** @type {Turn[]} */
  #queued = [];
  #plot;
  #seat;
  #editor;

  /**
   * @param {HTMLElement} container
   * @param {Seat} seat
   * @param {OrderEditor} editor
   */
  constructor(container, seat, editor) {
    super();
    this.#seat = seat;
    this.#editor = editor;
    /** @type {View} the view on the plot, or the one from which the playing turn starts */
    this.view = editor.draft.view;
    this.#plot = new Plot(container);
    this.#plot.setHistory([seat.events]);
    this.#plot.show(this.view);
    this.#plot.on("drag", ({ id, x_m, y_m }) =>
      editor.edit((draft) => {
        draft.select(Number(id));
        dragLeg(draft, this.#ends, { x_m, y_m });
      }),
    );
    this.#plot.on("tap", ({ unit }) => this.#tap(unit));
  }

  /**
   * Animates a turn. One that is still playing is skipped, so that the plot never falls behind. The exception
   * is the turn in which the player loses control, since the next ones follow it without a pause.
   * @param {Turn} turn
   */
  async play(turn) {
    const { previous, view, events } = turn;
    if (this.#playingLossOfControl) return void this.#queued.push(turn);
    this.skip();
    [this.playing, this.#ends] = [turn, []];
    this.show();
    if (previous && !document.hidden) {
      const clockMs = this.#seat.timeLeftMs ?? NORMAL_SPEED_CLOCK_MS;
      await this.#plot.play(
        { previous, view, events },
        { speed: Math.max(1, NORMAL_SPEED_CLOCK_MS / (clockMs + 1)) },
      );
    } else {
      this.#plot.setHistory([events]);
      this.#plot.show(view);
    }
    this.#finish(turn);
  }

  /** Jumps to the end of the turn that is playing, and of any that are queued. */
  skip() {
    while (this.playing) {
      this.#plot.skip();
      this.#finish(this.playing);
    }
  }

  /** Takes in any command that has changed the view since its turn opened. */
  catchUp() {
    const { view } = this.#seat;
    if (this.playing || view === this.view || view?.turn !== this.view.turn) return;
    this.view = view;
    this.#plot.show(view);
  }

  /**
   * Redraws the order's preview, handles and target, and the wingmen's plans.
   * @param {ComparedOrder[]} hints
   */
  show(hints = []) {
    const { previewResult, draft } = this.#editor;
    const plotting = this.#seat.awaited && !this.playing;
    if (previewResult?.preview)
      this.#ends = legEnds(previewResult.order.legs, previewResult.preview.path, draft.rules);
    const ends = plotting ? this.#ends.slice(0, draft.legs.length) : [];
    this.#plot.setPreview(plotting ? previewResult?.preview : undefined);
    this.#plot.setCompared(plotting ? hints : []);
    this.#plot.setPlans(this.view === this.#seat.view && !this.#seat.result ? this.#seat.plans : {});
    this.#plot.setHandles(
      ends.map((end, index) => ({
        id: String(index),
        label: ends.length > 1 ? String(index + 1) : undefined,
        ...end,
      })),
    );
    this.#plot.setOpenFireRange(draft.optionValues.open_fire_m ?? undefined);
    this.#plot.setTarget(draft.optionValues.strafe ?? draft.optionValues.target ?? undefined);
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
    for (const queued of this.#queued.splice(0)) this.play(queued);
  }

  /** Whether the turn that is playing leaves the player with no order to give. */
  get #playingLossOfControl() {
    const { previous, view } = this.playing ?? {};
    return previous?.awaiting.includes(this.#seat.seat) && !view?.awaiting.includes(this.#seat.seat);
  }

  /**
   * Picks the unit that was tapped. An enemy becomes the target.
   * @param {string | undefined} unit
   */
  #tap(unit) {
    this.skip();
    this.emit("pick", unit ?? this.#seat.seat);
    const offer = this.#editor.draft.offered.find(
      ({ option, choices }) => ["target", "strafe"].includes(option.field) && unit && choices.includes(unit),
    );
    if (offer) this.#editor.edit((draft) => draft.choose(offer.option.field, unit));
  }
}

/**
 * Returns the place on the previewed path where each leg ends.
 * @param {wire.Leg[]} legs
 * @param {wire.Waypoint[]} path
 * @param {wire.OrderRules} rules
 * @returns {Place[]}
 */
function legEnds(legs, path, rules) {
  const points = pointsOf(legs, rules) || 1;
  return legs.map((_, index) => {
    const along = (pointsOf(legs.slice(0, index + 1), rules) / points) * (path.length - 1);
    const [[x0, y0], [x1, y1]] = [path[Math.floor(along)], path[Math.ceil(along)]];
    return { x_m: x0 + (x1 - x0) * (along % 1), y_m: y0 + (y1 - y0) * (along % 1) };
  });
}

/**
 * Sets the selected leg's turn and length so that it ends near `place`. It treats the leg as an arc of a
 * circle; the true path comes from the server's preview.
 * @param {OrderDraft} draft
 * @param {Place[]} ends
 * @param {Place} place
 */
function dragLeg(draft, ends, place) {
  const start = ends[draft.selected - 1] ?? draft.me;
  const step = (draft.rules.step_deg * TAU) / 360;
  const turned = total(draft.legs.slice(0, draft.selected), (leg) => leg.turn);
  const heading = draft.me.facing * RADIANS_PER_HOUR + turned * step;
  // An arc's chord leaves at half of the angle that the arc turns through.
  draft.set("turn", Math.round((2 * offNose(start, heading, place)) / step));
  const half = (draft.leg.turn * step) / 2;
  const lengthM = distanceM(start, place) * (half ? half / Math.sin(half) : 1);
  draft.set("forward", Math.max(Math.round(lengthM / draft.rules.m_per_point), draft.leastForward));
}
