/** Flying by keyboard, with the terminal client's keys where a browser allows. */
/** @import { Draft } from "./draft.js" */
/** @import { Orders } from "./orders.js" */
import { OPTIONS } from "./options.js";

const STRIDE = 5;
const TEXT_FIELDS = "textarea, input:not([type=range], [type=checkbox])";
const ARROWS = ["arrowleft", "arrowright", "arrowup", "arrowdown"];

/** @type {[string, string][]} for the guide */
export const KEY_HELP = [
  ["← →", "turn"],
  ["↑ ↓", "faster, slower"],
  ["W S", "climb, dive"],
  ["Shift", `by 1 instead of ${STRIDE}`],
  ["Enter", "commit"],
  ["Space", "skip the playback"],
  ["N X", "add, remove a leg"],
  [", .", "previous, next leg"],
  ["R", "repeat the last legs"],
  ...OPTIONS.map(
    ({ key, label }) => /** @type {[string, string]} */ ([key.toUpperCase(), label.toLowerCase()]),
  ),
  ["C", "chat"],
  ["+ − 0", "zoom, follow"],
  ["?", "this guide"],
];

/**
 * @param {Orders} orders
 * @param {number} stride
 * @returns {Record<string, (draft: Draft) => void>}
 */
function edits(orders, stride) {
  return {
    arrowleft: (draft) => draft.nudge("turn", -1),
    arrowright: (draft) => draft.nudge("turn", 1),
    arrowup: (draft) => draft.nudge("forward", stride),
    arrowdown: (draft) => draft.nudge("forward", -stride),
    w: (draft) => draft.nudge("climb", stride),
    s: (draft) => draft.nudge("climb", -stride),
    n: (draft) => draft.addLeg(),
    x: (draft) => draft.dropLeg(),
    ",": (draft) => draft.select(draft.selected - 1),
    ".": (draft) => draft.select(draft.selected + 1),
    r: (draft) => draft.repeat(orders.last),
    ...Object.fromEntries(
      OPTIONS.map(({ key, field }) => [key, (/** @type {Draft} */ draft) => draft.cycle(field)]),
    ),
  };
}

/**
 * Whether a control has its own use for a key.
 * @param {Element} control
 * @param {string} key
 */
function takes(control, key) {
  if (ARROWS.includes(key)) return control.matches("input, select, .paper, .paper *");
  if (key === " ") return control.matches("a, button, summary, select, input");
  return key === "enter" && control.matches("a, button, summary");
}

/**
 * @param {Orders} orders
 * @param {Record<string, () => void>} commands by key, in lower case
 * @param {AbortSignal} signal
 */
export function listenForKeys(orders, commands, signal) {
  // A control that was reached by Tab keeps its usual keys. One that was merely clicked does not.
  let tabbing = false;
  document.addEventListener("pointerdown", () => (tabbing = false), { signal, capture: true });

  /** @param {KeyboardEvent} event */
  function press(event) {
    const [key, control] = [event.key?.toLowerCase(), /** @type {HTMLElement} */ (event.target)];
    tabbing ||= key === "tab";
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (key === "escape") return control.blur();
    if (control.matches(TEXT_FIELDS) || (tabbing && takes(control, key))) return;
    const edit = edits(orders, event.shiftKey ? 1 : STRIDE)[key];
    if (!edit && !commands[key]) return;
    event.preventDefault();
    if (edit) orders.edit(edit);
    else if (!event.repeat) commands[key](); // a held Enter would fly turn after turn
  }
  document.addEventListener("keydown", press, { signal });
}
