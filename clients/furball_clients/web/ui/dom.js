/**
 * Builds DOM elements. A string is always inserted as text, so nothing that a user typed can become markup.
 */

const SVG = "http://www.w3.org/2000/svg";
const ATTRIBUTES = /^(aria-|data-|(class|role|for|list|tabindex|colspan)$)/;

/**
 * @typedef {Node | string | number | null | undefined | false} Child
 * @typedef {Child | Child[] | (Child | Child[])[]} Children
 * @typedef {Record<string, unknown>} Props
 */

/**
 * Creates an HTML element. `on<event>` props are listeners; `class`, `role`, `aria-*` and `data-*` are
 * attributes; the rest are assigned as properties. Undefined props are skipped, and so are null, undefined
 * and false children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props | Children} [props] or the first child
 * @param {...Children} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, props, ...children) {
  const element = document.createElement(tag);
  if (!isProps(props)) return fill(element, props, ...children);
  fill(element, ...children); // first, since a select's value needs its options
  for (const [name, value] of Object.entries(props)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2).toLowerCase(), listener(value));
    else if (ATTRIBUTES.test(name)) element.setAttribute(name, String(value));
    else Object.assign(element, { [name]: value });
  }
  return element;
}

/**
 * Creates an SVG element.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Children} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, ...children);
}

/**
 * Replace an element's children.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Children} children
 */
export function fill(parent, ...children) {
  const shown = children.flat(2).filter((child) => child !== null && child !== undefined && child !== false);
  parent.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return parent;
}

/**
 * Wraps a function that rebuilds an element, so that it waits while a pointer is pressed there. A click is
 * lost if its target is replaced between the press and the release.
 * @template {unknown[]} Args
 * @param {Element} element
 * @param {(...args: Args) => void} draw
 * @returns {(...args: Args) => void}
 */
export function afterClicks(element, draw) {
  let pressed = false;
  /** @type {Args | undefined} */
  let waiting;
  element.addEventListener("pointerdown", (/** @type {Event & {button?: number}} */ { button }) => {
    if (button) return; // a menu would swallow the release
    pressed = true;
    const listening = new AbortController();
    const release = () => {
      listening.abort();
      setTimeout(() => {
        const args = waiting;
        [pressed, waiting] = [false, undefined];
        if (args) draw(...args);
      });
    };
    for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
      addEventListener(type, release, { signal: listening.signal });
    }
  });
  return (...args) => {
    if (pressed) waiting = args;
    else draw(...args);
  };
}

/**
 * @param {Props | Children} value
 * @returns {value is Props}
 */
function isProps(value) {
  return typeof value === "object" && value !== null && !(value instanceof Node) && !Array.isArray(value);
}

/** @param {unknown} value */
function listener(value) {
  return /** @type {EventListener} */ (value);
}
