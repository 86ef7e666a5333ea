/** Advice on an order: the risks in its preview, and what a weapon needs before it will fire. */
/** @import { OrderDraft } from "./order-draft.js" */
/** @import * as wire from "../net/protocol.js" */
import { describeCommand, describeForecast } from "../panels/narration.js";
import { HIGH_BLACKOUT_RISK } from "../plot/layers/order-preview.js";
import { fill, h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { describePosition, nearestEnemies, ownAircraft } from "./bearings.js";

/** @typedef {{text: string, tone: "danger" | "caution" | "good" | "plain"}} Message */

/**
 * Returns the messages whose condition holds.
 * @param {[unknown, Message["tone"], string][]} candidates each a condition, a tone and a text
 * @returns {Message[]}
 */
export function applicable(candidates) {
  return candidates.filter(([applies]) => applies).map(([, tone, text]) => ({ text, tone }));
}

/**
 * Returns the warnings and reminders for an order, the most serious first.
 * @param {OrderDraft} draft
 * @param {wire.Preview} preview
 */
export function advice(draft, preview) {
  const { optionValues, view, me } = draft;
  const seekers = Object.values(view.missiles)
    .filter((missile) => missile.target === view.seat)
    .map((missile) => view.cards.missiles?.[missile.card].seeker);
  const missile = view.cards.missiles?.[optionValues.missile ?? ""];
  const mayDecoy = seekers.includes("infrared") && me.flares && !optionValues.flare;
  const fields = draft.offered.map(({ option }) => option.field);
  const ignoresGroundTargets =
    fields.includes("strafe") && !fields.includes("target") && !optionValues.strafe;
  const aspect = missile?.seeker === "infrared" ? ", from behind" : "";
  return applicable([
    [preview.crashes, "danger", "You will hit the ground."],
    [preview.leaves_arena, "danger", "You will leave the arena and be lost."],
    [preview.stalls, "danger", `You will stall: fly at least ${me.min_speed} forward.`],
    [optionValues.bail_out, "danger", describeBailOut(draft.rules, preview)],
    [
      preview.blackout_chance >= HIGH_BLACKOUT_RISK,
      "danger",
      `You ${preview.blackout_chance < 1 ? "may" : "will"} black out: slow down or turn less.`,
    ],
    [
      mayDecoy,
      "danger",
      `A heat-seeker is after you: ${optionValues.defensive ? "" : "fly defensively and "}drop a flare.`,
    ],
    [
      seekers.length && !mayDecoy && !optionValues.defensive,
      "danger",
      `A missile is after you: fly defensively.${seekers.includes("infrared") && !me.flares ? " You have no flares." : ""}`,
    ],
    [optionValues.flare && !seekers.includes("infrared"), "caution", "No heat-seeker is after you to decoy."],
    ...heldFireWarnings(optionValues, preview),
    [missile, "caution", `Launches at ${missile?.min_range_m}–${missile?.max_range_m} m, nose on${aspect}.`],
    [ignoresGroundTargets, "caution", "Tap a ground unit to strafe it."],
    [preview.strain, "caution", `Strain ${preview.strain} spoils your aim.`],
    [preview.damage_rolls, "caution", `The airframe may lose ${preview.damage_rolls} hp.`],
    [optionValues.maneuver_points, "caution", `${percent(preview.maneuver_chance)} to win the extra points.`],
    [optionValues.defensive, "plain", "Harder to hit, but no attacks and no hold on the zone."],
    [preview.ends_in_zone && !optionValues.defensive, "good", "Ends in the zone."],
  ]);
}

/**
 * Returns a warning for each weapon that the server does not expect to fire. It leaves out the guns of a player
 * who flies defensively, or is still far from the enemy and has chosen no target.
 * @param {OrderDraft["optionValues"]} optionValues
 * @param {wire.Preview} preview
 * @returns {[boolean, Message["tone"], string][]}
 */
function heldFireWarnings({ defensive, target }, { held_fire = [] }) {
  return held_fire.map((event) => [
    !defensive && !(event.kind === "guns-held" && event.detail === "range" && !target),
    "caution",
    `${describeForecast(event)}.`,
  ]);
}

/**
 * Says what an order to bail out will do.
 * @param {wire.OrderRules} rules
 * @param {wire.Preview} preview
 */
function describeBailOut({ lowest_bail_out_level: lowest = 0 }, { path }) {
  const [, , level] = path[path.length - 1];
  return level >= lowest
    ? "Bailing out gives the aircraft up."
    : `Too low to bail out: you stay aboard unless the turn ends at level ${lowest} or above.`;
}

/**
 * Returns the order's chosen target, or else the nearest enemy.
 * @param {OrderDraft} draft
 * @returns {string | undefined}
 */
export function targetOf({ view, optionValues }) {
  const [nearest] = [...nearestEnemies(view, view.aircraft), ...nearestEnemies(view, view.ground)];
  return optionValues.strafe ?? optionValues.target ?? nearest;
}

/**
 * Says what a teammate has commanded the player to do, or nothing if none has.
 * @param {wire.View} view
 */
export function describeOwnCommand(view) {
  const { command } = ownAircraft(view);
  return command ? `${describeCommand("you", command)}.` : "";
}

/**
 * Says where the order's target is.
 * @param {OrderDraft} draft
 */
export function describeContact(draft) {
  const [view, id] = [draft.view, targetOf(draft)];
  return id
    ? `${id}: ${describePosition(view, view.aircraft[id] ?? view.ground[id])}`
    : "No enemy in sight yet.";
}

/**
 * Says how this seat's team wins.
 * @param {wire.View} view
 */
export function describeGoal(view) {
  const defenders = Object.keys(view.teams).filter((team) => view.teams[team].has_objective);
  const attack = defenders.some((team) => team !== view.team)
    ? "Destroy the enemy’s objectives"
    : "Shoot the enemy down";
  const zone = view.zone
    ? `, or hold the zone between levels ${view.zone.floor} and ${view.zone.ceiling}`
    : "";
  return `${attack}${zone}.${defenders.includes(view.team ?? "") ? " Keep your own objectives alive." : ""}`;
}

/**
 * Shows messages in a live region. Unchanged text is left alone, or a screen reader would read it again.
 * @param {HTMLElement} region
 * @param {Message[]} messages
 */
export function showMessages(region, messages) {
  const spans = messages.map(({ text, tone }) => h("span", { class: tone }, `${text} `));
  if (spans.map((span) => span.textContent).join("") !== region.textContent) fill(region, spans);
}
