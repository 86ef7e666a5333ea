/** Telling the user how something went. */
import { h } from "./dom.js";

const TOAST_MS = 6_000;

/**
 * The server's messages begin in lower case and have no full stop.
 * @param {unknown} news an error, or text
 */
export function sentence(news) {
  const text = news instanceof Error ? news.message : String(news);
  return text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
}

/** @param {unknown} news an error, or text */
export function toast(news) {
  document.querySelector(".shell-toast")?.remove();
  const element = h("p", { class: "shell-toast", role: "alert" }, sentence(news));
  document.body.append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}
