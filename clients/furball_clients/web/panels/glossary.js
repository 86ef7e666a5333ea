import { h } from "../ui/dom.js";

const TERMS = [
  ["Level", "Height, in steps of 10 m. The ground is level 0."],
  [
    "Points",
    "What a turn’s flight costs: one buys 10 m forward, a 30° turn or a level of climb. Speed is the points spent.",
  ],
  [
    "Hit points",
    "The damage that a unit can still take. On the plot they are the bar under a damaged unit’s label.",
  ],
  [
    "AC",
    "Armour class: a shot hits if a d20 and its bonuses reach it. Speed and flying defensively add to it.",
  ],
  ["Edge", "Goes to the pilot who out-flew a nearby enemy: +4 to hit that enemy next turn."],
  ["Strain", "What hard turns take off your aim."],
  ["Flare", "Makes a heat-seeker easier to shake off. You must be flying defensively."],
];

/** Builds the folded list that explains the game's words. */
export function glossary() {
  const terms = TERMS.map(([term, meaning]) =>
    h("p", { class: "glossary-term" }, h("b", term), `: ${meaning}`),
  );
  return h(
    "details",
    { class: "glossary" },
    h("summary", { class: "glossary-title" }, "What level, AC and edge mean"),
    terms,
  );
}
