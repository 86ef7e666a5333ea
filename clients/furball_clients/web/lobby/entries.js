/** The lines of the lobby's lists. */
/** @import { MatchInfo, Welcome } from "../net/protocol.js" */
/** @import { Route } from "../shell/routes.js" */
/** @import { Children } from "../ui/dom.js" */
import { linkTo } from "../shell/routes.js";
import { h } from "../ui/dom.js";
import { lineUp, scenarioName } from "./words.js";

/**
 * @param {Welcome} welcome
 * @param {MatchInfo} info
 * @param {Children} status
 * @param {...Children} actions
 */
export function entry(welcome, info, status, ...actions) {
  const title = h("strong", scenarioName(welcome, info.scenario));
  const tags = [info.rated && "Rated", info.locked && "Password"].map(
    (tag) => tag && h("span", { class: "stamp" }, tag),
  );
  return h(
    "li",
    { class: "entry" },
    h("div", h("div", { class: "row" }, title, tags), h("p", { class: "muted" }, lineUp(info))),
    h("p", { class: "entry-status" }, status),
    h("div", { class: "row" }, ...actions),
  );
}

/**
 * @param {string} text
 * @param {Route} route
 */
export function link(text, route, kind = "") {
  const href = linkTo(route);
  return h("a", { class: `button ${kind}`, href, "data-key": href }, text);
}

/** @param {...Children} words */
export function nothing(...words) {
  return h("p", { class: "nothing muted" }, ...words);
}
