/** The server's facts, as the lobby says them. */
/** @import { MatchInfo, Welcome } from "../net/protocol.js" */
import { count } from "../panels/words.js";

/** @type {[string, number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
];

/** The built-in pilots, in the order of their ratings. */
const GRADES = new Map([
  ["random", "harmless"],
  ["pursuit", "easy"],
  ["tactician", "fair"],
  ["search", "hard"],
  ["trained", "ace"],
]);

/** @param {number} seconds */
export function span(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size || seconds === size) ?? ["second", 1];
  return count(size === 1 ? seconds : Math.floor(seconds / size), unit);
}

/** @param {number} seconds */
export function clock(seconds) {
  return seconds ? `${span(seconds)} a turn` : "No clock";
}

/** @param {string} id */
export function titled(id) {
  return id.replace(/^./, (first) => first.toUpperCase());
}

/**
 * @param {Welcome} welcome
 * @param {string} id
 */
export function scenarioName(welcome, id) {
  return welcome.scenarios[id]?.name ?? id;
}

/**
 * @param {Welcome} welcome
 * @returns {[string, string][]} the smallest first
 */
export function scenarioOptions(welcome) {
  const options = Object.entries(welcome.scenarios).map(([id, { name, teams }]) => {
    const sides = Object.values(teams).map((seats) => seats.length);
    const size = sides.includes(0) ? "ground attack" : sides.join(" v ");
    return {
      id,
      text: `${name} · ${size}`,
      rank: sides.includes(0) ? 99 : Object.values(teams).flat().length,
    };
  });
  return options.sort((one, other) => one.rank - other.rank).map(({ id, text }) => [id, text]);
}

/**
 * @param {Welcome} welcome
 * @returns {[string, string][]}
 */
export function pilotOptions(welcome) {
  return welcome.pilots.map((pilot) => [pilot, titled(pilot)]);
}

/**
 * @param {[string, string]} option a pilot's
 * @returns {[string, string]}
 */
export function graded([pilot, text]) {
  return [pilot, GRADES.has(pilot) ? `${text} · ${GRADES.get(pilot)}` : text];
}

/** @param {string} seat */
export function teamOf(seat) {
  return seat.replace(/-\d+$/, "");
}

/**
 * Such as "Ada, Bo v trained ×2".
 * @param {MatchInfo} info
 */
export function lineUp({ names, open_seats, state }) {
  /** @type {Map<string, Map<string, number>>} */
  const teams = new Map();
  for (const [seat, name] of Object.entries(names)) {
    if (state === "waiting" && open_seats.includes(seat)) continue;
    const fliers = teams.get(teamOf(seat)) ?? new Map();
    teams.set(teamOf(seat), fliers.set(name, (fliers.get(name) ?? 0) + 1));
  }
  const side = (/** @type {Map<string, number>} */ fliers) =>
    [...fliers].map(([name, seats]) => (seats > 1 ? `${name} ×${seats}` : name)).join(", ");
  return [...teams.values()].map(side).join(" v ") || "Nobody yet";
}

/** @param {MatchInfo} info */
export function outcome({ winner, reason }) {
  const how = reason?.replaceAll("-", " ");
  return winner ? `${titled(winner)} won (${how})` : `No winner (${how})`;
}
