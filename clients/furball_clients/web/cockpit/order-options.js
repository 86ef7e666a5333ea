/** An order's fields besides its legs, each with the values that the aircraft can use now. */
/** @import * as wire from "../net/protocol.js" */
import { nearestEnemies, ownAircraft } from "./bearings.js";

/** No gun reaches past 750 m, so that would be the same as "any range". */
const OPEN_FIRE_RANGES_M = [600, 450, 300, 150];
/** With a longer range, a head-on pass spends every burst on long shots. */
const FIGHTER_OPEN_FIRE_M = 450;

/**
 * @typedef {Omit<wire.Order, "legs">} OptionValues
 * @typedef {string | number | boolean} Value
 *
 * @typedef {object} OrderOption
 * @property {keyof OptionValues} field
 * @property {string} key the key that steps through the choices
 * @property {string} label
 * @property {(view: wire.View, earlier: OptionValues, rules: wire.OrderRules) => Value[]} choices the values
 *   besides the default; with none, the option is hidden
 * @property {(rules: wire.OrderRules) => string} [defaultLabel] the default's name; a toggle has none
 * @property {(value: Value, view: wire.View) => string} [name]
 * @property {boolean} [carriesOver] whether the next turn's draft keeps it
 */

/** @typedef {(view: wire.View, earlier: OptionValues) => boolean} Condition */

/** @type {Condition} */
const hasGuns = (view, earlier) => !earlier.defensive && (ownAircraft(view).rounds ?? []).some(Boolean);

/** @type {Condition} */
const fires = (view, earlier) => hasGuns(view, earlier) && earlier.bursts !== 0;

/** @type {Condition} */
const seesAircraft = (view) => nearestEnemies(view, view.aircraft).length > 0;

/** @type {(view: wire.View, earlier: OptionValues) => string[]} */
function missiles(view, earlier) {
  const racks = Object.entries(ownAircraft(view).missiles ?? {}).filter(([, count]) => count > 0);
  return !earlier.defensive && seesAircraft(view, earlier) ? racks.map(([card]) => card) : [];
}

/** @type {OrderOption} */
export const BAIL_OUT = { field: "bail_out", key: "e", label: "Bail out", choices: () => [true] };

/** @type {OrderOption[]} An option's choices may depend on those above it. */
export const ORDER_OPTIONS = [
  { field: "defensive", key: "d", label: "Fly defensively", choices: () => [true] },
  {
    field: "flare",
    key: "f",
    label: "Drop a flare",
    choices: (view, earlier) => (earlier.defensive && ownAircraft(view).flares ? [true] : []),
  },
  {
    field: "strafe",
    key: "g",
    label: "Strafe",
    defaultLabel: () => "nothing",
    choices: (view, earlier) => (hasGuns(view, earlier) ? nearestEnemies(view, view.ground) : []),
    name: (id, view) => `${view.ground[`${id}`].card} ${id}${view.ground[`${id}`].objective ? " ◆" : ""}`,
    carriesOver: true,
  },
  {
    field: "missile",
    key: "l",
    label: "Missile",
    defaultLabel: () => "hold",
    choices: missiles,
    name: missileName,
  },
  {
    field: "target",
    key: "t",
    label: "Target",
    defaultLabel: () => "nearest",
    choices: (view, earlier) =>
      hasGuns(view, earlier) || missiles(view, earlier).length ? nearestEnemies(view, view.aircraft) : [],
    carriesOver: true,
  },
  {
    field: "bursts",
    key: "b",
    label: "Bursts",
    defaultLabel: (rules) => `up to ${rules.max_bursts}`,
    choices: (view, earlier, { max_bursts }) =>
      hasGuns(view, earlier) && !earlier.strafe ? [...Array(max_bursts).keys()].reverse() : [],
    name: (bursts) => (bursts ? `up to ${bursts}` : "hold fire"),
    carriesOver: true,
  },
  {
    field: "open_fire_m",
    key: "o",
    label: "Open fire",
    defaultLabel: () => "any range",
    choices: (view, earlier) => (fires(view, earlier) ? OPEN_FIRE_RANGES_M : []),
    name: (range) => `at ${range} m`,
    carriesOver: true,
  },
  {
    field: "aim",
    key: "a",
    label: "Aim for",
    defaultLabel: () => "airframe",
    choices: (view, earlier) =>
      fires(view, earlier) && !earlier.strafe && seesAircraft(view, earlier) ? ["engine", "crew"] : [],
    carriesOver: true,
  },
  {
    field: "maneuver_points",
    key: "m",
    label: "Extra points",
    defaultLabel: () => "none",
    choices: (_view, _above, rules) => rules.maneuver_point_choices.filter(Boolean),
    name: (points) => `try for ${points}`,
  },
  BAIL_OUT,
];

/**
 * Returns the range at which the first order opens fire. There is none for an aircraft with gunners, who would
 * sit silent while they were shot at from further off.
 * @param {wire.View} view
 */
export function firstOpenFireM(view) {
  const hasGunners = view.cards.aircraft?.[ownAircraft(view).card].guns?.some((group) => group.arc);
  return hasGunners ? undefined : FIGHTER_OPEN_FIRE_M;
}

/**
 * @param {Value} card
 * @param {wire.View} view
 */
function missileName(card, view) {
  return `${card} (${ownAircraft(view).missiles?.[`${card}`]})`;
}
