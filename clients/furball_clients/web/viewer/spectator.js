/** @import { Turn } from "../net/match-tracker.js" */
/** @import { View } from "../net/protocol.js" */
/** @import { Watcher } from "../net/watcher.js" */
import { Chat, LogFiller, namesOf, resultCard } from "../panels/index.js";
import { userText } from "../panels/widgets.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { describeSeconds, plural } from "../ui/format.js";
import { buttonGroup, MatchScreen } from "./match-screen.js";

const MAX_TURNS_BEHIND = 16; // older ones go to the log without being played
const CLOCK_TICK_MS = 500;
const MS_PER_SECOND = 1000;

/** @typedef {{watcher: Watcher, onLobby: () => void, onReplay: () => void, onDebrief: () => void, onRematch: (match: string) => void}} Props */

/**
 * Shows a live match to a watcher.
 * @param {HTMLElement} root
 * @param {Props} props
 * @returns {() => void} unmounts
 */
export function mountSpectator(root, props) {
  const screen = new SpectatorScreen(root, props);
  return () => screen.destroy();
}

/** The screen that follows a live match, animating each turn as it arrives. */
class SpectatorScreen {
  #props;
  #screen;
  #chat;
  #filler;
  #offer = h("p", { class: "rematch-offer" });
  #stop;
  #ticker;
  #chooser = buttonGroup("What to see", [["Live"], ["Everything, delayed"]], (place) =>
    this.#seeAll(place > 0),
  );
  #status = h("span", { class: "muted", role: "status" });
  #clock = h("span");
  #problem = "";
  /** @type {(Turn & {seesAll: boolean})[]} received and not yet shown */
  #queue = [];
  /** @type {View | undefined} */
  #received;
  /** @type {View | undefined} */
  #shown;
  /** Whether the view on the screen shows everything. */
  #seesAll = false;
  #playing = false;
  #ended = false;

  /**
   * @param {HTMLElement} root
   * @param {Props} props
   */
  constructor(root, props) {
    const { watcher, onLobby } = props;
    this.#props = props;
    this.#chat = new Chat(watcher);
    const bar = h("div", { class: "watch-status" }, this.#status, this.#clock);
    this.#screen = new MatchScreen(root, {
      kind: "Watching",
      sides: this.#chooser.element,
      bar,
      chat: this.#chat.element,
      onLobby,
    });
    this.#filler = new LogFiller(this.#screen.log, watcher);
    this.#screen.plot.on("impulse", ({ turn, view, events }) => {
      this.#shown = view;
      this.#filler.addPart(turn, events, view);
      this.#screen.show(view, watcher.roster);
    });
    this.#stop = watcher.on("change", () => this.#update());
    this.#ticker = setInterval(() => this.#showClock(), CLOCK_TICK_MS);
    this.#update();
  }

  destroy() {
    this.#ended = true;
    this.#queue = [];
    clearInterval(this.#ticker);
    this.#stop();
    this.#chat.destroy();
    this.#screen.destroy();
  }

  /** @param {boolean} everything */
  async #seeAll(everything) {
    this.#problem = "";
    try {
      await this.#props.watcher.seeAll(everything);
    } catch (error) {
      this.#problem = describeError(error);
    }
    this.#showStatus();
  }

  /** Queues a new turn, or else redraws the panels. */
  #update() {
    const { view, previous, events, roster, seesAll } = this.#props.watcher;
    if (view && view !== this.#received) {
      this.#queue.push({
        view,
        events,
        seesAll,
        previous: previous === this.#received ? previous : undefined,
      });
      this.#received = view;
    } else if (this.#shown) {
      this.#screen.show(this.#shown, roster);
    }
    this.#showStatus();
    if (!this.#playing) this.#playQueue();
  }

  /**
   * Animates the queued turns. AI pilots can fly faster than anyone can watch, so it speeds up when it falls
   * behind.
   */
  async #playQueue() {
    this.#playing = true;
    for (let turn = this.#queue.shift(); turn; turn = this.#queue.shift()) {
      const { previous, view, events, seesAll } = turn;
      this.#seesAll = seesAll;
      this.#showStatus();
      const behind = this.#queue.length;
      if (previous && behind < MAX_TURNS_BEHIND && !document.hidden) {
        await this.#screen.plot.play({ previous, view, events }, { speed: 1 + behind });
      } else {
        this.#jumpTo(view, events);
      }
      this.#shown = view;
      this.#filler.add(turn, seesAll);
      this.#screen.show(view, this.#props.watcher.roster);
    }
    this.#playing = false;
    this.#showResult();
    this.#showOffer();
  }

  /**
   * @param {View} view
   * @param {Turn["events"]} events of the turn that led to it
   */
  #jumpTo(view, events) {
    this.#screen.plot.setHistory([events]);
    this.#screen.plot.show(view);
  }

  #showResult() {
    const { watcher, onReplay, onDebrief } = this.#props;
    if (this.#ended || !watcher.result || !this.#shown) return;
    this.#ended = true;
    const again = h(
      "button",
      { type: "button", class: "primary", onclick: () => onReplay() },
      "Watch the replay",
    );
    this.#screen.showResult(
      resultCard(watcher.result, this.#shown, namesOf(watcher.roster)),
      this.#offer,
      again,
      h("button", { type: "button", onclick: () => onDebrief() }, "Debrief"),
    );
  }

  #showOffer() {
    const { watcher, onRematch } = this.#props;
    const { offer, roster } = watcher;
    if (!offer || this.#offer.hasChildNodes()) return;
    const follow = h(
      "button",
      { type: "button", onclick: () => onRematch(offer.sequel) },
      "Watch the rematch",
    );
    fill(this.#offer, h("span", userText(namesOf(roster)[offer.by]), " offers a rematch."), follow);
  }

  #showStatus() {
    const { roster, result, allSeeing } = this.#props.watcher;
    const delay = roster?.reveal_after_turns;
    this.#chooser.element.hidden = !delay || result !== undefined;
    this.#chooser.press(allSeeing ? 1 : 0);
    const wait =
      allSeeing && !this.#props.watcher.seesAll ? ` Everything shows once turn ${delay} is flown.` : "";
    const sight = this.#seesAll
      ? `You see everything, ${plural(delay, "turn")} late.`
      : `You see what every team has spotted.${wait}`;
    const text = result ? "The match is over." : this.#problem || sight;
    if (this.#status.textContent !== text) this.#status.textContent = text;
    this.#showClock();
  }

  #showClock() {
    const { roster, result, timeLeftMs } = this.#props.watcher;
    const left =
      timeLeftMs === undefined
        ? ""
        : `Orders due in ${describeSeconds(Math.ceil(timeLeftMs / MS_PER_SECOND))}`;
    this.#clock.textContent = result ? "" : roster?.paused ? "Paused" : left;
  }
}
