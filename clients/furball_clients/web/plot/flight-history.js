/** @import { Event, View } from "../net/protocol.js" */
/** @import { Pose } from "./geometry.js" */
/** @import { Counter } from "./scene.js" */
import { distanceM, poseOf, samplePath } from "./geometry.js";
import { pathsOf } from "./timeline.js";

const KEPT_TURNS = 4;
const JOINED_M = 0.5;

/** The last few turns, from which the plot gets its trails, its parachutes and the zone's holder. */
export class FlightHistory {
  /** @type {{events: Event[], tracks: Map<string, Pose[]>}[]} */
  #turns = [];
  /**
   * Each turn's sampled paths, cached because a replay passes the same turns in every frame.
   * @type {WeakMap<Event[], Map<string, Pose[]>>}
   */
  #tracks = new WeakMap();

  /** @param {Event[][]} turns oldest first */
  replace(turns) {
    this.#turns = [];
    for (const events of turns.slice(-KEPT_TURNS)) this.add(events);
  }

  /** @param {Event[]} events */
  add(events) {
    const tracks =
      this.#tracks.get(events) ?? new Map([...pathsOf(events)].map(([id, path]) => [id, samplePath(path)]));
    this.#tracks.set(events, tracks);
    this.#turns = [...this.#turns.filter((turn) => turn.events !== events), { events, tracks }].slice(
      -KEPT_TURNS,
    );
  }

  /**
   * Returns the poses that lead up to a counter, oldest first. A track that does not join on, as after a
   * missed turn, is left out.
   * @param {Counter} counter
   * @param {number} impulses of the turn being played
   */
  trail(counter, impulses) {
    let trail = counter.path ? samplePath(counter.path, impulses) : [counter];
    const start = counter.path && poseOf(counter.path[0]);
    for (const { tracks } of [...this.#turns].reverse()) {
      const track = tracks.get(counter.id);
      if (!track || distanceM(track[track.length - 1], trail[0]) > JOINED_M) continue;
      const played = start && track[0].level === start.level && distanceM(track[0], start) <= JOINED_M;
      if (!played) trail = [...track.slice(0, -1), ...trail];
    }
    return trail;
  }

  /**
   * Returns the team that won a control point in the turn before a view.
   * @param {View} view
   */
  zoneHolder(view) {
    return this.#before(view)
      .at(-1)
      ?.events.find(({ kind }) => kind === "control-point")?.team;
  }

  /**
   * Returns where crew bailed out in the turns before a view.
   * @param {View} view
   */
  parachutes(view) {
    const turns = this.#before(view);
    return turns.flatMap(({ events, tracks }, turn) =>
      events.flatMap(({ kind, unit = "" }, index) => {
        const pose = kind === "parachute" && tracks.get(unit)?.at(-1);
        return pose ? [{ ...pose, seed: index + 1, age: (turns.length - 1 - turn) / KEPT_TURNS }] : [];
      }),
    );
  }

  /**
   * Returns the turns up to the one that led to a view, or none if that turn was missed.
   * @param {View} view
   */
  #before({ aircraft }) {
    const leadsThere = this.#turns.map(({ tracks }) =>
      [...tracks].every(
        ([id, track]) => !aircraft[id] || distanceM(track[track.length - 1], aircraft[id]) <= JOINED_M,
      ),
    );
    return this.#turns.slice(0, leadsThere.lastIndexOf(true) + 1);
  }
}
