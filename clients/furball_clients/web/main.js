/** The page's entry point. */
import { h } from "./ui/dom.js";

document.getElementById("app")?.append(h("h1", "Furball"));
