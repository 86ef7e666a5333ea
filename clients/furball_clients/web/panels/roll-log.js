/** @import { Event, View } from "../net/protocol.js" */
/** @import { Line } from "./account.js" */
import { h } from "../ui/dom.js";
import { account, concerns } from "./account.js";
import { badgeOf, unitOf } from "./parts.js";

const OPEN_TURNS = 4;

/** Every turn in plain words, the latest first. Older turns are folded, and written out when opened. */
export class RollLog {
  #turns = h("div", { class: "log-turns" });
  element = h(
    "section",
    { class: "roll-log", "aria-label": "Log" },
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
   * @param {number} turn the one that the events happened in; 0 is the start
   * @param {Event[]} events
   * @param {View} view after them
   */
  add(turn, events, view) {
    if (!turn && !events.length) return;
    const lost = events.filter(({ kind }) => kind === "lost").map(({ unit }) => unit);
    const toll = lost.length > 0 && h("small", { class: "log-toll" }, `Lost: ${lost.join(", ")}`);
    const heading = h("summary", {}, h("span", {}, turn ? `Turn ${turn}` : "The start"), toll);
    const section = h("details", { "data-turn": String(turn), open: true }, heading);
    const write = () => {
      if (section.open && !heading.nextSibling) section.append(listOf(account(events, view.seat), view));
    };
    section.addEventListener("toggle", write);
    queueMicrotask(write); // when many turns come at once, most are folded by then
    this.#turns.querySelector(`[data-turn="${turn}"]`)?.remove();
    this.#turns.prepend(section);
    this.#turns.children[OPEN_TURNS]?.removeAttribute("open");
  }

  clear() {
    this.#turns.replaceChildren();
  }

  /**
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
 * @param {Line[]} lines
 * @param {View} view
 */
function listOf(lines, view) {
  const quiet = lines.every((line) => line.weight === "routine");
  return h(
    "ol",
    {},
    quiet && h("li", { class: "log-quiet" }, "Nothing of note."),
    ...lines.map((line) => itemOf(line, view)),
  );
}

/**
 * @param {Line} line
 * @param {View} view
 */
function itemOf({ event, text, roll, parts, weight }, view) {
  const mine = concerns(event, view.seat);
  const subject = ["damage", "evasion"].includes(event.kind) ? event.target : event.unit;
  return h(
    "li",
    { class: `log-${weight}${mine ? " log-mine" : ""}`, "data-kind": event.kind },
    badgeOf(view, event.team ?? unitOf(view, subject ?? "")?.team),
    h("span", { class: "log-text" }, text),
    roll ? h("span", { class: "log-roll" }, roll) : null,
    ...parts.map((part) => h("span", { class: "log-parts" }, part)),
  );
}
