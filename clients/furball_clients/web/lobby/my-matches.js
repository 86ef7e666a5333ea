/** The lobby's list of the player's own matches. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { MyMatch } from "../app/my-matches.js" */
import { enterMatch, giveUp } from "../app/join.js";
import { fetchMyMatches } from "../app/my-matches.js";
import { reloadRoute } from "../app/routes.js";
import { h } from "../ui/dom.js";
import { describeSeconds } from "../ui/format.js";
import { asyncButton, openDialog, redraw } from "../ui/forms.js";
import { matchRow, poll, routeLink } from "./list-helpers.js";
import { describeOutcome, teamOf } from "./match-text.js";
import { openPrivateLinkDialog } from "./share-links.js";

const SHOWN_FINISHED = 3;

/**
 * Shows the list, with the matches that await an order first. Returns a function that stops updating it.
 * @param {HTMLElement} root
 * @param {RouteLifetime} visit
 */
export function mountMyMatches(root, visit) {
  let showsAll = false;
  const draw = (/** @type {MyMatch[]} */ myMatches) => {
    const [owed, over] = [myMatches.filter(({ owing }) => owing), myMatches.filter(isOver)];
    const others = myMatches.filter((one) => !one.owing && !isOver(one));
    const shown = [...owed, ...others, ...(showsAll ? over : over.slice(0, SHOWN_FINISHED))];
    const onclick = () => {
      showsAll = true;
      draw(myMatches);
    };
    const more = shown.length < myMatches.length && h("button", { class: "more", onclick }, "Show older");
    const rows = shown.map((one) => (isOver(one) ? finishedRow : liveRow)(visit, one));
    document.title = owed.length ? `(${owed.length}) Your turn · Furball` : "Furball";
    root.hidden = !shown.length;
    redraw(root, h("h2", { class: "label" }, "Your matches"), h("ul", rows), more);
  };
  return poll(() => fetchMyMatches(visit.client), draw);
}

/** @param {MyMatch} myMatch */
function isOver({ info }) {
  return info.state === "over";
}

/**
 * @param {RouteLifetime} visit
 * @param {MyMatch} myMatch
 */
function finishedRow(visit, { info, seats: [seat] }) {
  const { match, winner } = info;
  const verdict =
    seat && winner && (winner === teamOf(seat) ? h("span", { class: "good" }, "You won") : "You lost");
  const outcome = describeOutcome(info);
  return matchRow(
    visit.client.welcome,
    info,
    verdict ? [verdict, h("small", { class: "muted" }, outcome)] : outcome,
    routeLink("Replay", { replay: match }),
    seat && routeLink("Result", { match }, "quiet"),
  );
}

/**
 * @param {RouteLifetime} visit
 * @param {MyMatch} myMatch
 */
function liveRow(visit, myMatch) {
  const { info, seats, owing, minutesLeft } = myMatch;
  const { match, state } = info;
  const { client } = visit;
  if (!seats.length && myMatch.reserved) {
    const accept = async () => enterMatch(visit, await client.join(match, { rejoin: true }));
    const button = asyncButton("Take your seat", accept, { class: "primary", "data-key": match });
    return matchRow(client.welcome, info, h("strong", { class: "owing" }, "A rematch is offered"), button);
  }
  const waiting =
    state === "waiting" ? "Waiting to start" : info.paused ? "Paused" : "Waiting for the others";
  const timeLeft =
    minutesLeft !== undefined && `${minutesLeft ? describeSeconds(minutesLeft * 60) : "Under a minute"} left`;
  const details = [state !== "waiting" && `Turn ${info.turn}`, timeLeft].map(
    (detail) => detail && h("small", { class: "muted" }, detail),
  );
  const quietButton = (/** @type {string} */ text, /** @type {() => void} */ onclick) =>
    h("button", { class: "quiet", onclick, "data-key": text + match }, text);
  return matchRow(
    client.welcome,
    info,
    [owing ? h("strong", { class: "owing" }, "Your turn") : waiting, details],
    owing ? routeLink("Fly", { match }, "primary") : routeLink("Open", { match }),
    quietButton("Other device", () => openPrivateLinkDialog(client, match)),
    quietButton("Give up", () => confirmLeaving(visit, myMatch)),
  );
}

/**
 * Opens the dialog that gives up the player's place in a match.
 * @param {RouteLifetime} visit
 * @param {MyMatch} myMatch
 */
function confirmLeaving(visit, { info, seats }) {
  const leave = async () => {
    await giveUp(visit.client, info.match, seats);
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
