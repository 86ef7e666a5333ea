/** The flying screen. */
/** @import { Client } from "../net/client.js" */
/** @import { OrderRules, View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
import { causeOfLoss } from "../panels/words.js";
import { fill, h } from "../ui/dom.js";
import { contact } from "./advice.js";
import { ArmsPad } from "./arms-pad.js";
import { ownAircraft } from "./bearings.js";
import { CommitBar } from "./commit-bar.js";
import { Ending } from "./ending.js";
import { FlightPad } from "./flight-pad.js";
import { Guide } from "./guide.js";
import { listenForKeys } from "./keys.js";
import { notices } from "./notices.js";
import { Orders } from "./orders.js";
import { Papers } from "./papers.js";
import { showRemarks } from "./remarks.js";
import { Table } from "./table.js";
import { Tabs } from "./tabs.js";
import { TopBar } from "./top-bar.js";

const TICK_MS = 200;

/**
 * @typedef {object} Props
 * @property {Client} client
 * @property {Seat} seat whose match has started
 * @property {{match: string, token: string}} [created] if this browser made the match, and so may pause it
 * @property {() => void} onLobby
 * @property {(sequel: Seat) => void} onSeat
 * @property {() => void} onReplay
 */

/**
 * @param {HTMLElement} root
 * @param {Props} props
 */
export function mountCockpit(root, props) {
  const cockpit = new Cockpit(root, props, /** @type {View} */ (props.seat.view));
  return () => cockpit.destroy();
}

class Cockpit {
  #life = new AbortController();
  #chart = h("div", { class: "chart" });
  #notices = h("p", { class: "notices", role: "status" });
  #contact = h("p", { class: "contact" });
  #skip = h("button", { class: "skip", onclick: () => this.table.skip() }, "Skip ›");

  /**
   * @param {HTMLElement} root
   * @param {Props} props
   * @param {View} view
   */
  constructor(root, props, view) {
    const { client, seat, created, onLobby } = props;
    // The roster tells whether it took effect.
    const onPause = created && (() => client.pause(created, !seat.roster?.paused).catch(() => {}));
    this.seat = seat;
    this.orders = new Orders(seat, view, /** @type {OrderRules} */ (client.welcome.order_rules));
    this.guide = new Guide(view);
    this.ending = new Ending(seat, props);
    this.topBar = new TopBar(seat, { onLobby, onPause, onGuide: () => this.guide.open() });
    this.flight = new FlightPad(this.orders);
    this.arms = new ArmsPad(this.orders);
    this.commitBar = new CommitBar(seat, this.orders, () => this.#showResult());
    this.papers = new Papers(seat, (unit) => {
      this.#pick(unit);
      this.tabs.open("Sheet");
    });
    this.tabs = new Tabs(
      { Fly: this.flight.element, Fight: this.arms.element },
      this.papers.byName,
      this.#life.signal,
    );
    this.element = this.#layOut();
    fill(root, this.element);
    this.table = new Table(this.#chart, seat, this.orders);
    this.#listen();
    this.papers.record({ view, events: seat.events });
    this.#showMatch();
    if (!seat.result) this.guide.openIfNew();
  }

  destroy() {
    this.#life.abort();
    for (const part of [this.orders, this.table, this.papers]) part.destroy();
    this.element.remove();
  }

  #layOut() {
    const { strip, docked, others } = this.tabs;
    return h(
      "main",
      { class: "cockpit" },
      this.topBar.element,
      h(
        "div",
        { class: "theatre" },
        this.#chart,
        this.#notices,
        h("div", { class: "lookout" }, this.#contact, this.#skip),
      ),
      h("div", { class: "desk" }, docked, this.commitBar.element, strip, others),
      this.guide.element,
      this.ending.element,
    );
  }

  #listen() {
    const { seat, orders, table, tabs, papers } = this;
    const timer = setInterval(() => {
      this.topBar.tick();
      orders.watchClock();
    }, TICK_MS);
    const stops = [
      () => clearInterval(timer),
      seat.on("turn", (turn) => {
        orders.open(turn.view);
        table.play(turn);
      }),
      seat.on("change", () => this.#showMatch()),
      seat.on("chat", () => tabs.flag("Chat")),
      orders.on("change", () => this.#showOrder()),
      orders.on("edit", () => table.skip()),
      table.on("pick", (unit) => this.#pick(unit)),
      table.on("played", (turn) => {
        papers.record(turn);
        this.#showMatch();
      }),
    ];
    for (const stop of stops) this.#life.signal.addEventListener("abort", stop);
    const commands = {
      enter: () => this.commitBar.press(),
      " ": () => table.skip(),
      "?": () => this.guide.open(),
      c: () => {
        tabs.open("Chat");
        papers.focusChat();
      },
    };
    listenForKeys(orders, commands, this.#life.signal);
  }

  /** @param {string} unit */
  #pick(unit) {
    this.papers.picked = unit;
    this.papers.show(this.table.view);
    this.table.select(unit);
  }

  #showResult() {
    this.table.skip();
    this.ending.open();
  }

  #showMatch() {
    const { view, playing } = this.table;
    this.topBar.show(view);
    this.papers.show(view);
    showRemarks(this.#notices, notices(this.seat, this.orders, ownAircraft(view)));
    this.#skip.hidden = !playing;
    if (!playing && view.turn === this.seat.view?.turn) this.ending.show();
    this.#showOrder();
  }

  #showOrder() {
    const { awaited } = this.seat;
    this.element.dataset.turn = String(this.orders.draft.view.turn);
    this.flight.show(awaited);
    this.arms.show(awaited);
    this.commitBar.show();
    this.table.show();
    const { lost } = ownAircraft(this.table.view);
    const sighting = awaited && !this.table.playing ? contact(this.orders.draft) : "";
    this.#contact.textContent = lost ? `Your aircraft: ${causeOfLoss(lost)}.` : sighting;
  }
}
