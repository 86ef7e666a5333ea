/** @import { CommandView, Event, View } from "../net/protocol.js" */
import { SENTENCES } from "../sentences.js";
import { h } from "../ui/dom.js";
import { describeCommand, describeEvent, describeRoll, itemise } from "./narration.js";
import { badgeOf, unitOf } from "./widgets.js";

const OPEN_TURNS = 4;
/** The short log shows these only for the reader's own aircraft, since they would bury the shots. */
const OWN_AIRCRAFT_ONLY = [
  "maneuver-points",
  "edge",
  "airframe-stress",
  "engine-check",
  "stall-recovery",
  "fall",
];
const SEVERE = ["crash", "wreck", "lost", "crew-killed", "team-out"];
const NOTABLE = [
  "stall",
  "blackout",
  "critical",
  "damage",
  "wound",
  "engine-stall",
  "engine-weakened",
  "missile-launch",
  "missile-hit",
  "parachute",
];

/**
 * @typedef {"routine" | "plain" | "notable" | "severe"} Importance the short log leaves out the routine
 *
 * @typedef {object} LogLine
 * @property {Event} event
 * @property {string} text
 * @property {string} roll empty if there was none
 * @property {string[]} parts the roll's modifiers
 * @property {Importance} importance
 */

/**
 * Every turn's commands and events in words, the latest turn first. Older turns are folded, and built only when opened.
 */
export class TurnLog {
  #turns = h("div", { class: "log-turns" });
  element = h(
    "section",
    { class: "turn-log", "aria-label": "Log" },
    h(
      "header",
      {},
      h("h2", { class: "label" }, "Log"),
      this.#option("Every roll", "every-roll"),
      this.#option("Modifiers", "itemised"),
    ),
    this.#turns,
  );

  /**
   * Puts a turn in its place, replacing any earlier account of it.
   * @param {number} turn the one that the events happened in; 0 is the start
   * @param {Event[]} events
   * @param {View} view after them, or later
   * @param {{partial?: boolean, previous?: View}} options whether the turn is still being ordered or played,
   *   and the view before its events
   */
  add(turn, events, view, { partial = false, previous = view } = {}) {
    if (!turn && !events.length) return;
    const lost = events.filter(({ kind }) => kind === "lost").map(({ unit }) => unit);
    const losses = lost.length > 0 && h("small", { class: "log-losses" }, `Lost: ${lost.join(", ")}`);
    const title = turn ? `Turn ${turn}${partial ? ", so far" : ""}` : "The start";
    const heading = h("summary", {}, h("span", {}, title), losses);
    const section = h("details", { "data-turn": String(turn), open: true }, heading);
    const write = () => {
      if (!section.open || heading.nextSibling) return;
      const commands = new Map([view, previous].flatMap((one) => commandsGivenIn(turn, one)));
      section.append(listOf([...commands], logLines(events, view.seat), view));
    };
    section.addEventListener("toggle", write);
    queueMicrotask(write); // when many turns come at once, most are folded by then
    const sections = [...this.#turns.querySelectorAll("details")];
    const place = sections.filter(({ dataset }) => Number(dataset.turn) > turn).length;
    const next = sections.at(place);
    if (next?.dataset.turn === String(turn)) {
      section.open = next.open;
      next.replaceWith(section);
    } else {
      this.#turns.insertBefore(section, next ?? null);
      this.#turns.children[Math.max(place, OPEN_TURNS)]?.removeAttribute("open");
    }
  }

  /**
   * Removes the turns after one.
   * @param {number} turn
   */
  removeAfter(turn) {
    const later = [...this.#turns.querySelectorAll("details")].filter((it) => Number(it.dataset.turn) > turn);
    for (const section of later) section.remove();
    if (later.length < 2) return; // one is only the turn in play, and the reader's folding stays
    for (const section of [...this.#turns.children].slice(0, OPEN_TURNS)) section.setAttribute("open", "");
  }

  /**
   * Builds a checkbox that toggles a CSS class on the log.
   * @param {string} label
   * @param {string} className
   */
  #option(label, className) {
    const box = h("input", { type: "checkbox" });
    box.addEventListener("change", () => this.element.classList.toggle(className, box.checked));
    return h("label", {}, box, label);
  }
}

/**
 * Returns the commands of a view that were given in a turn, each with its wingman. A later view's `unable` is
 * left out, since it is about a later turn.
 * @param {number} turn
 * @param {View} view
 * @returns {[string, CommandView][]}
 */
export function commandsGivenIn(turn, view) {
  return Object.entries(view.aircraft).flatMap(([wingman, { command }]) =>
    command?.turn === turn
      ? [[wingman, view.turn === turn ? command : { ...command, unable: undefined }]]
      : [],
  );
}

/**
 * @param {[string, CommandView][]} commands
 * @param {LogLine[]} lines
 * @param {View} view
 */
function listOf(commands, lines, view) {
  const quiet = !commands.length && lines.every((line) => line.importance === "routine");
  return h(
    "ol",
    {},
    quiet && h("li", { class: "log-quiet" }, "Nothing of note."),
    ...commands.map(([wingman, command]) => commandItem(wingman, command, view)),
    ...lines.map((line) => itemOf(line, view)),
  );
}

/**
 * @param {string} wingman
 * @param {CommandView} command
 * @param {View} view
 */
function commandItem(wingman, command, view) {
  const mine = concerns({ unit: command.leader, target: wingman }, view.seat);
  return h(
    "li",
    { class: `log-plain${mine ? " log-mine" : ""}`, "data-kind": "command" },
    badgeOf(view, unitOf(view, wingman)?.team),
    h("span", { class: "log-text" }, describeCommand(wingman, command)),
  );
}

/**
 * @param {LogLine} line
 * @param {View} view
 */
function itemOf({ event, text, roll, parts, importance }, view) {
  const mine = concerns(event, view.seat);
  const subject = ["damage", "evasion"].includes(event.kind) ? event.target : event.unit;
  return h(
    "li",
    { class: `log-${importance}${mine ? " log-mine" : ""}`, "data-kind": event.kind },
    badgeOf(view, event.team ?? unitOf(view, subject ?? "")?.team),
    h("span", { class: "log-text" }, text.replace(/(\d) m$/, "$1\u00a0m")), // a distance must not wrap
    roll ? h("span", { class: "log-roll" }, roll) : null,
    ...parts.map((part) => h("span", { class: "log-parts" }, part)),
  );
}

/**
 * Turns a turn's events into the log's lines. A hit's line also gives the damage that it did.
 * @param {Event[]} events
 * @param {string} [seat] the reader's own seat
 */
export function logLines(events, seat) {
  /** @type {LogLine[]} */
  const lines = [];
  /** @type {LogLine | undefined} a hit whose damage event is still to come */
  let hit;
  for (const event of events) {
    const line = lineOf(event);
    if (OWN_AIRCRAFT_ONLY.includes(event.kind) && !concerns(event, seat)) line.importance = "routine";
    if (SENTENCES.attacks.includes(event.kind)) hit = event.roll?.outcome === "success" ? line : undefined;
    if (
      hit &&
      event.kind === "damage" &&
      event.unit === hit.event.unit &&
      event.target === hit.event.target
    ) {
      hit.roll += `, ${event.amount} damage`;
      hit.parts.push(`Damage: ${line.roll}`);
      line.importance = "routine";
      hit = undefined;
    }
    lines.push(line);
  }
  return lines;
}

/**
 * Whether a seat is an event's unit or target.
 * @param {{unit?: string, target?: string}} event
 * @param {string | undefined} seat
 */
function concerns({ unit, target }, seat) {
  return seat !== undefined && [unit, target].includes(seat);
}

/**
 * @param {Event} event
 * @returns {LogLine}
 */
function lineOf(event) {
  const { roll } = event;
  const isAttack = SENTENCES.attacks.includes(event.kind);
  return {
    event,
    text: describeEvent(event),
    roll: roll ? describeRoll(roll, isAttack) : "",
    parts: roll ? itemise(roll, isAttack) : [],
    importance: importanceOf(event),
  };
}

/**
 * @param {Event} event
 * @returns {Importance}
 */
function importanceOf({ kind, roll, amount }) {
  const passed = roll?.outcome === "success";
  if (SEVERE.includes(kind)) return "severe";
  if (NOTABLE.includes(kind) || (SENTENCES.attacks.includes(kind) && passed)) return "notable";
  const uneventful =
    (kind === "airframe-stress" && !amount) ||
    (kind === "blackout-task" && passed) ||
    (kind === "spotted" && roll?.outcome === "failure");
  return uneventful || SENTENCES.routine.includes(kind) ? "routine" : "plain";
}
