/** @import { Preview } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
/** @import { Message } from "./advice.js" */
/** @import { OrderEditor } from "./order-editor.js" */
import { HIGH_BLACKOUT_RISK } from "../plot/layers/order-preview.js";
import { fill, h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { advice, applicable, showMessages } from "./advice.js";

/** Against AI pilots the next turn opens between the two presses of a double click. */
export const DOUBLE_PRESS_MS = 450;
const DISABLED_STATES = ["idle", "sent", "flown", "offline"];

/** The order's figures and advice, and the button that sends it. */
export class CommitBar {
  #figures = h("dl", { class: "figures" });
  #messages = h("p", { class: "advice", role: "status" });
  #button = h("button", {
    class: "commit-button",
    onclick: (/** @type {MouseEvent} */ event) => this.#click(event),
  });
  element = h("div", { class: "commit-bar" }, this.#figures, this.#messages, this.#button);
  /** Whether the button was pressed a moment ago, and the order has not been edited since. */
  #justPressed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pressTimer;

  /**
   * @param {Seat} seat
   * @param {OrderEditor} editor
   * @param {() => void} onResult
   */
  constructor(seat, editor, onResult) {
    this.seat = seat;
    this.editor = editor;
    this.onResult = onResult;
    editor.on("edit", () => (this.#justPressed = false));
  }

  press() {
    if (this.#justPressed) return;
    if (this.seat.result) return this.onResult();
    this.#justPressed = true;
    clearTimeout(this.#pressTimer);
    this.#pressTimer = setTimeout(() => {
      this.#justPressed = false;
      this.show();
    }, DOUBLE_PRESS_MS);
    this.editor.commit();
  }

  show() {
    const preview = this.seat.awaited ? this.editor.previewResult?.preview : undefined;
    const [state, text] = this.#state();
    fill(this.#figures, figures(preview));
    showMessages(this.#messages, this.#advice(preview));
    this.#button.textContent = text;
    this.#button.dataset.state = state;
    this.#button.classList.toggle("primary", ["ready", "changed", "over"].includes(state));
    this.#button.setAttribute("aria-disabled", String(DISABLED_STATES.includes(state))); // keeps the focus
  }

  /**
   * Presses the button, unless this is the second half of a double click. The first may have closed a dialog
   * that covered the button.
   * @param {MouseEvent} event
   */
  #click({ detail }) {
    if (detail !== 2) this.press();
  }

  /** Returns the button's state and its text. */
  #state() {
    const { seat, editor } = this;
    if (seat.result) return ["over", "Show the result"];
    if (!seat.awaited) return ["idle", "No order to give"];
    if (editor.waitsForServer && !editor.isSent) return ["offline", "No connection"];
    if (editor.sending && !editor.isChanged) return ["sending", "Sending…"];
    if (editor.isSent) return ["sent", "✓ Order sent"];
    if (editor.previewResult?.problem) return ["illegal", "Not a legal order"];
    if (this.#justPressed && !editor.failure) return ["flown", "Flying…"];
    return editor.isChanged ? ["changed", "Replace order"] : ["ready", "Commit order"];
  }

  /**
   * @param {Preview | undefined} preview
   * @returns {Message[]}
   */
  #advice(preview) {
    const { seat, editor } = this;
    if (seat.result) return [];
    if (!seat.awaited) return [{ text: waitingFor(seat), tone: "plain" }];
    if (editor.isSent && !editor.isChanged && !editor.problem)
      return [{ text: `${waitingFor(seat)} You can still change it.`, tone: "plain" }];
    const messages = applicable([
      [
        editor.isChanged,
        "caution",
        "This change is not sent: your earlier order flies unless you replace it.",
      ],
      [editor.problem, "danger", editor.problem ?? ""],
      [
        editor.unchecked,
        "caution",
        "Waiting for the server to check this order. Its risks are not known yet.",
      ],
    ]);
    if (!preview || editor.problem) return messages;
    messages.push(...advice(editor.draft, preview));
    return messages.length ? messages : [{ text: "Easy on pilot and airframe.", tone: "plain" }];
  }
}

/**
 * Builds the preview's speed, G-force, blackout risk and final level.
 * @param {Preview | undefined} preview
 */
function figures(preview) {
  const risk = preview?.blackout_chance ?? 0;
  return [
    ["Speed", preview && [preview.speed, h("small", " points")], preview?.stalls && "danger"],
    ["G-force", preview?.gees.toFixed(1), preview?.strain && "caution"],
    ["Blackout", preview && percent(risk), risk && (risk >= HIGH_BLACKOUT_RISK ? "danger" : "caution")],
    ["Level", preview?.path.map(([, , level]) => level).at(-1), preview?.crashes && "danger"],
  ].map(([name, value, tone]) =>
    h("div", { "data-figure": name }, h("dt", {}, name), h("dd", { class: tone || "" }, value ?? "–")),
  );
}

/**
 * Says whose orders the turn is waiting for.
 * @param {Seat} seat
 */
function waitingFor({ roster, seat }) {
  if (roster?.paused) return "Waiting for the pause to end.";
  const late = Object.entries(roster?.seats ?? {}).filter(
    ([id, it]) => id !== seat && it.name && !it.ordered,
  );
  return `Waiting for ${late.map(([, { name }]) => name).join(", ") || "the others"}.`;
}
