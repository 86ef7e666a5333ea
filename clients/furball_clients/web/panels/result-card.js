/** @import { Ended, View } from "../net/protocol.js" */
import { SENTENCES } from "../sentences.js";
import { h } from "../ui/dom.js";
import { capitalise, plural, unhyphenate } from "../ui/format.js";
import { teamNames } from "../ui/teams.js";
import { decidingRule } from "./narration.js";
import { badgeOf, seatsOf, userText } from "./widgets.js";

/** @typedef {Pick<Ended, "winner" | "reason" | "turns" | "scores" | "fates">} Result */

const DECIDED = new Map(Object.entries(SENTENCES.reasons));
const CUT_SHORT = new Map([
  ["abandoned", "Abandoned"],
  ["rules-changed", "The server's rules changed"],
  ["failed", "The server failed"],
]);

/**
 * Builds the card that says who won and how, the scores, and what became of each crew.
 * @param {Result} result
 * @param {View} view the final view
 * @param {Record<string, string>} names who flew each seat
 */
export function resultCard(result, view, names = {}) {
  const { winner, reason, turns } = result;
  const verdict =
    winner === null ? [CUT_SHORT.has(reason) ? "Cut short" : "A draw"] : ["Team ", userText(winner), " wins"];
  const how = DECIDED.get(reason) ?? CUT_SHORT.get(reason) ?? unhyphenate(reason);
  const rule = decidingRule(result, view);
  return h(
    "section",
    { class: "result-card", "aria-label": "Result" },
    h("h2", {}, badgeOf(view, winner ?? undefined), h("span", {}, ...verdict)),
    h("p", { class: "result-how" }, `${capitalise(how)} after ${plural(turns, "turn")}`),
    rule && h("p", { class: "result-rule" }, `${rule}.`),
    h(
      "div",
      { class: "result-teams" },
      ...teamNames(view).map((team) => teamPart(result, view, team, names)),
    ),
  );
}

/**
 * Builds one team's score and seats.
 * @param {Result} result
 * @param {View} view
 * @param {string} team
 * @param {Record<string, string>} names
 */
function teamPart(result, view, team, names) {
  const scored = Object.hasOwn(result.scores, team);
  const score =
    scored && h("span", { class: "score-points" }, h("small", {}, "score "), String(result.scores[team]));
  const seats = seatsOf(view, team).map((seat) => {
    const fates = result.fates[seat] ?? [];
    const pilot = h("span", { class: "result-fate", "data-fate": fates[0] ?? "" }, describeFates(fates));
    return h("li", {}, userText(seat, "score-id"), userText(names[seat] ?? "", "score-name"), pilot);
  });
  return h(
    "div",
    { class: "score-team" },
    h("h3", {}, badgeOf(view, team), userText(team), score),
    h("ul", {}, ...seats),
  );
}

/**
 * Says what became of a crew, such as "pilot wounded; 7 bailed out, 2 killed".
 * @param {string[]} fates the pilot's first
 */
function describeFates([pilot, ...others]) {
  if (!others.length) return unhyphenate(pilot ?? "");
  if (others.every((fate) => fate === pilot)) return `all ${others.length + 1} ${unhyphenate(pilot)}`;
  const counts = [...new Set(others)].map(
    (fate) => `${others.filter((it) => it === fate).length} ${unhyphenate(fate)}`,
  );
  return `pilot ${unhyphenate(pilot)}; ${counts.join(", ")}`;
}
