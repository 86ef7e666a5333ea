/** A turn's events as the lines of a log, each with the weight it deserves. */
/** @import { Event } from "../net/protocol.js" */
import { describeAttack, describeRoll, itemise } from "./rolls.js";
import { sentence } from "./sentences.js";

/**
 * @typedef {"routine" | "plain" | "notable" | "grave"} Weight a short account leaves out the routine
 *
 * @typedef {object} Line
 * @property {Event} event
 * @property {string} text
 * @property {string} roll empty if there was none
 * @property {string[]} parts the roll's modifiers
 * @property {Weight} weight
 */

const ATTACKS = ["burst", "ground-fire", "strafe-attack"];
const ROUTINE = ["initiative", "flight", "missile-flight", "contest", "crew-hit", "revealed"];
/** They would bury the shots, so a short account has them only for the reader's own aircraft. */
const PERSONAL = ["maneuver-points", "edge", "airframe-stress", "engine-check", "stall-recovery", "fall"];
const GRAVE = ["crash", "wreck", "lost", "crew-killed", "team-out"];
const NOTABLE = [
  "stall",
  "blackout",
  "critical",
  "damage",
  "wound",
  "engine-stall",
  "engine-weakened",
  "missile-launch",
  "missile-hit",
  "parachute",
];

/**
 * @param {Event[]} events
 * @param {string} [seat] the reader's
 */
export function account(events, seat) {
  /** @type {Line[]} */
  const lines = [];
  /** @type {Line | undefined} a hit whose damage is still to be told */
  let hit;
  for (const event of events) {
    const line = lineOf(event);
    if (PERSONAL.includes(event.kind) && !concerns(event, seat)) line.weight = "routine";
    if (ATTACKS.includes(event.kind)) hit = event.roll?.outcome === "success" ? line : undefined;
    if (
      hit &&
      event.kind === "damage" &&
      event.unit === hit.event.unit &&
      event.target === hit.event.target
    ) {
      hit.roll += `, ${event.amount} damage`;
      hit.parts.push(`Damage: ${line.roll}`);
      line.weight = "routine";
      hit = undefined;
    }
    lines.push(line);
  }
  return lines;
}

/**
 * @param {Event} event
 * @param {string | undefined} seat
 */
export function concerns({ unit, target }, seat) {
  return seat !== undefined && [unit, target].includes(seat);
}

/**
 * @param {Event} event
 * @returns {Line}
 */
function lineOf(event) {
  const { roll } = event;
  const isAttack = ATTACKS.includes(event.kind);
  return {
    event,
    text: sentence(event),
    roll: roll ? (isAttack ? describeAttack : describeRoll)(roll) : "",
    parts: roll ? itemise(roll, isAttack) : [],
    weight: weightOf(event),
  };
}

/**
 * @param {Event} event
 * @returns {Weight}
 */
function weightOf({ kind, roll, amount }) {
  const passed = roll?.outcome === "success";
  if (GRAVE.includes(kind)) return "grave";
  if (NOTABLE.includes(kind) || (ATTACKS.includes(kind) && passed)) return "notable";
  const uneventful =
    (kind === "airframe-stress" && !amount) ||
    (kind === "blackout-task" && passed) ||
    (kind === "spotted" && roll?.outcome === "failure");
  return uneventful || ROUTINE.includes(kind) ? "routine" : "plain";
}
