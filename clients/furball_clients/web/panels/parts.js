/** Pieces that several panels show. */
/** @import { View } from "../net/protocol.js" */
import { h } from "../ui/dom.js";
import { teamBadge } from "../ui/teams.js";

/**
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
 * @param {View} view
 * @param {string | undefined} team
 */
export function badgeOf(view, team) {
  return team !== undefined && Object.hasOwn(view.teams, team) ? teamBadge(view.teams[team].index) : null;
}

/**
 * A team's seats, spotted or not.
 * @param {View} view
 * @param {string} team
 */
export function seatsOf(view, team) {
  return Array.from({ length: view.teams[team].aircraft_count }, (_, place) => `${team}-${place + 1}`);
}

/**
 * @param {string} label
 * @param {number} left
 * @param {number} full
 */
export function gauge(label, left, full) {
  const shown = Math.max(left, 0);
  const fill = h("span");
  fill.style.width = `${(100 * shown) / full}%`;
  const told = { role: "img", "aria-label": `${label}: ${shown} of ${full}` };
  return h("span", { class: 2 * shown > full ? "hp-gauge" : "hp-gauge low", ...told }, fill);
}

/**
 * Text that a user typed, which must not turn its neighbours round if it reads from the right.
 * @param {string} text
 */
export function typed(text, className = "") {
  return h("bdi", { class: className, title: text }, text);
}
