/** The matches in which this browser has a seat. */
/** @import { Client } from "../net/index.js" */
/** @import { MatchInfo } from "../net/protocol.js" */
/** @import { Berth } from "../shell/keeping.js" */
/** @import { Visit } from "../shell/visit.js" */
import { isRefusal } from "../net/errors.js";
import { berths, forgetBerth, keepBerth } from "../shell/keeping.js";
import { again } from "../shell/routes.js";
import { h } from "../ui/dom.js";
import { action, openDialog, redraw } from "../ui/forms.js";
import { entry, link } from "./entries.js";
import { openHandover } from "./links.js";
import { poll } from "./polling.js";
import { outcome, span, teamOf } from "./words.js";

/** @typedef {{berth: Berth, info: MatchInfo, owing: boolean, left?: string}} Standing */

const MINUTE_MS = 60_000;
const SHOWN_FINISHED = 3;

/**
 * @param {HTMLElement} root
 * @param {Visit} visit
 */
export function mountMine(root, visit) {
  let showsAll = false;
  const ask = async () => (await Promise.all(berths().map((berth) => look(visit.client, berth)))).flat();
  const draw = (/** @type {Standing[]} */ standings) => {
    const [owed, over] = [standings.filter(({ owing }) => owing), standings.filter(isOver)];
    const others = standings.filter((one) => !one.owing && !isOver(one));
    const shown = [...owed, ...others, ...(showsAll ? over : over.slice(0, SHOWN_FINISHED))];
    const onclick = () => {
      showsAll = true;
      draw(standings);
    };
    const more = shown.length < standings.length && h("button", { class: "more", onclick }, "Show older");
    const lines = shown.map((standing) => line(visit, standing));
    document.title = owed.length ? `(${owed.length}) Your turn · Furball` : "Furball";
    root.hidden = !shown.length;
    redraw(root, h("h2", { class: "label" }, "Your matches"), h("ul", lines), more);
  };
  return poll(ask, draw);
}

/** @param {Standing} standing */
function isOver({ info }) {
  return info.state === "over";
}

/**
 * @param {Client} client
 * @param {Berth} berth
 * @returns {Promise<Standing[]>} none if the seat has gone, or its node does not answer
 */
async function look(client, berth) {
  if (berth.ending) return [{ berth, info: berth.ending, owing: false }];
  try {
    const { info, owing, deadline_ms } = await client.peek(berth);
    if (info.state === "over") keepBerth({ ...berth, ending: info });
    if (!owing || deadline_ms === undefined) return [{ berth, info, owing }];
    const minutes = Math.floor(deadline_ms / MINUTE_MS);
    return [{ berth, info, owing, left: `${minutes ? span(minutes * 60) : "Under a minute"} left` }];
  } catch (error) {
    if (isRefusal(error, "wrong-token", "unknown-match")) forgetBerth(berth.match);
    return [];
  }
}

/**
 * @param {Visit} visit
 * @param {Standing} standing
 */
function line(visit, { berth, info, owing, left }) {
  const { match, seat } = berth;
  const { welcome } = visit.client;
  if (info.state === "over") {
    const verdict =
      info.winner === teamOf(seat) ? h("span", { class: "good" }, "You won") : info.winner && "You lost";
    const status = [verdict ?? outcome(info), verdict && h("small", { class: "muted" }, outcome(info))];
    return entry(
      welcome,
      info,
      status,
      link("Replay", { replay: match }),
      link("Result", { match }, "quiet"),
    );
  }
  const waiting = info.state === "waiting" ? "Waiting to start" : "Waiting for the others";
  const details = [info.state !== "waiting" && `Turn ${info.turn}`, left].map(
    (detail) => detail && h("small", { class: "muted" }, detail),
  );
  const tool = (/** @type {string} */ text, /** @type {() => void} */ onclick) =>
    h("button", { class: "quiet", onclick, "data-key": text + match }, text);
  return entry(
    welcome,
    info,
    [owing ? h("strong", { class: "owing" }, "Your turn") : waiting, details],
    owing ? link("Fly", { match }, "primary") : link("Open", { match }),
    tool("Other device", () => openHandover(berth)),
    tool("Give up", () => confirmLeaving(visit, berth, info)),
  );
}

/**
 * @param {Visit} visit
 * @param {Berth} berth
 * @param {MatchInfo} info
 */
function confirmLeaving(visit, berth, info) {
  const leave = async () => {
    await (await visit.client.resume(berth)).leave();
    forgetBerth(berth.match);
    again();
  };
  openDialog("Give up this seat?", (close) => [
    h("p", info.rated ? "You lose this rated match by forfeit." : "An AI pilot flies it from here on."),
    h(
      "div",
      { class: "row" },
      h("button", { onclick: close }, "Keep it"),
      action("Give it up", leave, { class: "danger" }),
    ),
  ]);
}
