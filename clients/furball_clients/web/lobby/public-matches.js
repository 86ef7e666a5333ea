/** The lobby's lists of open and of finished matches. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { Client } from "../net/index.js" */
/** @import { MatchInfo } from "../net/protocol.js" */
import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { redraw } from "../ui/forms.js";
import { emptyMessage, matchRow, pollPages, routeLink } from "./list-helpers.js";
import { describeClock, describeOutcome } from "./match-text.js";

/**
 * @param {HTMLElement} root
 * @param {RouteLifetime} visit
 */
export function mountOpenMatches(root, visit) {
  const row = (/** @type {MatchInfo} */ info) => {
    const { match, open_seats, state } = info;
    const progress = state === "waiting" ? `${plural(open_seats.length, "seat")} free` : `Turn ${info.turn}`;
    const status = [progress, h("small", { class: "muted" }, describeClock(info.turn_seconds))];
    const join = open_seats.length > 0 && routeLink("Join", { match });
    return matchRow(visit.client.welcome, info, status, join, routeLink("Watch", { watch: match }, "quiet"));
  };
  return mountMatchList(
    root,
    visit,
    false,
    row,
    "The sky is clear. Matches that you can join or watch appear here.",
  );
}

/**
 * @param {HTMLElement} root
 * @param {RouteLifetime} visit
 */
export function mountFinishedMatches(root, visit) {
  const row = (/** @type {MatchInfo} */ info) =>
    matchRow(visit.client.welcome, info, describeOutcome(info), routeLink("Replay", { replay: info.match }));
  return mountMatchList(
    root,
    visit,
    true,
    row,
    "No public match has finished yet. Each one leaves its replay here.",
  );
}

/**
 * Shows a list of matches and keeps it up to date. Returns a function that stops that.
 * @param {HTMLElement} root
 * @param {RouteLifetime} visit
 * @param {boolean} finished
 * @param {(info: MatchInfo) => HTMLElement} row
 * @param {string} whenEmpty
 */
function mountMatchList(root, visit, finished, row, whenEmpty) {
  return pollPages(
    (pages) => firstPages(visit.client, finished, pages),
    ({ matches, total }, more) => {
      const list = matches.length ? h("ul", matches.map(row)) : emptyMessage(whenEmpty);
      redraw(root, list, total > matches.length && more);
    },
  );
}

/**
 * Fetches the first `pages` pages of matches, as one.
 * @param {Client} client
 * @param {boolean} finished
 * @param {number} pages
 */
async function firstPages(client, finished, pages) {
  /** @type {Map<string, MatchInfo>} by id, since the open list may start again between pages */
  const found = new Map();
  for (let page = 1, before; ; page++) {
    const { matches, total } = await client.list({ finished, before });
    for (const info of matches) found.set(info.match, info);
    before = matches.at(-1)?.match;
    if (page >= pages || !before) return { matches: [...found.values()], total };
  }
}
