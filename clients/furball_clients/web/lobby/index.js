/** The lobby: the first screen. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
import { currentRoute, replaceAddress } from "../app/routes.js";
import { h } from "../ui/dom.js";
import { siteHeader } from "../ui/site-header.js";
import { identityButton } from "./identity.js";
import { mountLadder } from "./ladder.js";
import { mountMyMatches } from "./my-matches.js";
import { mountFinishedMatches, mountOpenMatches } from "./public-matches.js";
import { quickPlay } from "./quick-play.js";

const TABS = [
  { id: "", title: "Open matches", mount: mountOpenMatches },
  { id: "finished", title: "Finished", mount: mountFinishedMatches },
  { id: "ladder", title: "Ladder", mount: mountLadder },
];

/** @param {RouteLifetime} visit */
export function showLobby(visit) {
  visit.show((root) => {
    const mine = h("section", { class: "panel list-panel", "aria-label": "Your matches", hidden: true });
    const publicLists = h("section", { class: "panel list-panel", "aria-label": "On this server" });
    const main = h("main", { class: "lobby" }, quickPlay(visit), mine, publicLists);
    root.append(h("div", { class: "page" }, siteHeader(identityButton(visit)), main));
    const stops = [mountMyMatches(mine, visit), mountTabs(publicLists, visit)];
    return () => {
      for (const stop of stops) stop();
    };
  });
}

/**
 * Shows the tabs of open matches, finished matches and the ladder. Returns a function that unmounts them.
 * @param {HTMLElement} root
 * @param {RouteLifetime} visit
 */
function mountTabs(root, visit) {
  const body = h("div");
  let stop = () => {};
  const open = (/** @type {typeof TABS[0]} */ list) => {
    stop();
    tabs.forEach((tab, place) => void tab.setAttribute("aria-pressed", String(TABS[place] === list)));
    stop = list.mount(body, visit);
  };
  const tabs = TABS.map((list) => {
    const onclick = () => {
      replaceAddress({ show: list.id });
      open(list);
    };
    return h("button", { onclick }, list.title);
  });
  root.append(h("nav", { class: "list-tabs", "aria-label": "Lists" }, tabs), body);
  open(TABS.find(({ id }) => id === currentRoute().show) ?? TABS[0]);
  return () => stop();
}
