/** An order being plotted. It keeps within the points on offer, and the server judges the rest. */
/** @import * as wire from "../net/protocol.js" */
/** @import { Option, Settings, Value } from "./options.js" */
import { clamp } from "../plot/geometry.js";
import { ownAircraft } from "./bearings.js";
import { BAIL_OUT, OPTIONS } from "./options.js";

/** From farther off, a head-on pass spends every burst on long shots. */
const FIRST_OPEN_FIRE_M = 450;

/** @typedef {Required<wire.Leg>} Leg */

/**
 * What legs cost, at the server's prices.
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
 * @template {wire.Leg} One
 * @param {One[]} legs
 * @param {(leg: One) => number} measure
 */
export function total(legs, measure) {
  return legs.reduce((sum, leg) => sum + measure(leg), 0);
}

export class Draft {
  /** The leg that the controls work on. */
  selected = 0;
  /** @type {Leg[]} as asked for, so that forward points given up to a climb come back without it */
  #wanted;
  /** @type {Partial<Record<keyof Settings, unknown>>} */
  #wishes;

  /**
   * @param {wire.View} view
   * @param {wire.OrderRules} rules
   * @param {wire.Order} order
   */
  constructor(view, rules, { legs, ...wishes }) {
    this.rules = rules;
    this.view = view;
    this.me = ownAircraft(view);
    this.#wanted = legs.map((leg) => ({ forward: 0, turn: 0, climb: 0, ...leg }));
    this.#wishes = wishes;
  }

  /**
   * Straight and level at half speed, which leaves room to turn without blacking out.
   * @param {wire.View} view
   * @param {wire.OrderRules} rules
   */
  static first(view, rules) {
    const me = ownAircraft(view);
    const forward = Math.max(Math.floor(me.top_speed / 10) * 5, me.min_speed);
    return new Draft(view, rules, { legs: [{ forward }], open_fire_m: FIRST_OPEN_FIRE_M });
  }

  /**
   * Straight and level again, with the same speed and gunnery.
   * @param {wire.View} view
   */
  next(view) {
    const kept = OPTIONS.filter((option) => option.carriesOver).map(({ field }) => [
      field,
      this.#wishes[field],
    ]);
    const forward = Math.max(
      total(this.#wanted, (leg) => leg.forward),
      ownAircraft(view).min_speed,
    );
    return new Draft(view, this.rules, { ...Object.fromEntries(kept), legs: [{ forward }] });
  }

  /** @returns {wire.Order} */
  get order() {
    return { legs: this.legs, ...this.settings };
  }

  /** The legs, the longest shortened until they fit the points. */
  get legs() {
    const legs = this.#wanted.map((leg) => ({ ...leg }));
    for (let over = pointsOf(legs, this.rules) - this.points; over > 0; over--) {
      const longest = legs.reduce((best, leg) => (leg.forward > best.forward ? leg : best));
      longest.forward = Math.max(longest.forward - 1, 0);
    }
    return legs;
  }

  get leg() {
    return this.legs[this.selected];
  }

  get points() {
    return this.me.points + (this.settings.maneuver_points ?? 0);
  }

  /** The selected leg's forward points with which the whole order has the aircraft's minimum speed. */
  get leastForward() {
    return Math.max(this.me.min_speed - total(this.#others, (leg) => leg.forward), 0);
  }

  /** @returns {Settings} as many of the wishes as go together */
  get settings() {
    const chosen = this.offered.filter(({ value }) => value !== undefined);
    return Object.fromEntries(chosen.map(({ option, value }) => [option.field, value]));
  }

  /** @returns {{option: Option, choices: Value[], value: Value | undefined}[]} */
  get offered() {
    /** @type {Record<string, Value | undefined>} */
    const above = {};
    return (this.me.engine_stalled ? [BAIL_OUT] : OPTIONS).flatMap((option) => {
      const choices = option.choices(this.view, above, this.rules);
      above[option.field] = choices.find((choice) => choice === this.#wishes[option.field]);
      return choices.length ? [{ option, choices, value: above[option.field] }] : [];
    });
  }

  /**
   * @param {keyof Settings} field
   * @param {Value | undefined} value
   */
  choose(field, value) {
    this.#wishes[field] = value;
  }

  /** @param {keyof Settings} field */
  cycle(field) {
    const offer = this.offered.find(({ option }) => option.field === field);
    if (offer) this.choose(field, offer.choices[offer.choices.indexOf(offer.value ?? "") + 1]);
  }

  /**
   * Change the selected leg.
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
    this.#wanted[this.selected][part] = Math.trunc(clamp(value, least, most)) || 0;
  }

  /**
   * Slowing stops once at the minimum speed, so that a stall takes one more press.
   * @param {keyof Leg} part
   * @param {number} by
   */
  nudge(part, by) {
    const now = this.leg[part];
    const stops = part === "forward" && now > this.leastForward;
    this.set(part, stops ? Math.max(now + by, this.leastForward) : now + by);
  }

  /** A straight leg takes over the second half of the selected one's length. */
  addLeg() {
    if (this.#wanted.length === this.rules.max_legs) return;
    this.#wanted = this.legs;
    const forward = Math.floor(this.leg.forward / 2);
    this.#wanted[this.selected].forward -= forward;
    this.#wanted.splice(++this.selected, 0, { forward, turn: 0, climb: 0 });
  }

  /** Its length goes to a neighbour. Dropping the only leg leaves straight and level flight. */
  dropLeg() {
    const [{ forward }] = this.#wanted.splice(this.selected, 1);
    this.selected = Math.max(this.selected - 1, 0);
    this.#wanted[this.selected] ??= { forward: 0, turn: 0, climb: 0 };
    this.#wanted[this.selected].forward += forward;
  }

  /** @param {number} index wraps round */
  select(index) {
    this.selected = (index + this.#wanted.length) % this.#wanted.length;
  }

  /** @param {Draft} last whose legs to fly again */
  repeat(last) {
    [this.#wanted, this.selected] = [last.legs, 0];
  }

  get #others() {
    return this.legs.filter((_, index) => index !== this.selected);
  }
}
