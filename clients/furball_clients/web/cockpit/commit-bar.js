/** @import { Seat } from "../net/seat.js" */
/** @import { Preview } from "../net/protocol.js" */
/** @import { Remark } from "./advice.js" */
/** @import { Orders } from "./orders.js" */
import { fill, h } from "../ui/dom.js";
import { advice, GRAVE_RISK, percent } from "./advice.js";
import { showRemarks } from "./remarks.js";

/** What the order would come to, and the button that sends it. */
export class CommitBar {
  #figures = h("dl", { class: "figures" });
  #remarks = h("p", { class: "remarks", role: "status" });
  #button = h("button", { class: "commit-button", onclick: () => this.press() });
  element = h("div", { class: "commit-bar" }, this.#figures, this.#remarks, this.#button);

  /**
   * @param {Seat} seat
   * @param {Orders} orders
   * @param {() => void} onResult
   */
  constructor(seat, orders, onResult) {
    this.seat = seat;
    this.orders = orders;
    this.onResult = onResult;
  }

  press() {
    if (this.seat.result) this.onResult();
    else this.orders.commit();
  }

  show() {
    const preview = this.seat.awaited ? this.orders.forecast?.preview : undefined;
    const [state, words] = this.#state();
    fill(this.#figures, figures(preview));
    showRemarks(this.#remarks, this.#advice(preview));
    this.#button.textContent = words;
    this.#button.dataset.state = state;
    this.#button.classList.toggle("primary", ["ready", "changed", "over"].includes(state));
    this.#button.setAttribute("aria-disabled", String(["idle", "sent"].includes(state))); // keeps the focus
  }

  #state() {
    const { seat, orders } = this;
    if (seat.result) return ["over", "Show the result"];
    if (!seat.awaited) return ["idle", "No order to give"];
    if (orders.sending) return ["sending", "Sending…"];
    if (orders.standing) return ["sent", "✓ Order sent"];
    if (orders.forecast?.problem) return ["illegal", "Not a legal order"];
    return seat.pending ? ["changed", "Replace order"] : ["ready", "Commit order"];
  }

  /**
   * @param {Preview | undefined} preview
   * @returns {Remark[]}
   */
  #advice(preview) {
    const { seat, orders } = this;
    if (seat.result) return [];
    if (!seat.awaited) return [{ words: waitingFor(seat), tone: "plain" }];
    if (orders.problem) return [{ words: orders.problem, tone: "danger" }];
    if (orders.standing) return [{ words: `${waitingFor(seat)} You can still change it.`, tone: "plain" }];
    if (!preview) return [];
    const remarks = advice(orders.draft, preview);
    return remarks.length ? remarks : [{ words: "Easy on pilot and airframe.", tone: "plain" }];
  }
}

/** @param {Preview | undefined} preview */
function figures(preview) {
  const risk = preview?.blackout_chance ?? 0;
  return [
    ["Speed", preview && [preview.mph, h("small", " mph")], preview?.stalls && "danger"],
    ["G-force", preview?.gees.toFixed(1), preview?.strain && "caution"],
    ["Blackout", preview && percent(risk), risk && (risk >= GRAVE_RISK ? "danger" : "caution")],
    ["Level", preview?.path.map(([, , level]) => level).at(-1), preview?.crashes && "danger"],
  ].map(([name, value, tone]) =>
    h("div", { "data-figure": name }, h("dt", {}, name), h("dd", { class: tone || "" }, value ?? "–")),
  );
}

/** @param {Seat} seat */
function waitingFor({ roster, seat }) {
  if (roster?.paused) return "Waiting for the pause to end.";
  const late = Object.entries(roster?.seats ?? {}).filter(
    ([id, it]) => id !== seat && it.name && !it.ordered,
  );
  return `Waiting for ${late.map(([, { name }]) => name).join(", ") || "the others"}.`;
}
