/** @import { OrderDraft } from "./order-draft.js" */
/** @import { OrderEditor } from "./order-editor.js" */
/** @import { OrderOption, Value } from "./order-options.js" */
import { fill, h } from "../ui/dom.js";
import { ORDER_OPTIONS } from "./order-options.js";

/** @typedef {(choices: Value[], value: Value | undefined, draft: OrderDraft) => void} Show */

/**
 * A menu or a toggle for each of `ORDER_OPTIONS`. The elements are reused every turn, so that they keep the
 * focus.
 */
export class WeaponControls {
  #editor;
  #controls;

  /** @param {OrderEditor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#controls = ORDER_OPTIONS.map((option) => {
      /** @param {Value | undefined} value */
      const choose = (value) => editor.edit((draft) => draft.choose(option.field, value));
      return { option, ...(option.defaultLabel ? menu(option, choose) : toggle(option, choose)) };
    });
    const elements = this.#controls.map(({ element }) => element);
    const [menus, toggles] = ["label", "button"].map((tag) => elements.filter((it) => it.matches(tag)));
    this.element = h(
      "fieldset",
      { class: "weapon-controls" },
      menus,
      h("div", { class: "toggles" }, toggles),
    );
  }

  /** @param {boolean} awaited */
  show(awaited) {
    const { draft } = this.#editor;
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
 * @param {OrderOption} option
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
 * @param {OrderOption} option
 * @param {(value: Value | undefined) => void} choose
 */
function menu({ label, defaultLabel, name = String }, choose) {
  /** @type {(Value | undefined)[]} */
  let values = [];
  const select = h("select", { "aria-label": label, onchange: () => choose(values[select.selectedIndex]) });
  /** @type {Show} */
  const show = (choices, value, { view, rules }) => {
    values = [undefined, ...choices];
    const names = [defaultLabel?.(rules) ?? "", ...choices.map((choice) => name(choice, view))];
    // Refilling a menu that is open would close it.
    if (names.join("") !== select.textContent) fill(select, ...names.map((text) => h("option", text)));
    select.selectedIndex = values.indexOf(value);
  };
  return { element: h("label", { class: "field" }, h("span", { class: "label" }, label), select), show };
}
