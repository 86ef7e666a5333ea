/** @import { Draft } from "./draft.js" */
/** @import { Option, Value } from "./options.js" */
/** @import { Orders } from "./orders.js" */
import { fill, h } from "../ui/dom.js";
import { OPTIONS } from "./options.js";

/** @typedef {(choices: Value[], value: Value | undefined, draft: Draft) => void} Show */

/** A control for each of an order's other fields. They last from turn to turn, so as to keep the focus. */
export class ArmsPad {
  #orders;
  #controls;

  /** @param {Orders} orders */
  constructor(orders) {
    this.#orders = orders;
    this.#controls = OPTIONS.map((option) => {
      /** @param {Value | undefined} value */
      const choose = (value) => orders.edit((draft) => draft.choose(option.field, value));
      return { option, ...(option.unset ? menu(option, choose) : toggle(option, choose)) };
    });
    const elements = this.#controls.map(({ element }) => element);
    const [menus, toggles] = ["label", "button"].map((tag) => elements.filter((it) => it.matches(tag)));
    this.element = h("fieldset", { class: "arms-pad" }, menus, h("div", { class: "toggles" }, toggles));
  }

  /** @param {boolean} awaited */
  show(awaited) {
    const { draft } = this.#orders;
    const { offered } = draft;
    this.element.disabled = !awaited;
    for (const { option, element, show } of this.#controls) {
      const offer = offered.find((it) => it.option === option);
      element.hidden = !offer;
      if (offer) show(offer.choices, offer.value, draft);
    }
  }
}

/**
 * @param {Option} option
 * @param {(value: Value | undefined) => void} choose
 */
function toggle({ field, label }, choose) {
  const element = h("button", { "data-field": field }, label);
  element.addEventListener("click", () =>
    choose(element.getAttribute("aria-pressed") === "false" || undefined),
  );
  /** @type {Show} */
  const show = (_, value) => element.setAttribute("aria-pressed", String(Boolean(value)));
  return { element, show };
}

/**
 * @param {Option} option
 * @param {(value: Value | undefined) => void} choose
 */
function menu({ label, unset, name = String }, choose) {
  /** @type {(Value | undefined)[]} */
  let values = [];
  const select = h("select", { "aria-label": label, onchange: () => choose(values[select.selectedIndex]) });
  /** @type {Show} */
  const show = (choices, value, { view, rules }) => {
    values = [undefined, ...choices];
    const names = [unset?.(rules) ?? "", ...choices.map((choice) => name(choice, view))];
    // Refilling a menu that is open would close it.
    if (names.join("") !== select.textContent) fill(select, ...names.map((text) => h("option", text)));
    select.selectedIndex = values.indexOf(value);
  };
  return { element: h("label", { class: "field" }, h("span", { class: "label" }, label), select), show };
}
