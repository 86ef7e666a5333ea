/** Small elements and look-ups that several panels use. */
/** @import { View } from "../net/protocol.js" */
import { h } from "../ui/dom.js";
import { teamBadge } from "../ui/teams.js";

/**
 * Returns the aircraft or ground unit with this id, if the view has it.
 * @param {View} view
 * @param {string} id
 */
export function unitOf(view, id) {
  return Object.hasOwn(view.aircraft, id)
    ? view.aircraft[id]
    : Object.hasOwn(view.ground, id)
      ? view.ground[id]
      : undefined;
}

/**
 * Builds a team's badge, if the view has that team.
 * @param {View} view
 * @param {string | undefined} team
 */
export function badgeOf(view, team) {
  return team !== undefined && Object.hasOwn(view.teams, team) ? teamBadge(view.teams[team].index) : null;
}

/**
 * Returns the ids of a team's seats, spotted or not.
 * @param {View} view
 * @param {string} team
 */
export function seatsOf(view, team) {
  return Array.from({ length: view.teams[team].aircraft_count }, (_, place) => `${team}-${place + 1}`);
}

/**
 * Builds a bar that shows how much of something is left.
 * @param {string} label
 * @param {number} left
 * @param {number} full
 */
export function gauge(label, left, full) {
  const shown = Math.max(left, 0);
  const fill = h("span");
  fill.style.width = `${(100 * shown) / full}%`;
  const ariaProps = { role: "img", "aria-label": `${label}: ${shown} of ${full}` };
  return h("span", { class: 2 * shown > full ? "hp-gauge" : "hp-gauge low", ...ariaProps }, fill);
}

/**
 * Wraps text that a user typed, so that right-to-left text cannot reorder what is next to it.
 * @param {string} text
 */
export function userText(text, className = "") {
  return h("bdi", { class: className, title: text }, text);
}
