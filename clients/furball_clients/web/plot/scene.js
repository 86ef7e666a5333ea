/** Scenes: a view turned into the counters to draw. */
/** @import { AircraftView, View, Waypoint } from "../net/protocol.js" */
/** @import { Cue } from "./effect-cues.js" */
/** @import { Pose } from "./geometry.js" */
import { bearing, METRES_PER_POINT, RADIANS_PER_HOUR } from "./geometry.js";

/**
 * @typedef {object} CounterState
 * @property {string} id
 * @property {"aircraft" | "ground" | "missile"} kind
 * @property {string} team
 * @property {string} shape an aircraft's silhouette; `armed` or `unarmed` on the ground
 * @property {number} health the part of its hit points that is left
 * @property {boolean} lost
 * @property {boolean} [down] a wreck that is no longer in the air
 * @property {boolean} [objective]
 * @property {boolean} [burning]
 * @property {boolean} [smoking]
 * @property {string} [impairment] why it is out of control
 * @property {string} [chasing] a missile's target
 * @property {Waypoint[]} [path] this turn's, while it is played
 * @typedef {CounterState & Pose} Counter
 *
 * @typedef {object} Scene
 * @property {View} view
 * @property {Counter[]} counters
 * @property {number} impulses how much of this turn's paths is flown
 * @property {number} seconds since the turn began
 * @property {Cue[]} cues the effects that are under way
 */

const DEPARTURES = ["left-arena", "withdrawn"]; // losses that leave no wreck

/**
 * Returns the scene for a view, with nothing in motion.
 * @param {View} view @returns {Scene}
 */
export function sceneAtRest(view) {
  const ids = [...Object.keys(view.ground), ...Object.keys(view.aircraft), ...Object.keys(view.missiles)];
  const present = ids.filter((id) => !DEPARTURES.includes(view.aircraft[id]?.lost ?? ""));
  return { view, counters: present.map((id) => counterOf(view, id)), impulses: 0, seconds: 0, cues: [] };
}

/**
 * Returns the counter for an aircraft, a ground unit or a missile.
 * @param {View} view @param {string} id @returns {Counter}
 */
export function counterOf(view, id) {
  if (id in view.aircraft) return aircraftCounter(view, id);
  return id in view.ground ? groundCounter(view, id) : missileCounter(view, id);
}

/** @param {View} view @param {string} id */
export function fullHp({ aircraft, ground, cards }, id) {
  return (id in aircraft ? cards.aircraft?.[aircraft[id].card] : cards.ground?.[ground[id]?.card])?.hp ?? 1;
}

/** @param {View} view @param {string} id @returns {Counter} */
function aircraftCounter(view, id) {
  const aircraft = view.aircraft[id];
  const { team, x_m, y_m, level, objective, burning } = aircraft;
  const health = Math.max(aircraft.hp, 0) / fullHp(view, id);
  const lost = Boolean(aircraft.lost);
  return {
    ...{ id, kind: "aircraft", team, x_m, y_m, level, objective, burning, health, lost },
    shape: view.cards.aircraft?.[aircraft.card]?.silhouette ?? "fighter",
    heading: aircraft.facing * RADIANS_PER_HOUR,
    down: !aircraft.airborne,
    smoking: lost || health <= 0.5 || aircraft.engine_damage > 0,
    impairment: impairmentOf(aircraft),
  };
}

/** @param {AircraftView} aircraft */
function impairmentOf(aircraft) {
  if (aircraft.engine_stalled) return "engine out";
  if (aircraft.stalled) return "stalled";
  return aircraft.blacked_out ? "blackout" : undefined;
}

/** @param {View} view @param {string} id @returns {Counter} */
function groundCounter(view, id) {
  const { team, x_m, y_m, objective, card, hp, lost } = view.ground[id];
  return {
    ...{ id, kind: "ground", team, x_m, y_m, objective, level: 0, heading: 0 },
    shape: view.cards.ground?.[card]?.guns ? "armed" : "unarmed",
    health: Math.max(hp, 0) / fullHp(view, id),
    lost: Boolean(lost),
    down: Boolean(lost) && !DEPARTURES.includes(lost ?? ""),
  };
}

/** @param {View} view @param {string} id @returns {Counter} */
function missileCounter(view, id) {
  const missile = view.missiles[id];
  const { team, x_m, y_m } = missile;
  return {
    ...{ id, kind: "missile", shape: "missile", team, x_m, y_m, health: 1, lost: false },
    level: missile.altitude_m / METRES_PER_POINT,
    heading: bearing(missile, view.aircraft[missile.target] ?? missile),
    chasing: missile.target,
  };
}

/**
 * Describes the plot in words, for a screen reader.
 * @param {View} view
 */
export function describePlot(view) {
  const fighting = Object.entries(view.aircraft).filter(([, aircraft]) => !aircraft.lost);
  const lines = fighting.map(([id, { x_m, y_m, level, facing }]) => {
    const east = `${Math.round(Math.abs(x_m))} m ${x_m < 0 ? "west" : "east"}`;
    const north = `${Math.round(Math.abs(y_m))} m ${y_m < 0 ? "south" : "north"}`;
    return `${id}${id === view.seat ? " (you)" : ""}: ${east}, ${north}, level ${level}, facing ${facing}.`;
  });
  return [`The plot, turn ${view.turn}.`, ...lines].join(" ");
}
