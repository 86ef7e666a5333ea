/** Form controls. Those that send a request show the server's refusal. */
/** @import { Children, Props } from "./dom.js" */
import { fill, h } from "./dom.js";
import { describeError } from "./error-text.js";
import { toast } from "./toast.js";

/**
 * Wraps a control with its label and an optional hint.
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
 * Builds a button that ignores presses while its work is running, and shows a failure as a toast.
 * @param {Children} text
 * @param {() => Promise<unknown>} work
 * @param {Props} props
 */
export function asyncButton(text, work, props = {}) {
  const button = h("button", { type: "button", ...props }, text);
  button.addEventListener("click", () => runExclusively(button, work).catch(toast));
  return button;
}

/**
 * Builds a form that takes no typing or submit while one is running, so that an answer is about what it shows.
 * @param {() => Promise<unknown>} submit what it throws is shown above the buttons
 * @param {Children} fields
 * @param {HTMLElement} buttons
 * @param {string} [firstProblem]
 */
export function form(submit, fields, buttons, firstProblem) {
  const problem = h("p", { class: "danger problem", role: "alert" }, firstProblem);
  const element = h("form", { class: "stack" }, fields, problem, buttons);
  const submitLocked = () => {
    const inputs = [...element.querySelectorAll("input")].filter((input) => !input.readOnly);
    for (const input of inputs) input.readOnly = true;
    return submit().finally(() => {
      for (const input of inputs) input.readOnly = false;
    });
  };
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    runExclusively(element, submitLocked).catch((error) => fill(problem, describeError(error)));
  });
  return element;
}

/**
 * Opens a modal dialog, which is removed when it closes.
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
 * Replaces an element's children, and keeps the keyboard's focus on the control with the same `data-key`.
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
 * Runs `work` unless the element is already busy. It sets `aria-busy`, because `disabled` would drop the
 * keyboard's focus.
 * @param {HTMLElement} element
 * @param {() => Promise<unknown>} work
 */
async function runExclusively(element, work) {
  if (element.hasAttribute("aria-busy")) return;
  element.setAttribute("aria-busy", "true");
  try {
    await work();
  } finally {
    element.removeAttribute("aria-busy");
  }
}
