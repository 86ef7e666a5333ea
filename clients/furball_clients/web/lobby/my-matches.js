/** The lobby's list of the matches in which this browser has a seat. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { StoredSeat } from "../app/storage.js" */
/** @import { Client } from "../net/index.js" */
/** @import { MatchInfo } from "../net/protocol.js" */
import { reloadRoute } from "../app/routes.js";
import { forgetSeat, storedSeats, storeSeat } from "../app/storage.js";
import { isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { describeSeconds } from "../ui/format.js";
import { asyncButton, openDialog, redraw } from "../ui/forms.js";
import { matchRow, poll, routeLink } from "./list-helpers.js";
import { describeOutcome, teamOf } from "./match-text.js";
import { openPrivateLinkDialog } from "./share-links.js";

/** @typedef {{stored: StoredSeat, info: MatchInfo, owing: boolean, timeLeft?: string}} MyMatch */

const MINUTE_MS = 60_000;
const SHOWN_FINISHED = 3;

/**
 * Shows the list, with the matches that await an order first. Returns a function that stops updating it.
 * @param {HTMLElement} root
 * @param {RouteLifetime} visit
 */
export function mountMyMatches(root, visit) {
  let showsAll = false;
  const ask = async () =>
    (await Promise.all(storedSeats().map((stored) => peekSeat(visit.client, stored)))).flat();
  const draw = (/** @type {MyMatch[]} */ myMatches) => {
    const [owed, over] = [myMatches.filter(({ owing }) => owing), myMatches.filter(isOver)];
    const others = myMatches.filter((one) => !one.owing && !isOver(one));
    const shown = [...owed, ...others, ...(showsAll ? over : over.slice(0, SHOWN_FINISHED))];
    const onclick = () => {
      showsAll = true;
      draw(myMatches);
    };
    const more = shown.length < myMatches.length && h("button", { class: "more", onclick }, "Show older");
    const rows = shown.map((myMatch) => myMatchRow(visit, myMatch));
    document.title = owed.length ? `(${owed.length}) Your turn · Furball` : "Furball";
    root.hidden = !shown.length;
    redraw(root, h("h2", { class: "label" }, "Your matches"), h("ul", rows), more);
  };
  return poll(ask, draw);
}

/** @param {MyMatch} myMatch */
function isOver({ info }) {
  return info.state === "over";
}

/**
 * Asks the server about a stored seat, and updates the storage if its match is over or gone.
 * @param {Client} client
 * @param {StoredSeat} stored
 * @returns {Promise<MyMatch[]>} none if the seat has gone, or its node does not answer
 */
async function peekSeat(client, stored) {
  if (stored.ending) return [{ stored, info: stored.ending, owing: false }];
  try {
    const { info, owing, deadline_ms } = await client.peek(stored);
    if (info.state === "over") storeSeat({ ...stored, ending: info });
    if (!owing || deadline_ms === undefined) return [{ stored, info, owing }];
    const minutes = Math.floor(deadline_ms / MINUTE_MS);
    return [
      { stored, info, owing, timeLeft: `${minutes ? describeSeconds(minutes * 60) : "Under a minute"} left` },
    ];
  } catch (error) {
    if (isRefusal(error, "wrong-token", "unknown-match")) forgetSeat(stored.match);
    return [];
  }
}

/**
 * @param {RouteLifetime} visit
 * @param {MyMatch} myMatch
 */
function myMatchRow(visit, { stored, info, owing, timeLeft }) {
  const { match, seat } = stored;
  const { welcome } = visit.client;
  if (info.state === "over") {
    const verdict =
      info.winner === teamOf(seat) ? h("span", { class: "good" }, "You won") : info.winner && "You lost";
    const status = [
      verdict ?? describeOutcome(info),
      verdict && h("small", { class: "muted" }, describeOutcome(info)),
    ];
    return matchRow(
      welcome,
      info,
      status,
      routeLink("Replay", { replay: match }),
      routeLink("Result", { match }, "quiet"),
    );
  }
  const waiting = info.state === "waiting" ? "Waiting to start" : "Waiting for the others";
  const details = [info.state !== "waiting" && `Turn ${info.turn}`, timeLeft].map(
    (detail) => detail && h("small", { class: "muted" }, detail),
  );
  const quietButton = (/** @type {string} */ text, /** @type {() => void} */ onclick) =>
    h("button", { class: "quiet", onclick, "data-key": text + match }, text);
  return matchRow(
    welcome,
    info,
    [owing ? h("strong", { class: "owing" }, "Your turn") : waiting, details],
    owing ? routeLink("Fly", { match }, "primary") : routeLink("Open", { match }),
    quietButton("Other device", () => openPrivateLinkDialog(stored)),
    quietButton("Give up", () => confirmLeaving(visit, stored, info)),
  );
}

/**
 * Opens the dialog that gives up a seat.
 * @param {RouteLifetime} visit
 * @param {StoredSeat} stored
 * @param {MatchInfo} info
 */
function confirmLeaving(visit, stored, info) {
  const leave = async () => {
    await (await visit.client.resume(stored)).leave();
    forgetSeat(stored.match);
    reloadRoute();
  };
  openDialog("Give up this seat?", (close) => [
    h("p", info.rated ? "You lose this rated match by forfeit." : "An AI pilot flies it from here on."),
    h(
      "div",
      { class: "row" },
      h("button", { onclick: close }, "Keep it"),
      asyncButton("Give it up", leave, { class: "danger" }),
    ),
  ]);
}
