import { distanceM, poseOf, sampled } from "./geometry.js";
import { pathsOf } from "./timeline.js";

/**
 * @typedef {import("../net/protocol.js").Event} Event
 * @typedef {import("../net/protocol.js").View} View
 * @typedef {import("./geometry.js").Pose} Pose
 * @typedef {import("./scene.js").Piece} Piece
 */

const KEPT_TURNS = 4;
const JOINED_M = 0.5;

/** The last few turns: where everything flew, and who took to a parachute. */
export class History {
  /** @type {{events: Event[], tracks: Map<string, Pose[]>}[]} */
  #turns = [];
  /** A scrubber hands over the same turns in every frame. @type {WeakMap<Event[], Map<string, Pose[]>>} */
  #tracks = new WeakMap();

  /** @param {Event[][]} turns oldest first */
  replace(turns) {
    this.#turns = [];
    for (const events of turns.slice(-KEPT_TURNS)) this.add(events);
  }

  /** @param {Event[]} events */
  add(events) {
    const tracks =
      this.#tracks.get(events) ?? new Map([...pathsOf(events)].map(([id, path]) => [id, sampled(path)]));
    this.#tracks.set(events, tracks);
    this.#turns = [...this.#turns.filter((turn) => turn.events !== events), { events, tracks }].slice(
      -KEPT_TURNS,
    );
  }

  /**
   * The poses that lead to a piece, oldest first. A track that does not join on, as after a missed turn, is left out.
   * @param {Piece} piece
   * @param {number} impulses of the turn being played
   */
  trail(piece, impulses) {
    let trail = piece.path ? sampled(piece.path, impulses) : [piece];
    const start = piece.path && poseOf(piece.path[0]);
    for (const { tracks } of [...this.#turns].reverse()) {
      const track = tracks.get(piece.id);
      if (!track || distanceM(track[track.length - 1], trail[0]) > JOINED_M) continue;
      const played = start && track[0].level === start.level && distanceM(track[0], start) <= JOINED_M;
      if (!played) trail = [...track.slice(0, -1), ...trail];
    }
    return trail;
  }

  /** The team that won a control point in the turn before a view. @param {View} view */
  holder(view) {
    return this.#before(view)
      .at(-1)
      ?.events.find(({ kind }) => kind === "control-point")?.team;
  }

  /** Those who jumped in the turns before a view, where they left their aircraft. @param {View} view */
  parachutes(view) {
    const turns = this.#before(view);
    return turns.flatMap(({ events, tracks }, turn) =>
      events.flatMap(({ kind, unit = "" }, index) => {
        const pose = kind === "parachute" && tracks.get(unit)?.at(-1);
        return pose ? [{ ...pose, seed: index + 1, age: (turns.length - 1 - turn) / KEPT_TURNS }] : [];
      }),
    );
  }

  /** The turns up to the one that left every aircraft where a view has it; none if that was missed. @param {View} view */
  #before({ aircraft }) {
    const leadsThere = this.#turns.map(({ tracks }) =>
      [...tracks].every(
        ([id, track]) => !aircraft[id] || distanceM(track[track.length - 1], aircraft[id]) <= JOINED_M,
      ),
    );
    return this.#turns.slice(0, leadsThere.lastIndexOf(true) + 1);
  }
}
