/** The waiting room. */
/** @import { Client, Seat } from "../net/index.js" */
/** @import { SeatInfo } from "../net/protocol.js" */
import { Chat } from "../panels/chat.js";
import { count } from "../panels/words.js";
import { berthIn, keepBerth } from "../shell/keeping.js";
import { fill, h } from "../ui/dom.js";
import { toast } from "../ui/feedback.js";
import { action, redraw, select } from "../ui/forms.js";
import { inviteLink, openHandover } from "./links.js";
import { masthead } from "./masthead.js";
import { seatList } from "./seats.js";
import { graded, pilotOptions, scenarioName } from "./words.js";

const TICK_MS = 250;

/**
 * @param {HTMLElement} root
 * @param {Client} client
 * @param {Seat} seat
 */
export function mountRoom(root, client, seat) {
  const { scenario = "", rated } = seat.roster ?? {};
  const token = berthIn(seat.match)?.creator;
  const creator = token ? { match: seat.match, token } : undefined;
  const [seats, status, chat] = [h("div"), h("p", { class: "room-status" }), new Chat(seat)];
  const tools = rated ? undefined : seatTools.bind(null, client, seat, creator);
  const tick = () => fill(status, prospect(seat, Boolean(creator)));
  const draw = () => {
    if (seat.roster) redraw(seats, seatList(seat.roster, { mine: seat.seat, tools }));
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
    creator && action("Start", () => client.start(creator), { class: "primary" }),
    action("Leave", () => seat.leave()),
    !rated &&
      h(
        "button",
        { class: "quiet", onclick: () => openHandover({ ...seat.ticket, creator: token }) },
        "Other device",
      ),
  );
  const desk = h("div", { class: "panel stack" }, !rated && inviteLink(seat.match), status, buttons);
  const talk = !rated && h("div", { class: "panel room-chat" }, chat.element);
  root.append(
    h("div", { class: "hall" }, masthead(), h("main", { class: "room" }, heading, desk, seats, talk)),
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
 * @param {Client} client
 * @param {Seat} mine
 * @param {{match: string, token: string} | undefined} creator
 * @param {string} id
 * @param {SeatInfo} seat
 */
function seatTools(client, mine, creator, id, seat) {
  if (id === mine.seat) return undefined;
  if (seat.name !== undefined) {
    return (
      creator &&
      action("Remove", () => client.kick(creator, id), { class: "quiet", "data-key": `kick ${id}` })
    );
  }
  const move = async () => {
    await mine.move(id);
    keepBerth(mine.ticket);
  };
  const pilot = select(pilotOptions(client.welcome).map(graded), {
    value: seat.pilot,
    "aria-label": `AI pilot of ${id}`,
    "data-key": `fill ${id}`,
    onchange: () => creator && client.fill(creator, id, pilot.value).catch(toast),
  });
  return [creator && pilot, action("Sit here", move, { "data-key": `move ${id}` })];
}

/**
 * @param {Seat} seat
 * @param {boolean} hosting
 */
function prospect({ roster, startsInMs }, hosting) {
  if (startsInMs === undefined) {
    return hosting
      ? "It starts when every seat is taken. Start sooner, and AI pilots fly the free ones."
      : "It starts when the others are here, or when the host says so.";
  }
  const wait = count(Math.ceil(startsInMs / 1000), "second");
  return roster?.rated
    ? `Looking for a rival. A built-in pilot steps in after ${wait}.`
    : `It starts in ${wait}.`;
}
