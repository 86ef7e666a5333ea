/** @import { Event, Roll } from "../net/protocol.js" */
import { causeOfLoss, metres, plural, signed, unhyphenate } from "../ui/format.js";

/** @param {Event} event */
const passed = (event) => event.roll?.outcome === "success";
/** @param {Event} event */
const isPilot = (event) => (event.crew_member ?? 1) === 1;
/** @param {Event} event */
const member = (event) => `${event.unit}'s ${isPilot(event) ? "pilot" : `crew member ${event.crew_member}`}`;

/**
 * The sentence's ending for the event's detail.
 * @param {Event} event
 * @param {Record<string, string>} endings
 */
const by = (event, endings, otherwise = "") => endings[event.detail ?? ""] ?? otherwise;

/** @type {Record<string, (event: Event) => string>} */
const SENTENCES = {
  "maneuver-points": (e) =>
    `${e.unit} ${passed(e) ? "earns" : "fails to earn"} ${plural(e.amount, "maneuver point")}`,
  stall: (e) => `${e.unit} stalls`,
  flare: (e) => `${e.unit} drops a flare`,
  evasion: (e) => `${e.target} ${passed(e) ? "shakes" : "cannot shake"} off missile ${e.missile}`,
  initiative: (e) => `${e.unit} rolls for initiative`,
  flight: (e) =>
    `${e.unit} ${by(
      e,
      { stalled: "drops, stalled", "blacked-out": "flies on with its pilot blacked out", falling: "falls" },
      `flies at speed ${e.amount}`,
    )}`,
  "missile-flight": (e) => `Missile ${e.missile} chases ${e.target}`,
  crash: (e) => `${e.unit} flies into the ground`,
  revealed: (e) => `${e.unit} ${by(e, { attack: "gives itself away by attacking" }, "is seen in the zone")}`,
  burst: (e) =>
    `${e.unit}${isPilot(e) ? "" : "'s gunner"} fires at ${e.target}${e.detail ? `'s ${e.detail}` : ""} from ${metres(e.amount)}`,
  "ground-fire": (e) => `${e.unit} fires up at ${e.target} from ${metres(e.amount)}`,
  strafe: (e) => `${e.unit} strafes a strip of ${e.amount} feet around ${e.target}`,
  "strafe-attack": (e) => `${e.unit} rakes ${e.target}`,
  "missile-launch": (e) => `${e.unit} launches ${e.detail} missile ${e.missile} at ${e.target}`,
  "missile-hit": (e) => `Missile ${e.missile} from ${e.unit} hits ${e.target}`,
  "missile-spent": (e) => `Missile ${e.missile} runs out of fuel short of ${e.target}`,
  critical: (e) => `Critical hit on ${e.unit}'s ${e.detail}`,
  damage: (e) =>
    `${e.target} takes ${e.amount} damage${by(e, { engine: ", doubled for the engine", crew: ", as do the crew who are hit" })}`,
  "engine-check": (e) => `${e.unit}'s engine ${passed(e) ? "holds" : "is damaged"}`,
  "engine-weakened": (e) => `${e.unit} is down to ${e.amount}/4 of its top speed`,
  "engine-stall": (e) => `${e.unit}'s engine stops`,
  "crew-hit": (e) => `The fire finds ${e.unit}'s crew`,
  wound: (e) => `${member(e)} takes ${e.amount} damage from ${e.detail}`,
  "crew-killed": (e) => `${member(e)} is killed`,
  wreck: (e) => `${e.unit} ${by(e, { burns: "catches fire", spirals: "spirals down" }, e.detail)}`,
  fall: (e) => `${e.unit} will strike the ground in ${plural(e.amount, "turn")}`,
  lost: (e) => `${e.unit} is lost: ${causeOfLoss(e.detail ?? "")}`,
  "stall-recovery": (e) => `${e.unit} ${passed(e) ? "pulls" : "cannot pull"} out of its stall`,
  recovered: (e) => `${e.unit} is flying again`,
  restart: (e) => `${e.unit}'s engine ${passed(e) ? "restarts" : "will not restart"}`,
  "blackout-task": (e) => `${e.unit}'s pilot ${passed(e) ? "bears" : "cannot bear"} ${e.amount} G`,
  blackout: (e) => `${e.unit}'s pilot blacks out`,
  wakes: (e) => `${e.unit}'s pilot comes round`,
  "airframe-stress": (e) =>
    e.amount ? `The Gs cost ${e.unit} ${plural(e.amount, "hit point")}` : `${e.unit}'s airframe bears the Gs`,
  "bail-out": (e) => `${member(e)} ${passed(e) ? "bails out" : "cannot get out"}`,
  parachute: (e) => `A parachute opens below ${e.unit}`,
  impact: (e) => `${e.unit} strikes the ground`,
  spotted: (e) => `Team ${e.team} ${e.roll?.outcome === "failure" ? "fails to spot" : "spots"} ${e.unit}`,
  contest: (e) => `${e.unit} jockeys for position with ${e.target}`,
  edge: (e) => `${e.unit} gains the edge on ${e.target}`,
  "control-point": (e) => `Team ${e.team} holds the zone and has ${plural(e.amount, "control point")}`,
  "team-out": (e) => `Team ${e.team} is out`,
};

export const WORDED_KINDS = Object.keys(SENTENCES);

/**
 * A kind from a newer server is named, not dropped.
 * @param {Event} event
 */
export function sentence(event) {
  if (WORDED_KINDS.includes(event.kind)) return SENTENCES[event.kind](event);
  return `${event.unit ?? event.team ?? "Event"}: ${unhyphenate(event.kind)}`;
}

const NATURALS = [1, 20];

/**
 * Such as "14 + 6 against AC 15: hit".
 * @param {Roll} roll
 */
export function describeAttack(roll) {
  const natural = NATURALS.includes(roll.value) ? `natural ${roll.value}, ` : "";
  const verdict = roll.outcome === "success" ? "hit" : "miss";
  return `${roll.value}${bonus(roll)} against AC ${roll.at_least}: ${natural}${verdict}`;
}

/**
 * Such as "12 on 1d20, needs 10 or less, difficult: failure".
 * @param {Roll} roll
 */
export function describeRoll(roll) {
  const clauses = [
    `${roll.value}${bonus(roll)} on ${roll.dice}`,
    roll.at_least !== undefined && `needs ${roll.at_least} or more`,
    roll.at_most !== undefined && `needs ${roll.at_most} or less`,
    roll.difficulty,
    roll.second !== undefined && `then ${roll.second}`,
  ];
  return clauses.filter(Boolean).join(", ") + (roll.outcome ? `: ${roll.outcome}` : "");
}

/**
 * What went into a roll, a line for each group of parts.
 * @param {Roll} roll
 * @param {boolean} isAttack
 */
export function itemise(roll, isAttack) {
  const basis = isAttack ? "AC" : roll.difficulty ? "Asset" : "Needs";
  const groups = Object.entries({ Roll: roll.modifiers, [basis]: roll.basis, Harder: roll.harder });
  return groups.flatMap(([label, parts]) => {
    const named = Object.entries(parts ?? {}).map(
      ([name, amount]) => `${unhyphenate(name)} ${signed(amount)}`,
    );
    return named.length ? [`${label}: ${named.join(", ")}`] : [];
  });
}

/** @param {Roll} roll */
function bonus(roll) {
  const sum = Object.values(roll.modifiers ?? {}).reduce((total, amount) => total + amount, 0);
  return sum ? ` ${sum < 0 ? "−" : "+"} ${Math.abs(sum)}` : "";
}
