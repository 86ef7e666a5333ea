/** The cockpit's keys. They are the terminal client's, wherever a browser allows. */
/** @import { OrderDraft } from "./order-draft.js" */
/** @import { OrderEditor } from "./order-editor.js" */
import { commandWords } from "../panels/narration.js";
import { DOUBLE_PRESS_MS } from "./commit-bar.js";
import { HINT_KEY } from "./hints.js";
import { ORDER_OPTIONS } from "./order-options.js";
import { ADDRESSEE_KEY, COMMAND_KEYS } from "./radio-bar.js";

const KEY_STEP = 5;
const TEXT_FIELDS = "textarea, input:not([type=range], [type=checkbox])";
const ARROWS = ["arrowleft", "arrowright", "arrowup", "arrowdown"];

/** @type {[string, string][]} for the guide */
export const KEY_HELP = [
  ["← →", "turn"],
  ["↑ ↓", "faster, slower"],
  ["W S", "climb, dive"],
  ["Shift", `by 1 instead of ${KEY_STEP}`],
  ["Enter", "commit"],
  ["Space", "skip the playback"],
  ["N X", "add, remove a leg"],
  [", .", "previous, next leg"],
  ["R", "repeat the last legs"],
  ...ORDER_OPTIONS.map(
    ({ key, label }) => /** @type {[string, string]} */ ([key.toUpperCase(), label.toLowerCase()]),
  ),
  [HINT_KEY.toUpperCase(), "hints, the next hint"],
  ["C", "chat"],
  ["+ − 0", "zoom, follow"],
  ["?", "this guide"],
];

/** For the guide of a player who has teammates. */
export const RADIO_KEY_HELP = [
  ...Object.entries(COMMAND_KEYS).map(([key, kind]) => [key, commandWords({ kind })]),
  [ADDRESSEE_KEY, "choose a wingman"],
];

/**
 * Returns the keys that edit the order, each with its change.
 * @param {OrderEditor} editor
 * @param {number} step
 * @returns {Record<string, (draft: OrderDraft) => void>}
 */
function edits(editor, step) {
  return {
    arrowleft: (draft) => draft.adjust("turn", -1),
    arrowright: (draft) => draft.adjust("turn", 1),
    arrowup: (draft) => draft.adjust("forward", step),
    arrowdown: (draft) => draft.adjust("forward", -step),
    w: (draft) => draft.adjust("climb", step),
    s: (draft) => draft.adjust("climb", -step),
    n: (draft) => draft.addLeg(),
    x: (draft) => draft.dropLeg(),
    ",": (draft) => draft.select(draft.selected - 1),
    ".": (draft) => draft.select(draft.selected + 1),
    r: (draft) => draft.repeat(editor.last),
    ...Object.fromEntries(
      ORDER_OPTIONS.map(({ key, field }) => [key, (/** @type {OrderDraft} */ draft) => draft.cycle(field)]),
    ),
  };
}

/**
 * Whether a control has its own use for a key.
 * @param {Element} control
 * @param {string} key
 */
function usesKey(control, key) {
  if (ARROWS.includes(key)) return control.matches("input, select, .side-panel, .side-panel *");
  if (key === " ") return control.matches("a, button, summary, select, input");
  return key === "enter" && control.matches("a, button, summary");
}

/**
 * Handles the keys that edit the order, and those in `actions`, until `signal` aborts.
 * @param {OrderEditor} editor
 * @param {Record<string, () => void>} actions by key, in lower case
 * @param {AbortSignal} signal
 */
export function listenForKeys(editor, actions, signal) {
  // A control that was reached by Tab keeps its usual keys. One that was merely clicked does not.
  let tabbing = false;
  document.addEventListener("pointerdown", () => (tabbing = false), { signal, capture: true });
  // A double Enter on a dialog's button must not commit an order that the dialog was hiding.
  let enterInDialogAt = -Infinity;

  /** @param {KeyboardEvent} event */
  function press(event) {
    const [key, control] = [event.key?.toLowerCase(), /** @type {HTMLElement} */ (event.target)];
    tabbing ||= key === "tab";
    const inDialog = document.querySelector("dialog[open]");
    const isSecondEnter = key === "enter" && event.timeStamp - enterInDialogAt < DOUBLE_PRESS_MS;
    enterInDialogAt = key === "enter" && inDialog ? event.timeStamp : -Infinity;
    if (event.ctrlKey || event.metaKey || event.altKey || inDialog) return;
    if (isSecondEnter) return event.preventDefault();
    if (key === "escape") return control.blur();
    if (control.matches(TEXT_FIELDS) || (tabbing && usesKey(control, key))) return;
    const edit = edits(editor, event.shiftKey ? 1 : KEY_STEP)[key];
    if (!edit && !actions[key]) return;
    event.preventDefault();
    if (edit) editor.edit(edit);
    else if (!event.repeat) actions[key](); // a held Enter would fly turn after turn
  }
  document.addEventListener("keydown", press, { signal });
}
