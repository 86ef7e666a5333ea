/** The standings, and the queue for a rated match. */
/** @import { Client } from "../net/index.js" */
/** @import { StandingInfo, Standings } from "../net/protocol.js" */
/** @import { Visit } from "../shell/visit.js" */
import { board } from "../shell/boarding.js";
import { fill, h } from "../ui/dom.js";
import { sentence } from "../ui/feedback.js";
import { action, redraw } from "../ui/forms.js";
import { nothing } from "./entries.js";
import { openIdentity } from "./identity.js";
import { poll } from "./polling.js";
import { clock, scenarioName, span } from "./words.js";

const HEADINGS = ["#", "Pilot", "Rating", "W–D–L"];

/**
 * @param {HTMLElement} root
 * @param {Visit} visit
 */
export function mountLadder(root, visit) {
  let pages = 1;
  const fail = (/** @type {unknown} */ error) => fill(root, nothing(sentence(error)));
  const start = () => poll(() => firstPages(visit.client, pages), draw, fail);
  const onclick = () => {
    stop();
    pages++;
    stop = start();
  };
  const draw = (/** @type {Standings} */ ladder) => {
    const { name, verified } = visit.client.welcome;
    const rows = ladder.standings.map((one, place) =>
      row(one, place + 1, Boolean(verified) && one.name === name),
    );
    const headings = HEADINGS.map((heading) => h("th", { class: "label", scope: "col" }, heading));
    redraw(
      root,
      entrance(visit, ladder),
      h("table", { class: "ladder" }, h("thead", h("tr", headings)), h("tbody", rows)),
      ladder.total > rows.length && h("button", { class: "more", onclick, "data-key": "more" }, "Show more"),
    );
  };
  let stop = start();
  return () => stop();
}

/**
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
 * @param {Visit} visit
 * @param {Standings} ladder
 */
function entrance(visit, { scenario, turn_seconds, bank_seconds }) {
  const { welcome } = visit.client;
  const bank = bank_seconds ? `, with ${span(bank_seconds)} in hand` : "";
  const terms = `${scenarioName(welcome, scenario)}, ${clock(turn_seconds)}${bank}. People and bots share one table.`;
  const queue = async () => board(visit, await visit.client.queue());
  const button = welcome.verified
    ? action("Play a rated match", queue, { class: "primary", "data-key": "queue" })
    : h("button", { onclick: () => openIdentity(visit), "data-key": "queue" }, "Enter a token to play");
  return h("div", { class: "row ladder-entrance" }, h("p", { class: "muted" }, terms), button);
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
    h("th", { scope: "row" }, h("bdi", name), " ", anchor && h("span", { class: "stamp" }, "Built in")),
    h("td", Math.round(rating), range),
    h("td", games ? `${wins}–${draws}–${losses}` : "–"),
  );
}
