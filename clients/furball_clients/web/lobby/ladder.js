/** The lobby's ladder tab: the standings, and the button that queues for a rated match. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { Client } from "../net/index.js" */
/** @import { StandingInfo, Standings } from "../net/protocol.js" */
import { enterQueue } from "../app/join.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { asyncButton, redraw } from "../ui/forms.js";
import { openIdentityDialog } from "./identity.js";
import { emptyMessage, pollPages } from "./list-helpers.js";
import { describeClock, scenarioName } from "./match-text.js";

const HEADINGS = ["#", "Pilot", "Rating", "W–D–L"];

/**
 * Shows the ladder and keeps it up to date. Returns a function that stops that.
 * @param {HTMLElement} root
 * @param {RouteLifetime} visit
 */
export function mountLadder(root, visit) {
  const fail = (/** @type {unknown} */ error) => fill(root, emptyMessage(describeError(error)));
  const draw = (/** @type {Standings} */ ladder, /** @type {HTMLElement} */ more) => {
    const { name, verified } = visit.client.welcome;
    const rows = ladder.standings.map((one, place) =>
      row(one, place + 1, Boolean(verified) && one.name === name),
    );
    const headings = HEADINGS.map((heading) => h("th", { class: "label", scope: "col" }, heading));
    redraw(
      root,
      queueRow(visit, ladder),
      h("table", { class: "ladder" }, h("thead", h("tr", headings)), h("tbody", rows)),
      ladder.total > rows.length && more,
    );
  };
  return pollPages((pages) => firstPages(visit.client, pages), draw, fail);
}

/**
 * Fetches the first `pages` pages of the standings, as one.
 * @param {Client} client
 * @param {number} pages
 */
async function firstPages(client, pages) {
  const { id: _, ...ladder } = await client.ladder();
  for (let page = 1; page < pages; page++) {
    ladder.standings.push(...(await client.ladder({ offset: ladder.standings.length })).standings);
  }
  return ladder;
}

/**
 * Builds the ladder's description, with the button to play or to enter a token.
 * @param {RouteLifetime} visit
 * @param {Standings} ladder
 */
function queueRow(visit, { scenario, turn_seconds, bank_seconds }) {
  const { welcome } = visit.client;
  const summary = `${scenarioName(welcome, scenario)}, ${describeClock(turn_seconds, bank_seconds)}. People and bots share one table.`;
  const queue = () => enterQueue(visit, visit.client.queue());
  const button = welcome.verified
    ? asyncButton("Play a rated match", queue, { class: "primary", "data-key": "queue" })
    : h("button", { onclick: () => openIdentityDialog(visit), "data-key": "queue" }, "Enter a token to play");
  return h("div", { class: "row ladder-queue" }, h("p", { class: "muted" }, summary), button);
}

/**
 * @param {StandingInfo} standing
 * @param {number} place
 * @param {boolean} mine
 */
function row({ name, anchor, rating, interval, games, wins, draws, losses }, place, mine) {
  const range =
    interval && h("small", { class: "muted", title: "95% interval" }, interval.map(Math.round).join("–"));
  return h(
    "tr",
    { "aria-current": mine || undefined },
    h("td", { class: "muted" }, place),
    h("th", { scope: "row" }, h("bdi", name), " ", anchor && h("span", { class: "tag" }, "Built in")),
    h("td", Math.round(rating), range),
    h("td", games ? `${wins}–${draws}–${losses}` : "–"),
  );
}
