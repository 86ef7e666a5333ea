/** The waiting room, where players choose seats and chat until the match starts. */
/** @import { Client, Seat } from "../net/index.js" */
/** @import { SeatInfo } from "../net/protocol.js" */
import { giveUp, hostPowers } from "../app/join.js";
import { Chat } from "../panels/chat.js";
import { fill, h } from "../ui/dom.js";
import { describeSeconds } from "../ui/format.js";
import { asyncButton, redraw, select } from "../ui/forms.js";
import { siteHeader } from "../ui/site-header.js";
import { toast } from "../ui/toast.js";
import { describeTerms, pilotOptions, scenarioName } from "./match-text.js";
import { seatList } from "./seat-list.js";
import { inviteLink, openPrivateLinkDialog } from "./share-links.js";

const TICK_MS = 250;

/**
 * Shows the waiting room. Returns a function that unmounts it.
 * @param {HTMLElement} root
 * @param {Client} client
 * @param {Seat} seat
 */
export function mountWaitingRoom(root, client, seat) {
  const { scenario = "", rated } = seat.roster ?? {};
  const [seats, status, chat] = [h("div"), h("p", { class: "room-status" }), new Chat(seat)];
  const terms = h("p", { class: "terms" });
  const controls = rated ? undefined : seatControls.bind(null, client, seat);
  const onStart = () => client.start(hostPowers(seat) ?? { match: seat.match });
  const start = asyncButton("Start", onStart, { class: "primary" });
  const tick = () => fill(status, startMessage(seat));
  const draw = () => {
    if (seat.roster) {
      redraw(seats, seatList(seat.roster, { mine: seat.seat, controls }));
      fill(terms, describeTerms(seat.roster));
    }
    start.hidden = !hostPowers(seat);
    tick();
  };
  const heading = h(
    "div",
    { class: "stack room-heading" },
    h("p", { class: "label" }, rated ? "Rated match" : "Waiting room"),
    h("h1", scenarioName(client.welcome, scenario)),
    terms,
    h("p", { class: "muted" }, client.welcome.scenarios[scenario]?.description),
  );
  const buttons = h(
    "div",
    { class: "row" },
    start,
    asyncButton("Leave", () => giveUp(client, seat.match, [seat.seat])),
    !rated &&
      h(
        "button",
        { class: "quiet", onclick: () => openPrivateLinkDialog(client, seat.match) },
        "Other device",
      ),
  );
  const controlPanel = h("div", { class: "panel stack" }, !rated && inviteLink(seat.match), status, buttons);
  const chatPanel = !rated && h("div", { class: "panel room-chat" }, chat.element);
  root.append(
    h(
      "div",
      { class: "page" },
      siteHeader(),
      h("main", { class: "room" }, heading, controlPanel, seats, chatPanel),
    ),
  );
  seats.className = "room-seats";
  draw();
  const [stop, timer] = [seat.on("change", draw), setInterval(tick, TICK_MS)];
  return () => {
    stop();
    clearInterval(timer);
    chat.destroy();
  };
}

/**
 * Builds the controls on another seat's row: sit there, and for the host, choose its pilot or remove its
 * player.
 * @param {Client} client
 * @param {Seat} mine
 * @param {string} id
 * @param {SeatInfo} seat
 */
function seatControls(client, mine, id, seat) {
  const host = hostPowers(mine);
  if (id === mine.seat || seat.reserved) return undefined;
  if (seat.name !== undefined) {
    const props = { class: "quiet", "data-key": `kick ${id}` };
    return host && !seat.yours && asyncButton("Remove", () => client.kick(host, id), props);
  }
  const pilot = select(pilotOptions(client.welcome), {
    value: seat.pilot,
    "aria-label": `AI pilot of ${id}`,
    "data-key": `fill ${id}`,
    onchange: () => host && client.fill(host, id, pilot.value).catch(toast),
  });
  return [host && pilot, asyncButton("Sit here", () => mine.move(id), { "data-key": `move ${id}` })];
}

/**
 * Says when the match will start.
 * @param {Seat} seat
 */
function startMessage(seat) {
  const { roster, startsInMs, waitsForHost } = seat;
  if (startsInMs !== undefined) {
    const wait = describeSeconds(Math.ceil(startsInMs / 1000));
    if (roster?.rated) return `Looking for a rival. A built-in pilot steps in after ${wait}.`;
    return roster?.rematch
      ? `It starts when the others are back, or without them in ${wait}.`
      : `It starts in ${wait}.`;
  }
  if (hostPowers(seat)) {
    return waitsForHost
      ? "Every seat is taken. The match waits for you to start it."
      : "Start when your friends are here. AI pilots fly the free seats.";
  }
  return waitsForHost
    ? "Every seat is taken. The match waits for the host to start it."
    : "It starts when the others are here, or when the host says so.";
}
