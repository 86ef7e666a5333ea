/** @import { CommandView, Event, View } from "../net/protocol.js" */
/** @import { Result } from "../panels/result-card.js" */
/** @import { Shape } from "../plot/layers/sketches.js" */
import { applyPatch } from "../net/patch.js";

const FORMAT = 3;

/**
 * @typedef {[audience: number, event: Event][]} AudienceEvents
 * @typedef {{format: number, pilots: Record<string, string>, views: Record<string, View>, events: AudienceEvents}} Header
 * @typedef {{patches: Record<string, object>, events: AudienceEvents, pilots?: Record<string, string>, commands?: Record<string, CommandView>}} Turn
 * @typedef {{view: View, events: Event[], previous?: View}} Frame the match after a turn, what happened in it,
 *   and the match before it, once the turn's commands had been given
 */

/** A replay, parsed from its JSON lines and expanded into views. */
export class Replay {
  #header;
  /** @type {Turn[]} */
  #turns;

  /** @param {string} lines of JSON: the header, the turns and the ending */
  constructor(lines) {
    const entries = lines
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    this.#header = /** @type {Header} */ (entries.shift());
    if (this.#header.format > FORMAT) throw new Error("the replay is of a newer format than this viewer's");
    const ending = entries.pop();
    /** @type {Result} */
    this.result = ending.result;
    /** What the pilots drew, by seat and turn. @type {Record<string, Record<number, Shape[]>>} */
    this.sketches = ending.sketches ?? {};
    this.#turns = entries;
    this.turns = entries.length;
    const index = (/** @type {string} */ team) => this.#header.views[team].teams[team].index;
    /** The teams whose views it holds, in the scenario's order. */
    this.teams = Object.keys(this.#header.views).sort((one, other) => index(one) - index(other));
  }

  /**
   * Returns a frame for the start, and one for each turn.
   * @param {string} [team] only what it knew; everything by default
   * @returns {Frame[]}
   */
  frames(team) {
    const eventsByTurn = [this.#header, ...this.#turns].map((entry) => entry.events);
    const sides = (team === undefined ? this.teams : [team]).map((side) => this.#viewsOf(side));
    const views = sides[0].map((view, turn) =>
      team === undefined ? mergeTeamViews(sides.map((side) => side[turn])) : view,
    );
    const bit = team === undefined ? 0 : 1 << views[0].teams[team].index;
    return eventsByTurn.map((events, turn) => {
      return {
        view: views[turn],
        previous: turn ? withCommands(views[turn - 1], this.#turns[turn - 1].commands) : undefined,
        events: events.filter(([audience]) => (audience & bit) === bit).map(([, event]) => event),
      };
    });
  }

  /** @param {string} seat */
  teamOf(seat) {
    return this.teams.find((team) => this.#header.views[team].aircraft[seat]?.team === team);
  }

  /**
   * Returns the shapes that pilots drew as they chose their orders from a view: its team's, or everyone's.
   * @param {View} view
   */
  shapesOn({ team, turn }) {
    return Object.entries(this.sketches)
      .filter(([seat]) => team === undefined || this.teamOf(seat) === team)
      .flatMap(([, byTurn]) => byTurn[turn] ?? []);
  }

  /**
   * Returns who held each seat in a turn.
   * @param {number} turn
   * @returns {Record<string, string>}
   */
  pilotsIn(turn) {
    const entries = [this.#header, ...this.#turns.slice(0, turn)];
    return Object.fromEntries(entries.flatMap(({ pilots = {} }) => Object.entries(pilots)));
  }

  /** Returns everyone who flew each seat, as in "pursuit, then Ada". */
  credits() {
    const later = (/** @type {string} */ seat) =>
      this.#turns.slice(1).flatMap(({ pilots }) => pilots?.[seat] ?? []);
    const first = Object.entries(this.pilotsIn(1));
    return Object.fromEntries(first.map(([seat, name]) => [seat, [name, ...later(seat)].join(", then ")]));
  }

  /** @param {string} team */
  #viewsOf(team) {
    const views = [this.#header.views[team]];
    for (const [before, { patches }] of this.#turns.entries())
      views.push(applyPatch(views[before], patches[team]));
    return views;
  }
}

/**
 * Returns a view in which commands have been given. A team's view gets only that team's.
 * @param {View} view
 * @param {Turn["commands"]} commands by wingman
 * @returns {View}
 */
function withCommands(view, commands = {}) {
  const commanded = Object.entries(view.aircraft)
    .filter(([id, { team }]) => Object.hasOwn(commands, id) && (view.team ?? team) === team)
    .map(([id, aircraft]) => [id, { ...aircraft, command: commands[id] }]);
  return commanded.length
    ? { ...view, aircraft: { ...view.aircraft, ...Object.fromEntries(commanded) } }
    : view;
}

/**
 * Merges the teams' views into one that shows everything. Each unit is taken from its own team's view, which
 * hides nothing about it.
 * @param {View[]} views
 * @returns {View}
 */
function mergeTeamViews(views) {
  /** @param {"aircraft" | "ground" | "missiles"} kind */
  const owned = (kind) =>
    Object.fromEntries(
      views.flatMap((view) => Object.entries(view[kind]).filter(([, unit]) => unit.team === view.team)),
    );
  const units = { aircraft: owned("aircraft"), ground: owned("ground"), missiles: owned("missiles") };
  return { ...views[0], ...units, team: undefined, awaiting: views.flatMap((view) => view.awaiting) };
}
