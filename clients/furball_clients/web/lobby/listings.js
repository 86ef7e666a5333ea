/** The server's public matches, open and finished. */
/** @import { Client } from "../net/index.js" */
/** @import { MatchInfo } from "../net/protocol.js" */
/** @import { Visit } from "../shell/visit.js" */

import { count } from "../panels/words.js";
import { berthIn } from "../shell/keeping.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/forms.js";
import { entry, link, nothing } from "./entries.js";
import { poll } from "./polling.js";
import { clock, outcome } from "./words.js";

/**
 * @param {HTMLElement} root
 * @param {Visit} visit
 */
export function mountOpen(root, visit) {
  const line = (/** @type {MatchInfo} */ info) => {
    const { match, open_seats, state } = info;
    const progress = state === "waiting" ? `${count(open_seats.length, "seat")} free` : `Turn ${info.turn}`;
    const status = [progress, h("small", { class: "muted" }, clock(info.turn_seconds))];
    const join = berthIn(match)
      ? link("Return", { match })
      : open_seats.length > 0 && link("Join", { match });
    return entry(visit.client.welcome, info, status, join, link("Watch", { watch: match }, "quiet"));
  };
  return mountListing(
    root,
    visit,
    false,
    line,
    "The sky is clear. Matches that you can join or watch appear here.",
  );
}

/**
 * @param {HTMLElement} root
 * @param {Visit} visit
 */
export function mountFinished(root, visit) {
  const line = (/** @type {MatchInfo} */ info) =>
    entry(visit.client.welcome, info, outcome(info), link("Replay", { replay: info.match }));
  return mountListing(
    root,
    visit,
    true,
    line,
    "No public match has finished yet. Each one leaves its replay here.",
  );
}

/**
 * @param {HTMLElement} root
 * @param {Visit} visit
 * @param {boolean} finished
 * @param {(info: MatchInfo) => HTMLElement} line
 * @param {string} whenEmpty
 */
function mountListing(root, visit, finished, line, whenEmpty) {
  let pages = 1;
  const start = () => poll(() => firstPages(visit.client, finished, pages), draw);
  const onclick = () => {
    stop();
    pages++;
    stop = start();
  };
  const draw = (/** @type {{matches: MatchInfo[], total: number}} */ { matches, total }) => {
    const more =
      total > matches.length && h("button", { class: "more", onclick, "data-key": "more" }, "Show more");
    redraw(root, matches.length ? h("ul", matches.map(line)) : nothing(whenEmpty), more);
  };
  let stop = start();
  return () => stop();
}

/**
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
