/** The waiting room, where players choose seats and chat until the match starts. */
/** @import { Client, Seat } from "../net/index.js" */
/** @import { SeatInfo } from "../net/protocol.js" */
import { storedSeat, storeSeat } from "../app/storage.js";
import { Chat } from "../panels/chat.js";
import { fill, h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { asyncButton, redraw, select } from "../ui/forms.js";
import { siteHeader } from "../ui/site-header.js";
import { toast } from "../ui/toast.js";
import { pilotOptions, scenarioName, withDifficulty } from "./match-text.js";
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
  const token = storedSeat(seat.match)?.creator;
  const creator = token ? { match: seat.match, token } : undefined;
  const [seats, status, chat] = [h("div"), h("p", { class: "room-status" }), new Chat(seat)];
  const controls = rated ? undefined : seatControls.bind(null, client, seat, creator);
  const tick = () => fill(status, startMessage(seat, Boolean(creator)));
  const draw = () => {
    if (seat.roster) redraw(seats, seatList(seat.roster, { mine: seat.seat, controls }));
    tick();
  };
  const heading = h(
    "div",
    { class: "stack room-heading" },
    h("p", { class: "label" }, rated ? "Rated match" : "Waiting room"),
    h("h1", scenarioName(client.welcome, scenario)),
    h("p", { class: "muted" }, client.welcome.scenarios[scenario]?.description),
  );
  const buttons = h(
    "div",
    { class: "row" },
    creator && asyncButton("Start", () => client.start(creator), { class: "primary" }),
    asyncButton("Leave", () => seat.leave()),
    !rated &&
      h(
        "button",
        { class: "quiet", onclick: () => openPrivateLinkDialog({ ...seat.ticket, creator: token }) },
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
 * Builds the controls on another seat's row: sit there, and for the creator, choose its pilot or remove its
 * player.
 * @param {Client} client
 * @param {Seat} mine
 * @param {{match: string, token: string} | undefined} creator
 * @param {string} id
 * @param {SeatInfo} seat
 */
function seatControls(client, mine, creator, id, seat) {
  if (id === mine.seat) return undefined;
  if (seat.name !== undefined) {
    return (
      creator &&
      asyncButton("Remove", () => client.kick(creator, id), { class: "quiet", "data-key": `kick ${id}` })
    );
  }
  const move = async () => {
    await mine.move(id);
    storeSeat(mine.ticket);
  };
  const pilot = select(pilotOptions(client.welcome).map(withDifficulty), {
    value: seat.pilot,
    "aria-label": `AI pilot of ${id}`,
    "data-key": `fill ${id}`,
    onchange: () => creator && client.fill(creator, id, pilot.value).catch(toast),
  });
  return [creator && pilot, asyncButton("Sit here", move, { "data-key": `move ${id}` })];
}

/**
 * Says when the match will start.
 * @param {Seat} seat
 * @param {boolean} hosting
 */
function startMessage({ roster, startsInMs }, hosting) {
  if (startsInMs === undefined) {
    return hosting
      ? "It starts when every seat is taken. Start sooner, and AI pilots fly the free ones."
      : "It starts when the others are here, or when the host says so.";
  }
  const wait = plural(Math.ceil(startsInMs / 1000), "second");
  return roster?.rated
    ? `Looking for a rival. A built-in pilot steps in after ${wait}.`
    : `It starts in ${wait}.`;
}
