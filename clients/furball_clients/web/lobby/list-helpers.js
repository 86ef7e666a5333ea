/** What the lobby's lists share: their rows, and polling the server. */
/** @import { Route } from "../app/routes.js" */
/** @import { MatchInfo, Welcome } from "../net/protocol.js" */
/** @import { Children } from "../ui/dom.js" */
import { linkTo } from "../app/routes.js";
import { ConnectionLost } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { describePlayers, scenarioName } from "./match-text.js";

const POLL_MS = 3_000;
const HIDDEN_POLL_MS = 30_000;

/**
 * Builds one match's row: its scenario, players, status and buttons.
 * @param {Welcome} welcome
 * @param {MatchInfo} info
 * @param {Children} status
 * @param {...Children} actions
 */
export function matchRow(welcome, info, status, ...actions) {
  const title = h("strong", scenarioName(welcome, info.scenario));
  const tags = [info.rated && "Rated", info.locked && "Password"].map(
    (tag) => tag && h("span", { class: "tag" }, tag),
  );
  return h(
    "li",
    { class: "match-row" },
    h("div", h("div", { class: "row" }, title, tags), h("p", { class: "muted" }, describePlayers(info))),
    h("p", { class: "match-status" }, status),
    h("div", { class: "row" }, ...actions),
  );
}

/**
 * Builds a link to a route that looks like a button.
 * @param {string} text
 * @param {Route} route
 */
export function routeLink(text, route, kind = "") {
  const href = linkTo(route);
  return h("a", { class: `button ${kind}`, href, "data-key": href }, text);
}

/** @param {...Children} words */
export function emptyMessage(...words) {
  return h("p", { class: "empty-message muted" }, ...words);
}

/**
 * Calls `ask` now and every few seconds, and `draw` whenever the answer has changed.
 * @template Answer
 * @param {() => Promise<Answer>} ask
 * @param {(answer: Answer) => void} draw
 * @param {(error: unknown) => void} fail
 * @returns {() => void} stops the polling
 */
export function poll(ask, draw, fail = toast) {
  let [stopped, drawn, askedAt, asking] = [false, "", -Infinity, false];
  const step = async () => {
    if (asking || (document.hidden && Date.now() - askedAt < HIDDEN_POLL_MS)) return;
    [asking, askedAt] = [true, Date.now()];
    try {
      const answer = await ask();
      const text = JSON.stringify(answer);
      if (!stopped && text !== drawn) draw(answer);
      drawn = text;
    } catch (error) {
      const reported = error instanceof ConnectionLost || String(error) === drawn; // by main.js, or last time
      if (!stopped && !reported) fail(error);
      drawn = String(error);
    }
    asking = false;
  };
  const timer = setInterval(step, POLL_MS);
  step();
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}

/**
 * Polls a list that comes in pages. `draw` also gets a "Show more" button, which adds a page to what is asked.
 * @template Answer
 * @param {(pages: number) => Promise<Answer>} ask
 * @param {(answer: Answer, more: HTMLElement) => void} draw
 * @param {(error: unknown) => void} [fail]
 * @returns {() => void} stops the polling
 */
export function pollPages(ask, draw, fail) {
  let pages = 1;
  const onclick = () => {
    stop();
    pages++;
    stop = start();
  };
  const more = () => h("button", { class: "more", onclick, "data-key": "more" }, "Show more");
  const start = () =>
    poll(
      () => ask(pages),
      (answer) => draw(answer, more()),
      fail,
    );
  let stop = start();
  return () => stop();
}
