/** Controls that ask the server for something, and show its refusal. */
/** @import { Children, Props } from "./dom.js" */
import { fill, h } from "./dom.js";
import { sentence, toast } from "./feedback.js";

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Children} [hint]
 */
export function field(label, control, hint) {
  const labelled = h("label", { class: "field" }, h("span", { class: "label" }, label), control);
  return hint ? h("div", { class: "field" }, labelled, h("small", { class: "muted" }, hint)) : labelled;
}

/**
 * @param {[value: string, text: string][]} options
 * @param {Props} props
 */
export function select(options, props = {}) {
  const children = options.map(([value, text]) => h("option", { value }, text));
  return h("select", props, children);
}

/**
 * A button that takes no second press while its work goes on.
 * @param {Children} text
 * @param {() => Promise<unknown>} work
 * @param {Props} props
 */
export function action(text, work, props = {}) {
  const button = h("button", { type: "button", ...props }, text);
  button.addEventListener("click", () => alone(button, work).catch(toast));
  return button;
}

/**
 * @param {() => Promise<unknown>} submit what it throws is shown above the buttons
 * @param {Children} fields
 * @param {HTMLElement} buttons
 */
export function form(submit, fields, buttons) {
  const problem = h("p", { class: "danger problem", role: "alert" });
  const element = h("form", { class: "stack" }, fields, problem, buttons);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    alone(element, submit).catch((error) => fill(problem, sentence(error)));
  });
  return element;
}

/**
 * Open a dialog, which is removed when it closes.
 * @param {string} title
 * @param {(close: () => void) => Children} content
 */
export function openDialog(title, content) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  const body = content(() => dialog.close());
  document.body.append(fill(dialog, h("div", { class: "stack" }, h("h2", title), body)));
  dialog.showModal();
}

/**
 * Like `fill`, and the keyboard's focus stays on the control with the same `data-key`.
 * @param {HTMLElement} parent
 * @param {...Children} children
 */
export function redraw(parent, ...children) {
  const key = parent.querySelector(":focus")?.getAttribute("data-key");
  fill(parent, ...children);
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * Not by `disabled`, which would drop the keyboard's focus.
 * @param {HTMLElement} element
 * @param {() => Promise<unknown>} work
 */
async function alone(element, work) {
  if (element.hasAttribute("aria-busy")) return;
  element.setAttribute("aria-busy", "true");
  try {
    await work();
  } finally {
    element.removeAttribute("aria-busy");
  }
}
