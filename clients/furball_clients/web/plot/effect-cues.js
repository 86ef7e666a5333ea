/** Cues: the visual effects that a turn's events call for, each with its time. */
/** @import { Event } from "../net/protocol.js" */
/** @import { PlaybackSpeed } from "./playback-speed.js" */

/**
 * @typedef {object} Cue
 * @property {keyof typeof LENGTH_SECONDS} kind
 * @property {string} unit where it happens
 * @property {number} impulse
 * @property {number} start in seconds
 * @property {number} length in seconds
 * @property {number} seed so that a moment looks the same each time that it is drawn
 * @property {boolean} [still] drawn where it happened, whatever has moved since
 * @property {string} [target]
 * @property {boolean} [hit]
 * @property {number} [amount]
 * @property {string} [text]
 * @typedef {Omit<Cue, "impulse" | "start" | "length" | "seed">} UntimedCue
 */

const LENGTH_SECONDS = {
  tracer: 0.42,
  sparks: 0.4,
  damage: 0.9,
  word: 0.9,
  explosion: 0.9,
  strip: 0.9,
  flare: 1.2,
  puff: 0.6,
  parachute: 0.7,
  ripple: 0.6,
};
const TRACER_LEAD_SECONDS = 0.2;

export const ATTACKS = ["burst", "ground-fire", "strafe", "missile-launch", "missile-hit"];

/** @type {Record<string, string>} */
const POPUP_TEXTS = {
  stall: "stall",
  blackout: "blackout",
  "engine-stall": "engine out",
  recovered: "recovered",
  wakes: "awake",
  "missile-launch": "missile away",
};

/**
 * Returns the cues for a turn's events.
 * @param {Event[]} events
 * @param {PlaybackSpeed} pacing
 * @returns {Cue[]}
 */
export function cuesFor(events, pacing) {
  return withDamageSummed(events).flatMap((event, index) =>
    cuesForEvent(event).map((cue) => ({
      ...cue,
      impulse: event.impulse,
      start: pacing.secondsAt(event.impulse) - (cue.kind === "tracer" ? TRACER_LEAD_SECONDS : 0),
      length: LENGTH_SECONDS[cue.kind],
      seed: index + 1,
    })),
  );
}

/**
 * Moves all the damage that a target takes in one impulse onto its first hit, so that one number shows.
 * @param {Event[]} events
 */
function withDamageSummed(events) {
  return events.map((event) => {
    if (event.kind !== "damage") return event;
    const hits = events.filter(
      ({ kind, impulse, target }) =>
        kind === "damage" && impulse === event.impulse && target === event.target,
    );
    const sum = hits.reduce((total, hit) => total + (hit.amount ?? 0), 0);
    return { ...event, amount: hits[0] === event ? sum : 0 };
  });
}

/** @param {Event} event @returns {UntimedCue[]} */
function cuesForEvent({ kind, unit = "", target = "", missile = "", amount, detail, roll }) {
  const hit = roll?.outcome === "success";
  switch (kind) {
    case "burst":
    case "ground-fire":
      return [{ kind: "tracer", unit, target, hit }];
    case "strafe":
      return [
        { kind: "strip", unit, target, amount },
        { kind: "tracer", unit, target, hit: true },
      ];
    case "damage":
      return amount
        ? [
            { kind: "sparks", unit: target },
            { kind: "damage", unit: target, text: `−${amount}` },
          ]
        : [];
    case "airframe-stress":
      return amount ? [{ kind: "sparks", unit }] : [];
    case "missile-hit":
      return [{ kind: "explosion", unit: target }];
    case "missile-spent":
      return [{ kind: "puff", unit: missile }];
    case "evasion":
      return hit
        ? [
            { kind: "puff", unit: missile },
            { kind: "word", unit: target, text: "evaded" },
          ]
        : [];
    case "lost":
      return detail === "destroyed" ? [{ kind: "explosion", unit }] : [];
    case "crash":
    case "impact":
      return [{ kind: "explosion", unit }];
    case "flare":
    case "parachute":
      return [{ kind, unit }];
    case "spotted":
    case "revealed":
      return [{ kind: "ripple", unit }];
    default:
      return Object.hasOwn(POPUP_TEXTS, kind) ? [{ kind: "word", unit, text: POPUP_TEXTS[kind] }] : [];
  }
}
