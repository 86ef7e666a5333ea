/** Events and rolls in words. It fills in the same table of sentences as Python's furball.narration. */
/** @import { CommandView, Event, Roll, View } from "../net/protocol.js" */
import { SENTENCES } from "../sentences.js";
import { plural, signed, unhyphenate } from "../ui/format.js";

const UNKNOWN_EVENT = "{unit}: {kind}";
const PLACEHOLDER = /\{(\w+)(?::([^}]+))?\}/g; // {amount}, or {amount:turn} for "3 turns"
const NATURALS = [1, 20];

/**
 * Describes an event in one sentence, without its roll. A kind from a newer server is only named.
 * @param {Event} event
 */
export function describeEvent(event) {
  const { kind, detail, roll, amount } = event;
  const outcome = roll?.outcome && (roll.outcome === "success" ? "success" : "failure");
  const keys = [...[detail, outcome, amount].map((variant) => `${kind}:${variant}`), kind];
  const key = keys.find((key) => Object.hasOwn(SENTENCES.events, key));
  return fillIn(key ? SENTENCES.events[key] : UNKNOWN_EVENT, event);
}

/**
 * Describes one of a preview's `held_fire` events, as "No shot likely: red-1 is out of range".
 * @param {Event} event
 */
export function describeForecast(event) {
  return fillIn(SENTENCES.forecasts[event.kind] ?? UNKNOWN_EVENT, event);
}

/**
 * Returns what a leader says on the radio, as "attack red-1".
 * @param {{kind: string, target?: string}} command
 */
export function commandWords({ kind, target = "my target" }) {
  return (SENTENCES.commands[kind] ?? kind).replace("{target}", () => target);
}

/**
 * Returns why a command cannot be obeyed, as "out of ammunition".
 * @param {CommandView} command
 */
export function unableWords({ unable = "" }) {
  return SENTENCES.unable[unable] ?? unable;
}

/**
 * Describes a command, as "blue-1 to blue-2: attack red-1 (unable: out of ammunition)".
 * @param {string} wingman
 * @param {CommandView} command
 */
export function describeCommand(wingman, command) {
  const unable = command.unable ? ` (unable: ${unableWords(command)})` : "";
  return `${command.leader} to ${wingman}: ${commandWords(command)}${unable}`;
}

/**
 * States the rule that decided a match, if a rule of the game did.
 * @param {{winner: string | null, reason: string}} result
 * @param {View} view the last one
 * @returns {string | undefined}
 */
export function decidingRule({ winner, reason }, { teams }) {
  const defenders = Object.keys(teams).filter((team) => teams[team].has_objective && !teams[team].out);
  const defended = defenders.length === 1 && defenders[0] === winner;
  const variant = winner === null ? "draw" : defended ? "objective" : "";
  const rules = new Map(Object.entries(SENTENCES.deciding_rules));
  return rules.get(`${reason}:${variant}`) ?? rules.get(reason);
}

/**
 * @param {string} template
 * @param {Event} event
 */
function fillIn(template, event) {
  const values = placeholderValues(event);
  return template
    .replace("{why}", SENTENCES.hold_reasons[event.detail ?? ""] ?? "{detail}")
    .replace(PLACEHOLDER, (_, name, noun) => (noun ? plural(event.amount, noun) : String(values[name])));
}

/**
 * Describes a roll, as "14 + 6 against AC 15: hit" or "12 on 1d20, needs 10 or less: failure".
 * @param {Roll} roll
 * @param {boolean} isAttack
 */
export function describeRoll(roll, isAttack) {
  const modifiers = Object.values(roll.modifiers ?? {});
  const bonus = modifiers.reduce((total, amount) => total + amount, 0);
  const thrown = modifiers.length ? `${roll.value} ${bonus < 0 ? "−" : "+"} ${Math.abs(bonus)}` : roll.value;
  if (isAttack) {
    const natural = NATURALS.includes(roll.value) ? `natural ${roll.value}, ` : "";
    return `${thrown} against AC ${roll.at_least}: ${natural}${roll.outcome === "success" ? "hit" : "miss"}`;
  }
  const clauses = [
    `${thrown} on ${roll.dice}`,
    roll.at_least !== undefined && `needs ${roll.at_least} or more`,
    roll.at_most !== undefined && `needs ${roll.at_most} or less`,
    roll.difficulty,
    roll.second !== undefined && `then ${roll.second}`,
  ];
  return clauses.filter(Boolean).join(", ") + (roll.outcome ? `: ${roll.outcome}` : "");
}

/**
 * Lists a roll's modifiers, with a line for each group of them.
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

/**
 * @param {Event} event
 * @returns {Record<string, string | number | undefined>}
 */
function placeholderValues({ kind, unit, target, team, missile, amount, detail, crew_member }) {
  const isPilot = (crew_member ?? 1) === 1;
  return {
    kind: unhyphenate(kind),
    unit: unit ?? team ?? "Event",
    target: target ?? "the enemy",
    team,
    missile,
    amount: amount ?? 0,
    detail: detail ?? "",
    member: isPilot ? "pilot" : `crew member ${crew_member}`,
    shooter: isPilot ? unit : `${unit}'s gunner`,
    for_gunners: isPilot ? "" : " for the gunners",
  };
}
