import { ATTACKS, cuesFor } from "./cues.js";
import { along, bearing } from "./geometry.js";
import { END_OF_TURN, IMPULSES, Pacing } from "./pacing.js";
import { fullHp, pieceOf, sceneAtRest } from "./scene.js";

/**
 * @typedef {import("../net/protocol.js").View} View
 * @typedef {import("../net/protocol.js").Event} Event
 * @typedef {import("./scene.js").Piece} Piece
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {{previous?: View, view: View, events: Event[]}} Turn
 */

const ENDS_OF_FLIGHT = ["crash", "impact"];
const ENDS_OF_MISSILES = ["missile-hit", "missile-spent"];

/** One turn, as a scene for any moment of it. It only places what the events say happened. */
export class Timeline {
  #pacing;
  #cues;
  #previous;
  #paths;
  /** Everything that is seen in the turn, as it first was. @type {Map<string, Piece>} */
  #pieces;

  /** @param {Turn} turn */
  constructor({ view, previous = view, events }) {
    this.view = view;
    this.events = events;
    this.#previous = previous;
    this.#paths = pathsOf(events);
    this.#pacing = new Pacing(
      new Set(events.filter(({ kind }) => ATTACKS.includes(kind)).map((e) => e.impulse)),
    );
    this.#cues = cuesFor(events, this.#pacing);
    this.opening = sceneAtRest(previous);
    this.ending = sceneAtRest(view);
    this.#pieces = new Map([...this.ending.pieces, ...this.opening.pieces].map((piece) => [piece.id, piece]));
    const ends = this.#cues.map((cue) => cue.start + cue.length);
    this.seconds = Math.max(this.#pacing.secondsAt(END_OF_TURN), ...ends);
  }

  /** The last impulse whose events have happened. @param {number} seconds */
  reached(seconds) {
    return this.#pacing.reached(seconds);
  }

  /** @param {number} seconds @returns {Scene} */
  at(seconds) {
    if (seconds >= this.seconds) return this.ending;
    const reached = this.reached(seconds);
    const impulses = this.#pacing.flown(seconds);
    const cues = this.#cues.filter((cue) => seconds > cue.start && seconds < cue.start + cue.length);
    if (reached === END_OF_TURN) {
      const pieces = this.ending.pieces.map((piece) => ({ ...piece, path: this.#paths.get(piece.id) }));
      return { view: this.view, pieces, impulses, seconds, cues };
    }
    const past = seconds > 0 ? this.events.filter((event) => event.impulse <= reached) : [];
    const pieces = [...this.#pieces.values()]
      .filter((piece) => this.#isSeen(piece, past))
      .map((piece) => this.#flown(this.#hurt(piece, past), impulses));
    return { view: this.#previous, pieces, impulses, seconds, cues };
  }

  /** The whole turn as one picture, for those who want no motion: its end, with every shot in mid-air. @returns {Scene} */
  still() {
    const shots = this.#cues.filter(({ kind }) => kind === "tracer" || kind === "strip");
    const cues = shots.map((cue) => ({ ...cue, start: this.seconds - cue.length / 2, still: true }));
    return { ...this.at(this.#pacing.secondsAt(END_OF_TURN)), seconds: this.seconds, cues };
  }

  /** Where a unit or missile was after so many impulses. @param {string} id @param {number} impulses */
  pose(id, impulses) {
    const piece = this.#pieces.get(id);
    return piece && this.#flown(piece, Math.min(impulses, IMPULSES));
  }

  /** @param {Piece} piece @param {Event[]} past */
  #isSeen({ id, kind }, past) {
    if (kind === "missile") {
      const own = past.filter((event) => event.missile === id);
      const launched = id in this.#previous.missiles || own.some((event) => event.kind === "missile-launch");
      return launched && !own.some(endsMissile);
    }
    const known = id in this.#previous.aircraft || id in this.#previous.ground;
    return known || this.#paths.has(id) || past.some((event) => event.unit === id);
  }

  /** @param {Piece} piece @param {Event[]} past @returns {Piece} */
  #hurt(piece, past) {
    const { id } = piece;
    if (piece.kind === "missile") return piece;
    const own = past.filter((event) => event.unit === id);
    const down = own.some(({ kind, detail }) => ENDS_OF_FLIGHT.includes(kind) || detail === "explodes");
    const lost = own.some(({ kind }) => kind === "lost");
    const hits = past.filter(({ kind, target }) => kind === "damage" && target === id);
    const damage = hits.reduce((sum, hit) => sum + (hit.amount ?? 0), 0);
    const start = id in this.#previous.aircraft || id in this.#previous.ground ? piece : unharmed(piece);
    const health = Math.max(start.health - damage / fullHp(this.view, id), pieceOf(this.view, id).health);
    return {
      ...start,
      health,
      lost: start.lost || lost,
      down: start.down || down || (lost && piece.kind === "ground"),
      burning: start.burning || own.some(({ detail }) => detail === "burns"),
      smoking: start.smoking || lost || health <= 0.5,
    };
  }

  /** @param {Piece} piece @param {number} impulses @returns {Piece} */
  #flown(piece, impulses) {
    const path = this.#paths.get(piece.id);
    if (!path) return piece;
    const pose = along(path, impulses);
    if (piece.kind !== "missile") return { ...piece, ...pose, path };
    const heading = bearing(along(path, impulses - 0.5), along(path, impulses + 0.5));
    return { ...piece, ...pose, heading, path };
  }
}

/** A unit first seen in this turn is known only as it ends it. @param {Piece} piece @returns {Piece} */
function unharmed(piece) {
  return {
    ...piece,
    health: 1,
    lost: false,
    down: false,
    burning: false,
    smoking: false,
    trouble: undefined,
  };
}

/** @param {Event} event */
function endsMissile({ kind, roll }) {
  return ENDS_OF_MISSILES.includes(kind) || (kind === "evasion" && roll?.outcome === "success");
}

/** The path of each aircraft and missile, by id. @param {Event[]} events */
export function pathsOf(events) {
  return new Map(
    events.flatMap(({ path, missile, unit }) => (path?.length ? [[missile ?? unit ?? "", path]] : [])),
  );
}
