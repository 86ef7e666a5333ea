/** A roll in plain words. */
/** @import { Roll } from "../net/protocol.js" */
import { signed, spoken } from "./words.js";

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
    const named = Object.entries(parts ?? {}).map(([name, amount]) => `${spoken(name)} ${signed(amount)}`);
    return named.length ? [`${label}: ${named.join(", ")}`] : [];
  });
}

/** @param {Roll} roll */
function bonus(roll) {
  const sum = Object.values(roll.modifiers ?? {}).reduce((total, amount) => total + amount, 0);
  return sum ? ` ${sum < 0 ? "−" : "+"} ${Math.abs(sum)}` : "";
}
