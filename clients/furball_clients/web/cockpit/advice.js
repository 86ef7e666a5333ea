/** The server's forecast in words, and reminders of what a weapon needs, since it is silent without. */
/** @import * as wire from "../net/protocol.js" */
/** @import { Draft } from "./draft.js" */
import { nearestEnemies, whereabouts } from "./bearings.js";

export const GRAVE_RISK = 0.25;

/** @typedef {{words: string, tone: "danger" | "caution" | "good" | "plain"}} Remark */

/** @param {number} chance */
export function percent(chance) {
  return `${Math.round(chance * 100)}%`;
}

/**
 * @param {[unknown, Remark["tone"], string][]} candidates each with whether it applies
 * @returns {Remark[]}
 */
export function applying(candidates) {
  return candidates.filter(([applies]) => applies).map(([, tone, words]) => ({ words, tone }));
}

/**
 * The gravest first.
 * @param {Draft} draft
 * @param {wire.Preview} preview
 */
export function advice(draft, preview) {
  const { settings, view, me } = draft;
  const seekers = Object.values(view.missiles)
    .filter((missile) => missile.target === view.seat)
    .map((missile) => view.cards.missiles?.[missile.card].seeker);
  const missile = view.cards.missiles?.[settings.missile ?? ""];
  const fixedGuns = view.cards.aircraft?.[me.card].guns?.some((group) => !group.arc);
  const dives = draft.legs.some((leg) => leg.climb < 0);
  const fields = draft.offered.map(({ option }) => option.field);
  const overlooksGround = fields.includes("strafe") && !fields.includes("target") && !settings.strafe;
  const aspect = missile?.seeker === "infrared" ? ", from behind" : "";
  return applying([
    [preview.crashes, "danger", "You will hit the ground."],
    [preview.leaves_arena, "danger", "You will leave the arena and be lost."],
    [preview.stalls, "danger", `You will stall: fly at least ${me.min_speed} forward.`],
    [settings.bail_out, "danger", "Bailing out gives the aircraft up."],
    [
      preview.blackout_chance >= GRAVE_RISK,
      "danger",
      `You ${preview.blackout_chance < 1 ? "may" : "will"} black out: slow down or turn less.`,
    ],
    [seekers.length && !settings.defensive, "danger", "A missile is after you: fly defensively."],
    [settings.flare && !seekers.includes("infrared"), "caution", "No heat-seeker is after you to decoy."],
    [settings.strafe && fixedGuns && !dives, "caution", "Dive, or your fixed guns cannot strafe."],
    [missile, "caution", `Launches at ${missile?.min_range_m}–${missile?.max_range_m} m, nose on${aspect}.`],
    [overlooksGround, "caution", "Tap a ground unit to strafe it."],
    [preview.strain, "caution", `Strain ${preview.strain} spoils your aim.`],
    [preview.damage_rolls, "caution", `The airframe may lose ${preview.damage_rolls} hp.`],
    [settings.maneuver_points, "caution", `${percent(preview.maneuver_chance)} to win the extra points.`],
    [settings.defensive, "plain", "Harder to hit, but no attacks and no hold on the zone."],
    [preview.ends_in_zone && !settings.defensive, "good", "Ends in the zone."],
  ]);
}

/**
 * Where the chosen target is, or else the nearest enemy.
 * @param {Draft} draft
 */
export function contact({ view, settings }) {
  const [nearest] = [...nearestEnemies(view, view.aircraft), ...nearestEnemies(view, view.ground)];
  const id = settings.strafe ?? settings.target ?? nearest;
  return id ? `${id}: ${whereabouts(view, view.aircraft[id] ?? view.ground[id])}` : "No enemy in sight yet.";
}

/** @param {wire.View} view */
export function goal(view) {
  const keepers = Object.keys(view.teams).filter((team) => view.teams[team].has_objective);
  const attack = keepers.some((team) => team !== view.team)
    ? "Destroy the enemy’s objectives"
    : "Shoot the enemy down";
  const zone = view.zone
    ? `, or hold the zone between levels ${view.zone.floor} and ${view.zone.ceiling}`
    : "";
  return `${attack}${zone}.${keepers.includes(view.team ?? "") ? " Keep your own objectives alive." : ""}`;
}
