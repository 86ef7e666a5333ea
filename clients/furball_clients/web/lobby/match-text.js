/** Scenarios, pilots and match summaries, as the lobby words them. */
/** @import { MatchInfo, Roster, Welcome } from "../net/protocol.js" */
import { capitalise, describeSeconds } from "../ui/format.js";
import { playerName } from "../ui/player-name.js";

/** The built-in pilots that are not difficulties, in the order of their ratings. */
const STRENGTHS = new Map([
  ["random", "harmless"],
  ["pursuit", "easy"],
  ["tactician", "fair"],
  ["search", "hard"],
  ["trained", "ace"],
  ["champion", "top ace"],
]);

/** @param {number} seconds */
export function describeClock(seconds, bankSeconds = 0) {
  const bank = bankSeconds ? `, with ${describeSeconds(bankSeconds)} in hand` : "";
  return seconds ? `${describeSeconds(seconds)} a turn${bank}` : "No clock";
}

/**
 * Says what a player agrees to by taking a seat: the clock, and whether the match is rated.
 * @param {Roster} roster
 */
export function describeTerms({ turn_seconds, bank_seconds, rated, rematch }) {
  const clock = turn_seconds !== undefined && describeClock(turn_seconds, bank_seconds);
  return [rated && "Rated", rematch && "Rematch, not rated", clock].filter(Boolean).join(" · ");
}

/**
 * @param {Welcome} welcome
 * @param {string} id
 */
export function scenarioName(welcome, id) {
  return welcome.scenarios[id]?.name ?? id;
}

/**
 * Returns the server's scenarios as a menu's options.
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
 * Names one of the server's difficulties by its number, such as "Difficulty 2".
 * @param {Welcome} welcome
 * @param {string} pilot
 */
export function difficultyName({ difficulties = [] }, pilot) {
  return `Difficulty ${difficulties.indexOf(pilot) + 1}`;
}

/**
 * Returns the server's pilots as a menu's options: the difficulties in order, and then the others.
 * @param {Welcome} welcome
 * @returns {[string, string][]}
 */
export function pilotOptions(welcome) {
  const { difficulties = [], pilots } = welcome;
  const others = pilots.filter((pilot) => !difficulties.includes(pilot));
  return [...difficulties, ...others].map((pilot, place) => {
    const name = place < difficulties.length ? difficultyName(welcome, pilot) : capitalise(pilot);
    const strength =
      place === 0 && difficulties.length
        ? "easiest"
        : place === difficulties.length - 1
          ? "hardest"
          : STRENGTHS.get(pilot);
    return [pilot, strength ? `${name} · ${strength}` : name];
  });
}

/**
 * Returns the pilots as a menu of wingmen, which says of each whether it takes commands.
 * @param {Welcome} welcome
 * @returns {[string, string][]}
 */
export function wingmanOptions(welcome) {
  return pilotOptions(welcome).map(([pilot, text]) => [
    pilot,
    welcome.obedient_pilots?.includes(pilot) ? text : `${text} · no radio`,
  ]);
}

/** @param {string} seat */
export function teamOf(seat) {
  return seat.replace(/-\d+$/, "");
}

/**
 * Says who flies against whom, such as "Ada, Bo v trained ×2".
 * @param {MatchInfo} info
 */
export function describePlayers({ names, verified = [], open_seats, state }) {
  /** @type {Map<string, {name: string, verified: boolean, seats: number}[]>} */
  const teams = new Map();
  for (const [seat, name] of Object.entries(names)) {
    if (state === "waiting" && open_seats.includes(seat)) continue;
    const [players, marked] = [teams.get(teamOf(seat)) ?? [], verified.includes(seat)];
    const known = players.find((player) => player.name === name && player.verified === marked);
    if (known) known.seats++;
    else teams.set(teamOf(seat), [...players, { name, verified: marked, seats: 1 }]);
  }
  const sides = [...teams.values()].map((players) =>
    players.flatMap((player, place) => [
      place > 0 && ", ",
      playerName(player.name, player.verified),
      player.seats > 1 && ` ×${player.seats}`,
    ]),
  );
  return sides.length ? sides.flatMap((side, place) => [place > 0 && " v ", ...side]) : "Nobody yet";
}

/** @param {MatchInfo} info */
export function describeOutcome({ winner, reason }) {
  const how = reason?.replaceAll("-", " ");
  return winner ? `${capitalise(winner)} won (${how})` : `No winner (${how})`;
}
