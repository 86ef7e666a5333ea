/** The cockpit: the screen on which a player flies. */
/** @import { Client, Creator } from "../net/client.js" */
/** @import { OrderRules, View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
import { fill, h } from "../ui/dom.js";
import { causeOfLoss } from "../ui/format.js";
import { describeContact, showMessages } from "./advice.js";
import { ownAircraft } from "./bearings.js";
import { CockpitPlot } from "./cockpit-plot.js";
import { CommitBar } from "./commit-bar.js";
import { FlightControls } from "./flight-controls.js";
import { GuideDialog } from "./guide-dialog.js";
import { HINT_KEY, Hints } from "./hints.js";
import { listenForKeys } from "./keyboard.js";
import { notices } from "./notices.js";
import { OrderEditor } from "./order-editor.js";
import { ADDRESSEE_KEY, COMMAND_KEYS, RadioBar } from "./radio-bar.js";
import { ResultDialog } from "./result-dialog.js";
import { hasNews, SidePanels, Tabs } from "./side-panels.js";
import { TopBar } from "./top-bar.js";
import { WeaponControls } from "./weapon-controls.js";

const TICK_MS = 200;

/**
 * @typedef {object} Props
 * @property {Client} client
 * @property {Seat} seat whose match has started
 * @property {() => Creator | undefined} host gives the host's powers, while this browser has them
 * @property {() => void} onLobby
 * @property {(rematchSeat: Seat) => void} onSeat
 * @property {() => void} onReplay
 * @property {() => void} onDebrief
 */

/**
 * Shows the cockpit. Returns a function that unmounts it.
 * @param {HTMLElement} root
 * @param {Props} props
 */
export function mountCockpit(root, props) {
  const cockpit = new Cockpit(root, props, /** @type {View} */ (props.seat.view));
  return () => cockpit.destroy();
}

/** Lays out the cockpit's parts, and connects them to the seat and to each other. */
class Cockpit {
  #listeners = new AbortController();
  #plotArea = h("div", { class: "plot-area" });
  #notices = h("p", { class: "notices", role: "status" });
  #contact = h("p", { class: "contact" });
  #sheetButton = h("button", { hidden: true, onclick: () => this.#showSheet() }, "Sheet ›");
  #skip = h("button", { class: "skip", onclick: () => this.plot.skip() }, "Skip ›");
  #hintButton = h("button", { hidden: true, onclick: () => this.tabs.open("Hints") }, "Hint ›");
  #contactBar = h(
    "div",
    { class: "contact-bar" },
    this.#contact,
    this.#sheetButton,
    this.#hintButton,
    this.#skip,
  );

  /**
   * @param {HTMLElement} root
   * @param {Props} props
   * @param {View} view
   */
  constructor(root, props, view) {
    const { client, seat, host, onLobby } = props;
    // A failure is ignored, since the roster shows whether the match is paused.
    const onPause = () => client.pause(host() ?? { match: seat.match }, !seat.roster?.paused).catch(() => {});
    const mayPause = () => Boolean(host());
    this.seat = seat;
    this.editor = new OrderEditor(seat, view, /** @type {OrderRules} */ (client.welcome.order_rules));
    this.guide = new GuideDialog(seat, view);
    this.resultDialog = new ResultDialog(seat, props);
    this.topBar = new TopBar(seat, { onLobby, onPause, mayPause, onGuide: () => this.guide.open() });
    this.flight = new FlightControls(this.editor);
    this.weapons = new WeaponControls(this.editor);
    this.commitBar = new CommitBar(seat, this.editor, () => this.#showResult());
    this.panels = new SidePanels(seat, (unit) => {
      this.#pick(unit);
      this.#showSheet();
    });
    this.hints = new Hints(seat, this.editor, () => this.#showOrder());
    this.tabs = new Tabs(
      { Fly: this.flight.element, Fight: this.weapons.element },
      { ...this.panels.byName, Hints: this.hints.element },
      this.#listeners.signal,
      () => this.#showOrder(),
    );
    this.element = this.#layOut();
    fill(root, this.element);
    this.plot = new CockpitPlot(this.#plotArea, seat, this.editor);
    this.radio = new RadioBar(seat, this.editor, this.plot, client.welcome.obedient_pilots ?? []);
    this.#contactBar.after(this.radio.element);
    this.#listen(client);
    this.panels.record({ view, events: seat.events });
    this.panels.recordCommands();
    this.#showMatch();
    if (!seat.result) this.guide.openIfNew();
  }

  destroy() {
    this.#listeners.abort();
    for (const part of [this.editor, this.plot, this.panels]) part.destroy();
    this.element.remove();
  }

  #layOut() {
    const { strip, docked, others } = this.tabs;
    return h(
      "main",
      { class: "cockpit" },
      this.topBar.element,
      h("div", { class: "plot-column" }, this.#plotArea, this.#notices, this.#contactBar),
      h("div", { class: "control-column" }, docked, this.commitBar.element, strip, others),
      this.guide.element,
      this.resultDialog.element,
    );
  }

  /** @param {Client} client */
  #listen(client) {
    const { seat, editor, plot, tabs, panels, radio } = this;
    const timer = setInterval(() => {
      this.topBar.tick();
      this.guide.tick();
      editor.sendBeforeDeadline();
    }, TICK_MS);
    const stops = [
      () => clearInterval(timer),
      seat.on("turn", (turn) => {
        this.#sheetButton.hidden = true;
        editor.open(turn.view);
        plot.play(turn);
      }),
      seat.on("radio", () => panels.recordCommands()),
      seat.on("change", () => this.#showMatch()),
      client.on("status", () => this.#showOrder()),
      seat.on("chat", () => tabs.markUnread("Chat")),
      editor.on("change", () => this.#showOrder()),
      editor.on("edit", () => plot.skip()),
      plot.on("pick", (unit) => {
        this.#pick(unit);
        this.#sheetButton.hidden = unit === seat.seat || tabs.current === "Sheet";
        this.#sheetButton.setAttribute("aria-label", `The sheet of ${unit}`);
      }),
      plot.on("played", (turn) => {
        panels.record(turn);
        if (hasNews(turn)) tabs.markUnread("Log");
        this.#showMatch();
      }),
    ];
    for (const stop of stops) this.#listeners.signal.addEventListener("abort", stop);
    const actions = {
      ...Object.fromEntries(Object.entries(COMMAND_KEYS).map(([key, kind]) => [key, () => radio.give(kind)])),
      [ADDRESSEE_KEY]: () => radio.nextAddressee(),
      [HINT_KEY]: () => {
        if (tabs.current === "Hints") this.hints.adoptNext();
        else if (seat.roster?.hints) tabs.open("Hints");
      },
      enter: () => this.commitBar.press(),
      " ": () => plot.skip(),
      "?": () => this.guide.open(),
      c: () => {
        tabs.open("Chat");
        panels.focusChat();
      },
    };
    listenForKeys(editor, actions, this.#listeners.signal);
  }

  /**
   * Selects a unit on the plot and in the panels.
   * @param {string} unit
   */
  #pick(unit) {
    this.panels.picked = unit;
    this.panels.show(this.plot.view);
    this.plot.select(unit);
  }

  #showSheet() {
    this.#sheetButton.hidden = true;
    this.tabs.open("Sheet");
    this.panels.byName.Sheet.parentElement?.scrollTo(0, 0);
  }

  #showResult() {
    this.plot.skip();
    this.resultDialog.open();
  }

  /** Redraws everything for the turn that the plot shows. */
  #showMatch() {
    this.plot.catchUp();
    const { view, playing } = this.plot;
    this.tabs.offer("Hints", Boolean(this.seat.roster?.hints));
    this.topBar.show(view);
    this.panels.show(view);
    showMessages(this.#notices, notices(this.seat, this.editor, view));
    this.#skip.hidden = !playing;
    if (!playing && view.turn === this.seat.view?.turn) this.resultDialog.show();
    this.#showOrder();
  }

  /** Redraws the parts that depend on the order being edited. */
  #showOrder() {
    const { awaited } = this.seat;
    this.element.dataset.turn = String(this.editor.draft.view.turn);
    this.flight.show(awaited);
    this.weapons.show(awaited);
    this.commitBar.show();
    const hinting = this.tabs.current === "Hints";
    if (hinting) this.hints.show();
    this.#hintButton.hidden = hinting || !awaited || !this.seat.roster?.hints || Boolean(this.plot.playing);
    this.plot.show(hinting ? this.hints.paths : []);
    this.radio.show();
    const { lost } = ownAircraft(this.plot.view);
    const sighting = awaited && !this.plot.playing ? describeContact(this.editor.draft) : "";
    this.#contact.textContent = lost ? `Your aircraft: ${causeOfLoss(lost)}.` : sighting;
  }
}
