import { h } from "../ui/dom.js";

/**
 * A row of buttons of which one is pressed, at first the first.
 * @param {string} label
 * @param {(Node | string)[][]} faces each button's
 * @param {(place: number) => void} onChoose
 */
export function choice(label, faces, onChoose) {
  const buttons = faces.map((face, place) =>
    h("button", { type: "button", onclick: () => onChoose(place) }, ...face),
  );
  /** @param {number} chosen */
  const press = (chosen) => {
    for (const [place, button] of buttons.entries())
      button.setAttribute("aria-pressed", String(place === chosen));
  };
  press(0);
  return {
    element: h("div", { class: "stage-sides", role: "group", "aria-label": label }, ...buttons),
    press,
  };
}
