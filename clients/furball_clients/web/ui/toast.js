import { h } from "./dom.js";
import { describeError } from "./error-text.js";

const TOAST_MS = 6_000;

/**
 * Shows a message for a few seconds, in place of any earlier one.
 * @param {unknown} message an error, or text
 */
export function toast(message) {
  document.querySelector(".toast")?.remove();
  const element = h("p", { class: "toast", role: "alert" }, describeError(message));
  document.body.append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}
