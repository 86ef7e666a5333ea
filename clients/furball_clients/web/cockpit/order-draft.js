/** @import { OptionValues, OrderOption, Value } from "./order-options.js" */
/** @import * as wire from "../net/protocol.js" */
import { clamp } from "../plot/geometry.js";
import { ownAircraft } from "./bearings.js";
import { BAIL_OUT, firstOpenFireM, ORDER_OPTIONS } from "./order-options.js";

/** @typedef {Required<wire.Leg>} Leg */

/**
 * Returns the points that legs cost, by the costs that the server sent.
 * @param {wire.Leg[]} legs
 * @param {wire.OrderRules} rules
 */
export function pointsOf(legs, rules) {
  return total(legs, ({ forward = 0, turn = 0, climb = 0 }) => {
    const perLevel = climb > 0 ? rules.points_per_level_up : rules.points_per_level_down;
    return Math.ceil(forward + Math.abs(turn) * rules.points_per_step + Math.abs(climb) * perLevel);
  });
}

/**
 * Sums a measure over legs.
 * @template {wire.Leg} One
 * @param {One[]} legs
 * @param {(leg: One) => number} measure
 */
export function total(legs, measure) {
  return legs.reduce((sum, leg) => sum + measure(leg), 0);
}

/**
 * An order being edited. It keeps within the aircraft's points, and leaves every other rule to the server.
 */
export class OrderDraft {
  /** The leg that the controls work on. */
  selected = 0;
  /** @type {Leg[]} before shortening, so that undoing a climb gives its forward points back */
  #requestedLegs;
  /** @type {Partial<Record<keyof OptionValues, unknown>>} */
  #requested;

  /**
   * @param {wire.View} view
   * @param {wire.OrderRules} rules
   * @param {wire.Order} order
   */
  constructor(view, rules, { legs, ...requested }) {
    this.rules = rules;
    this.view = view;
    this.me = ownAircraft(view);
    this.#requestedLegs = legs.map((leg) => ({ forward: 0, turn: 0, climb: 0, ...leg }));
    this.#requested = requested;
  }

  /**
   * Makes the first turn's draft: straight and level at half speed, which leaves room to turn without
   * blacking out.
   * @param {wire.View} view
   * @param {wire.OrderRules} rules
   */
  static first(view, rules) {
    const me = ownAircraft(view);
    const forward = Math.max(Math.floor(me.top_speed / 10) * 5, me.min_speed);
    return new OrderDraft(view, rules, { legs: [{ forward }], open_fire_m: firstOpenFireM(view) });
  }

  /**
   * Makes the next turn's draft: straight and level, with the same speed and gun options.
   * @param {wire.View} view
   */
  next(view) {
    const kept = ORDER_OPTIONS.filter((option) => option.carriesOver).map(({ field }) => [
      field,
      this.#requested[field],
    ]);
    const forward = Math.max(
      total(this.#requestedLegs, (leg) => leg.forward),
      ownAircraft(view).min_speed,
    );
    return new OrderDraft(view, this.rules, { ...Object.fromEntries(kept), legs: [{ forward }] });
  }

  /** @returns {wire.Order} */
  get order() {
    return { legs: this.legs, ...this.optionValues };
  }

  /** The legs, with the longest shortened until they fit the points. */
  get legs() {
    const legs = this.#requestedLegs.map((leg) => ({ ...leg }));
    for (let over = pointsOf(legs, this.rules) - this.points; over > 0; over--) {
      const longest = legs.reduce((best, leg) => (leg.forward > best.forward ? leg : best));
      longest.forward = Math.max(longest.forward - 1, 0);
    }
    return legs;
  }

  /** The selected leg. */
  get leg() {
    return this.legs[this.selected];
  }

  get points() {
    return this.me.points + (this.optionValues.maneuver_points ?? 0);
  }

  /** The forward points that the selected leg needs for the whole order to reach the minimum speed. */
  get leastForward() {
    return Math.max(this.me.min_speed - total(this.#others, (leg) => leg.forward), 0);
  }

  /**
   * The requested options that are possible together.
   * @returns {OptionValues}
   */
  get optionValues() {
    const chosen = this.offered.filter(({ value }) => value !== undefined);
    return Object.fromEntries(chosen.map(({ option, value }) => [option.field, value]));
  }

  /**
   * The options that the aircraft can use now, each with its choices and its current value.
   * @returns {{option: OrderOption, choices: Value[], value: Value | undefined}[]}
   */
  get offered() {
    /** @type {Record<string, Value | undefined>} */
    const earlier = {};
    return (this.me.engine_stalled ? [BAIL_OUT] : ORDER_OPTIONS).flatMap((option) => {
      const choices = option.choices(this.view, earlier, this.rules);
      earlier[option.field] = choices.find((choice) => choice === this.#requested[option.field]);
      return choices.length ? [{ option, choices, value: earlier[option.field] }] : [];
    });
  }

  /**
   * @param {keyof OptionValues} field
   * @param {Value | undefined} value
   */
  choose(field, value) {
    this.#requested[field] = value;
  }

  /**
   * Steps an option to its next choice, and after the last one back to its default.
   * @param {keyof OptionValues} field
   */
  cycle(field) {
    const offer = this.offered.find(({ option }) => option.field === field);
    if (offer) this.choose(field, offer.choices[offer.choices.indexOf(offer.value ?? "") + 1]);
  }

  /**
   * Sets one part of the selected leg, within what the other legs leave.
   * @param {keyof Leg} part
   * @param {number} value
   */
  set(part, value) {
    const steps = this.rules.max_steps - total(this.#others, (leg) => Math.abs(leg.turn));
    const room = this.points - pointsOf(this.#others, this.rules);
    const [least, most] = {
      forward: [0, room],
      turn: [-steps, steps],
      climb: [-room / this.rules.points_per_level_down, room / this.rules.points_per_level_up],
    }[part];
    this.#requestedLegs[this.selected][part] = Math.trunc(clamp(value, least, most)) || 0;
  }

  /**
   * Changes one part of the selected leg. Slowing stops once at the minimum speed, so that a stall takes one
   * more press.
   * @param {keyof Leg} part
   * @param {number} by
   */
  adjust(part, by) {
    const now = this.leg[part];
    const stops = part === "forward" && now > this.leastForward;
    this.set(part, stops ? Math.max(now + by, this.leastForward) : now + by);
  }

  /** Splits the selected leg in two. The new second half is straight. */
  addLeg() {
    if (this.#requestedLegs.length === this.rules.max_legs) return;
    this.#requestedLegs = this.legs;
    const forward = Math.floor(this.leg.forward / 2);
    this.#requestedLegs[this.selected].forward -= forward;
    this.#requestedLegs.splice(++this.selected, 0, { forward, turn: 0, climb: 0 });
  }

  /**
   * Removes the selected leg, and gives its length to a neighbour. The only leg becomes straight and level.
   */
  dropLeg() {
    const [{ forward }] = this.#requestedLegs.splice(this.selected, 1);
    this.selected = Math.max(this.selected - 1, 0);
    this.#requestedLegs[this.selected] ??= { forward: 0, turn: 0, climb: 0 };
    this.#requestedLegs[this.selected].forward += forward;
  }

  /** @param {number} index wraps round */
  select(index) {
    this.selected = (index + this.#requestedLegs.length) % this.#requestedLegs.length;
  }

  /**
   * Copies another draft's legs.
   * @param {OrderDraft} last
   */
  repeat(last) {
    [this.#requestedLegs, this.selected] = [last.legs, 0];
  }

  /**
   * Takes another order's legs and options in place of its own.
   * @param {wire.Order} order
   */
  adopt(order) {
    const other = new OrderDraft(this.view, this.rules, order);
    [this.#requestedLegs, this.#requested, this.selected] = [other.#requestedLegs, other.#requested, 0];
  }

  get #others() {
    return this.legs.filter((_, index) => index !== this.selected);
  }
}
