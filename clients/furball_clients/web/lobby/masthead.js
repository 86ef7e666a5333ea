/** @import { Children } from "../ui/dom.js" */
import { h } from "../ui/dom.js";

/** @param {...Children} tools */
export function masthead(...tools) {
  const home = h("a", { class: "wordmark", href: "#" }, h("img", { src: "icon.svg", alt: "" }), "Furball");
  return h("header", { class: "masthead" }, home, ...tools);
}
