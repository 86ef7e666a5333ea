/** The parts of an order besides its legs, each with the values that this aircraft has a use for. */
/** @import * as wire from "../net/protocol.js" */
import { nearestEnemies, ownAircraft } from "./bearings.js";

const OPEN_FIRE_RANGES_M = [750, 600, 450, 300, 150];

/**
 * @typedef {Omit<wire.Order, "legs">} Settings
 * @typedef {string | number | boolean} Value
 *
 * @typedef {object} Option
 * @property {keyof Settings} field
 * @property {string} key steps through the choices
 * @property {string} label
 * @property {(view: wire.View, above: Settings, rules: wire.OrderRules) => Value[]} choices besides the default; none hides it
 * @property {(rules: wire.OrderRules) => string} [unset] what the default is called; a switch has none
 * @property {(value: Value, view: wire.View) => string} [name]
 * @property {boolean} [carriesOver] into the next turn
 */

/** @typedef {(view: wire.View, above: Settings) => boolean} Test */

/** @type {Test} */
const hasGuns = (view, above) => !above.defensive && (ownAircraft(view).rounds ?? []).some(Boolean);

/** @type {Test} */
const fires = (view, above) => hasGuns(view, above) && above.bursts !== 0;

/** @type {Test} */
const seesAircraft = (view) => nearestEnemies(view, view.aircraft).length > 0;

/** @type {(view: wire.View, above: Settings) => string[]} */
function missiles(view, above) {
  const racks = Object.entries(ownAircraft(view).missiles ?? {}).filter(([, count]) => count > 0);
  return !above.defensive && seesAircraft(view, above) ? racks.map(([card]) => card) : [];
}

/** @type {Option} */
export const BAIL_OUT = { field: "bail_out", key: "e", label: "Bail out", choices: () => [true] };

/** @type {Option[]} An option's choices may depend on those above it. */
export const OPTIONS = [
  { field: "defensive", key: "d", label: "Fly defensively", choices: () => [true] },
  {
    field: "flare",
    key: "f",
    label: "Drop a flare",
    choices: (view, above) => (above.defensive && ownAircraft(view).flares ? [true] : []),
  },
  {
    field: "strafe",
    key: "g",
    label: "Strafe",
    unset: () => "nothing",
    choices: (view, above) => (hasGuns(view, above) ? nearestEnemies(view, view.ground) : []),
    name: (id, view) => `${view.ground[`${id}`].card} ${id}${view.ground[`${id}`].objective ? " ◆" : ""}`,
    carriesOver: true,
  },
  { field: "missile", key: "l", label: "Missile", unset: () => "hold", choices: missiles, name: missileName },
  {
    field: "target",
    key: "t",
    label: "Target",
    unset: () => "nearest",
    choices: (view, above) =>
      hasGuns(view, above) || missiles(view, above).length ? nearestEnemies(view, view.aircraft) : [],
    carriesOver: true,
  },
  {
    field: "bursts",
    key: "b",
    label: "Bursts",
    unset: (rules) => `up to ${rules.max_bursts}`,
    choices: (view, above, { max_bursts }) =>
      hasGuns(view, above) && !above.strafe ? [...Array(max_bursts).keys()].reverse() : [],
    name: (bursts) => (bursts ? `up to ${bursts}` : "hold fire"),
    carriesOver: true,
  },
  {
    field: "open_fire_m",
    key: "o",
    label: "Open fire",
    unset: () => "any range",
    choices: (view, above) => (fires(view, above) ? OPEN_FIRE_RANGES_M : []),
    name: (range) => `at ${range} m`,
    carriesOver: true,
  },
  {
    field: "aim",
    key: "a",
    label: "Aim for",
    unset: () => "airframe",
    choices: (view, above) =>
      fires(view, above) && !above.strafe && seesAircraft(view, above) ? ["engine", "crew"] : [],
    carriesOver: true,
  },
  {
    field: "maneuver_points",
    key: "m",
    label: "Extra points",
    unset: () => "none",
    choices: (_view, _above, rules) => rules.maneuver_point_choices.filter(Boolean),
    name: (points) => `try for ${points}`,
  },
  BAIL_OUT,
];

/**
 * @param {Value} card
 * @param {wire.View} view
 */
function missileName(card, view) {
  return `${card} (${ownAircraft(view).missiles?.[`${card}`]})`;
}
