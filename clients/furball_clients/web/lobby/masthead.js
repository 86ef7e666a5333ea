/** @import { Children } from "../ui/dom.js" */
import { h } from "../ui/dom.js";

const ICON = new URL("../icon.svg", import.meta.url).href;

/** @param {...Children} tools */
export function masthead(...tools) {
  const home = h("a", { class: "wordmark", href: "#" }, h("img", { src: ICON, alt: "" }), "Furball");
  return h("header", { class: "masthead" }, home, ...tools);
}
