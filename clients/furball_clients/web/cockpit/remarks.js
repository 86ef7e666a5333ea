/** @import { Remark } from "./advice.js" */
import { fill, h } from "../ui/dom.js";

/**
 * Leaves a live region alone if its words are the same, or a screen reader would say them again.
 * @param {HTMLElement} region
 * @param {Remark[]} remarks
 */
export function showRemarks(region, remarks) {
  const spans = remarks.map(({ words, tone }) => h("span", { class: tone }, `${words} `));
  if (spans.map((span) => span.textContent).join("") !== region.textContent) fill(region, spans);
}
