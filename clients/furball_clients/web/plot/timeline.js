/** @import { Event, View } from "../net/protocol.js" */
/** @import { Counter, Scene } from "./scene.js" */
import { ATTACKS, cuesFor } from "./effect-cues.js";
import { bearing, poseAlong } from "./geometry.js";
import { END_OF_TURN, IMPULSES, PlaybackSpeed } from "./playback-speed.js";
import { counterOf, fullHp, sceneAtRest } from "./scene.js";

/** @typedef {{previous?: View, view: View, events: Event[]}} Turn */

const EFFECT_SECONDS = 0.2; // by when an effect has grown enough to be seen
const ENDS_OF_FLIGHT = ["crash", "impact"];
const ENDS_OF_MISSILES = ["missile-hit", "missile-spent"];

/** One turn's animation: it gives the scene at any moment. It only shows what the events say happened. */
export class Timeline {
  #pacing;
  #cues;
  #previous;
  #paths;
  /** Everything that is seen in the turn, as it first was. @type {Map<string, Counter>} */
  #counters;

  /** @param {Turn} turn */
  constructor({ view, previous = view, events }) {
    this.view = view;
    this.events = events;
    this.#previous = previous;
    this.#paths = pathsOf(events);
    this.#pacing = new PlaybackSpeed(
      new Set(events.filter(({ kind }) => ATTACKS.includes(kind)).map((e) => e.impulse)),
    );
    this.#cues = cuesFor(events, this.#pacing);
    this.firstScene = sceneAtRest(previous);
    this.lastScene = sceneAtRest(view);
    this.#counters = new Map(
      [...this.lastScene.counters, ...this.firstScene.counters].map((counter) => [counter.id, counter]),
    );
    const ends = this.#cues.map((cue) => cue.start + cue.length);
    this.seconds = Math.max(this.#pacing.secondsAt(END_OF_TURN), ...ends);
  }

  /**
   * Returns the last impulse whose events have happened.
   * @param {number} seconds
   */
  reached(seconds) {
    return this.#pacing.reached(seconds);
  }

  /**
   * Returns the scene at a time.
   * @param {number} seconds @returns {Scene}
   */
  at(seconds) {
    if (seconds >= this.seconds) return this.lastScene;
    const reached = this.reached(seconds);
    const impulses = this.#pacing.flown(seconds);
    const cues = this.#cues.filter((cue) => seconds > cue.start && seconds < cue.start + cue.length);
    if (reached === END_OF_TURN) {
      const counters = this.lastScene.counters.map((counter) => ({
        ...counter,
        path: this.#paths.get(counter.id),
      }));
      return { view: this.view, counters, impulses, seconds, cues };
    }
    const past = seconds > 0 ? this.events.filter((event) => event.impulse <= reached) : [];
    const counters = [...this.#counters.values()]
      .filter((counter) => this.#isSeen(counter, past))
      .map((counter) => this.#flown(this.#withDamage(counter, past), impulses));
    return { view: this.#previous, counters, impulses, seconds, cues };
  }

  /**
   * Returns the part of the playing time after which an impulse's events are best seen.
   * @param {number} impulse
   */
  fractionAt(impulse) {
    return Math.min((this.#pacing.secondsAt(impulse) + EFFECT_SECONDS) / this.seconds, 1);
  }

  /**
   * Returns the turn as far as a scene of it has come: the events so far, and a view in which the units have
   * the scene's levels, damage and losses.
   * @param {Scene} scene
   * @returns {{turn: number, view: View, events: Event[]}}
   */
  soFar({ counters, seconds, view }) {
    const turn = this.view.turn - 1;
    if (view === this.view) return { turn, view, events: this.events };
    const events = seconds > 0 ? this.events.filter(({ impulse }) => impulse <= this.reached(seconds)) : [];
    const units = { aircraft: { ...view.aircraft }, ground: { ...view.ground } };
    for (const { id, kind, health, lost, level } of counters) {
      const last = kind !== "missile" && (this.view[kind][id] ?? view[kind][id]);
      if (!last) continue;
      const unit = (!lost && view[kind][id]) || last;
      const hp = Math.round(health * fullHp(id in this.view[kind] ? this.view : view, id));
      const height = kind === "aircraft" && { level: Math.round(level) };
      Object.assign(units[kind], { [id]: { ...unit, ...height, hp, lost: lost ? last.lost : undefined } });
    }
    return { turn, view: { ...view, ...units, cards: this.view.cards }, events };
  }

  /**
   * Returns the whole turn as one scene, for reduced motion: its end, with every shot in mid-air.
   * @returns {Scene}
   */
  still() {
    const shots = this.#cues.filter(({ kind }) => kind === "tracer" || kind === "strip");
    const cues = shots.map((cue) => ({ ...cue, start: this.seconds - cue.length / 2, still: true }));
    return { ...this.at(this.#pacing.secondsAt(END_OF_TURN)), seconds: this.seconds, cues };
  }

  /**
   * Returns where a unit or missile was after so many impulses.
   * @param {string} id @param {number} impulses
   */
  pose(id, impulses) {
    const counter = this.#counters.get(id);
    return counter && this.#flown(counter, Math.min(impulses, IMPULSES));
  }

  /**
   * Whether a counter is on the plot after the events in `past`.
   * @param {Counter} counter @param {Event[]} past
   */
  #isSeen({ id, kind }, past) {
    if (kind === "missile") {
      const own = past.filter((event) => event.missile === id);
      const launched = id in this.#previous.missiles || own.some((event) => event.kind === "missile-launch");
      return launched && !own.some(endsMissile);
    }
    const known = id in this.#previous.aircraft || id in this.#previous.ground;
    return known || this.#paths.has(id) || past.some((event) => event.unit === id);
  }

  /**
   * Returns a counter with the damage and losses in `past` applied.
   * @param {Counter} counter @param {Event[]} past @returns {Counter}
   */
  #withDamage(counter, past) {
    const { id } = counter;
    if (counter.kind === "missile") return counter;
    const own = past.filter((event) => event.unit === id);
    const down = own.some(({ kind, detail }) => ENDS_OF_FLIGHT.includes(kind) || detail === "explodes");
    const lost = own.some(({ kind }) => kind === "lost");
    const hits = past.filter(({ kind, target }) => kind === "damage" && target === id);
    const damage = hits.reduce((sum, hit) => sum + (hit.amount ?? 0), 0);
    const start = id in this.#previous.aircraft || id in this.#previous.ground ? counter : undamaged(counter);
    const health = Math.max(start.health - damage / fullHp(this.view, id), counterOf(this.view, id).health);
    return {
      ...start,
      health,
      lost: start.lost || lost,
      down: start.down || down || (lost && counter.kind === "ground"),
      burning: start.burning || own.some(({ detail }) => detail === "burns"),
      smoking: start.smoking || lost || health <= 0.5,
    };
  }

  /**
   * Returns a counter moved along its path.
   * @param {Counter} counter @param {number} impulses @returns {Counter}
   */
  #flown(counter, impulses) {
    const path = this.#paths.get(counter.id);
    if (!path) return counter;
    const pose = poseAlong(path, impulses);
    if (counter.kind !== "missile") return { ...counter, ...pose, path };
    const heading = bearing(poseAlong(path, impulses - 0.5), poseAlong(path, impulses + 0.5));
    return { ...counter, ...pose, heading, path };
  }
}

/**
 * Returns a counter with no damage. A unit first seen in this turn is known only as it is at the turn's end.
 * @param {Counter} counter @returns {Counter}
 */
function undamaged(counter) {
  return {
    ...counter,
    health: 1,
    lost: false,
    down: false,
    burning: false,
    smoking: false,
    impairment: undefined,
  };
}

/** @param {Event} event */
function endsMissile({ kind, roll }) {
  return ENDS_OF_MISSILES.includes(kind) || (kind === "evasion" && roll?.outcome === "success");
}

/**
 * Returns the path of each aircraft and missile, by id.
 * @param {Event[]} events
 */
export function pathsOf(events) {
  return new Map(
    events.flatMap(({ path, missile, unit }) => (path?.length ? [[missile ?? unit ?? "", path]] : [])),
  );
}
