/** @import { Children } from "./dom.js" */
import { h } from "./dom.js";

const ICON = new URL("../icon.svg", import.meta.url).href;

/**
 * Builds the header of the screens outside a match: the logo, then any controls.
 * @param {...Children} controls
 */
export function siteHeader(...controls) {
  const home = h("a", { class: "wordmark", href: "#" }, h("img", { src: ICON, alt: "" }), "Furball");
  return h("header", { class: "site-header" }, home, ...controls);
}
