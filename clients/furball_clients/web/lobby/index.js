/** The first screen. */
/** @import { Visit } from "../shell/visit.js" */
import { currentRoute, relabel } from "../shell/routes.js";
import { h } from "../ui/dom.js";
import { identityButton } from "./identity.js";
import { mountLadder } from "./ladder.js";
import { mountFinished, mountOpen } from "./listings.js";
import { masthead } from "./masthead.js";
import { mountMine } from "./mine.js";
import { scramble } from "./scramble.js";

const BOARDS = [
  { id: "", title: "Open matches", mount: mountOpen },
  { id: "finished", title: "Finished", mount: mountFinished },
  { id: "ladder", title: "Ladder", mount: mountLadder },
];

/** @param {Visit} visit */
export function showLobby(visit) {
  visit.show((root) => {
    const mine = h("section", { class: "panel ledger", "aria-label": "Your matches", hidden: true });
    const boards = h("section", { class: "panel ledger", "aria-label": "On this server" });
    const main = h("main", { class: "lobby" }, scramble(visit), mine, boards);
    root.append(h("div", { class: "hall" }, masthead(identityButton(visit)), main));
    const stops = [mountMine(mine, visit), mountBoards(boards, visit)];
    return () => {
      for (const stop of stops) stop();
    };
  });
}

/**
 * @param {HTMLElement} root
 * @param {Visit} visit
 */
function mountBoards(root, visit) {
  const body = h("div");
  let stop = () => {};
  const open = (/** @type {typeof BOARDS[0]} */ board) => {
    stop();
    tabs.forEach((tab, place) => void tab.setAttribute("aria-pressed", String(BOARDS[place] === board)));
    stop = board.mount(body, visit);
  };
  const tabs = BOARDS.map((board) => {
    const onclick = () => {
      relabel({ show: board.id });
      open(board);
    };
    return h("button", { onclick }, board.title);
  });
  root.append(h("nav", { class: "ledger-tabs", "aria-label": "Lists" }, tabs), body);
  open(BOARDS.find(({ id }) => id === currentRoute().show) ?? BOARDS[0]);
  return () => stop();
}
