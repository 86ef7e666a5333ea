/** Team colours and badges. Each team has a shape too, so that nobody has to rely on colour. */
import { svg } from "./dom.js";

const PALETTE = { blue: "#6db8ff", red: "#ff7d70", green: "#79d98a", purple: "#d9a0ff" };
const OUTLINES = {
  circle: "M1 6a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  triangle: "M6 .6l5.8 10.4h-11.6z",
  square: "M1.4 1.4h9.2v9.2h-9.2z",
  diamond: "M6 0l6 6-6 6-6-6z",
};

/** By team index. Read it when drawing, since `assignTeamColours` may reorder it. */
export const TEAM_COLOURS = Object.values(PALETTE);

/**
 * Sets `TEAM_COLOURS` and `--team-0` to `--team-3` for a match. A team named after a colour gets that colour.
 * @param {string[]} teams their names, in index order
 */
export function assignTeamColours(teams) {
  const names = teams.map((team) => team.toLowerCase());
  const palette = new Map(Object.entries(PALETTE));
  const spare = [...palette].filter(([name]) => !names.includes(name)).map(([, colour]) => colour);
  TEAM_COLOURS.forEach((colour, index) => {
    TEAM_COLOURS[index] = palette.get(names[index]) ?? spare.shift() ?? colour;
    document.documentElement.style.setProperty(`--team-${index}`, TEAM_COLOURS[index]);
  });
}

/**
 * Returns a view's team names, in index order.
 * @param {{teams: Record<string, {index: number}>}} view
 */
export function teamNames({ teams }) {
  return Object.keys(teams).sort((one, other) => teams[one].index - teams[other].index);
}

/**
 * Builds the icon in a team's shape and colour.
 * @param {number} index
 */
export function teamBadge(index) {
  const outline = svg("path", { d: Object.values(OUTLINES)[index] });
  return svg("svg", { class: `badge team-${index}`, viewBox: "0 0 12 12", "aria-hidden": "true" }, outline);
}
