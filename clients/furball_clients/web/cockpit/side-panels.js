/** The cockpit's log, record sheet, scoreboard and chat, and the tabs that switch between panes. */
/** @import { Turn } from "../net/match-tracker.js" */
/** @import { View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
import { Chat, LogFiller, RecordSheet, Scoreboard, TurnLog } from "../panels/index.js";
import { commandsGivenIn, logLines } from "../panels/turn-log.js";
import { h } from "../ui/dom.js";

/** Keep in step with style/cockpit.css. */
const LARGE_SCREEN = "(min-width: 820px) and (min-height: 740px)";
const LAPTOP = "(min-width: 820px) and (min-height: 540px)";

/**
 * Whether a turn has anything for the short log.
 * @param {Turn} turn
 */
export function hasNews({ events, view }) {
  return logLines(events, view.seat).some(({ importance }) => importance !== "routine");
}

/** The panels beside the plot. `byName` has their elements. */
export class SidePanels {
  #log = new TurnLog();
  #sheet = new RecordSheet();
  #seat;
  #filler;
  #scoreboard;
  #chat;

  /**
   * @param {Seat} seat
   * @param {(unit: string) => void} onPick
   */
  constructor(seat, onPick) {
    this.#seat = seat;
    this.#filler = new LogFiller(this.#log, seat);
    /** The unit whose record sheet shows. */
    this.picked = seat.seat;
    this.#scoreboard = new Scoreboard({ onPick });
    this.#chat = new Chat(seat);
    this.byName = {
      Log: this.#log.element,
      Sheet: this.#sheet.element,
      Teams: this.#scoreboard.element,
      Chat: this.#chat.element,
    };
  }

  /**
   * Adds a turn to the log.
   * @param {Omit<Turn, "previous"> & Partial<Turn>} turn
   */
  record(turn) {
    this.#filler.add(turn);
  }

  /** Adds the open turn's commands to the log, if it has any. */
  recordCommands() {
    const { view } = this.#seat;
    if (view && commandsGivenIn(view.turn, view).length) this.#filler.addPart(view.turn, [], view);
  }

  /** @param {View} view */
  show(view) {
    this.#sheet.show(view, this.picked);
    this.#scoreboard.show(view, this.#seat.roster);
    this.#scoreboard.select(this.picked);
  }

  focusChat() {
    this.#chat.element.querySelector("input")?.focus();
  }

  destroy() {
    this.#chat.destroy();
  }
}

/**
 * Panes that show one at a time. The docked panes share one tab on a laptop, and always show on a large
 * screen.
 */
export class Tabs {
  #large = matchMedia(LARGE_SCREEN);
  #laptop = matchMedia(LAPTOP);
  #panes;
  #current;
  #onOpen;
  /** @type {Set<string>} */
  #withdrawn = new Set();

  /**
   * @param {Record<string, HTMLElement>} docked by name
   * @param {Record<string, HTMLElement>} others
   * @param {AbortSignal} signal
   * @param {() => void} onOpen
   */
  constructor(docked, others, signal, onOpen) {
    this.#onOpen = onOpen;
    this.#panes = Object.entries({ ...docked, ...others }).map(([name, content]) => ({
      name,
      docked: name in docked,
      tab: h("button", { "data-tab": name, onclick: () => this.open(name) }, name),
      pane: h("div", { class: `pane ${name in docked ? "docked" : "side-panel"}` }, content),
    }));
    this.#current = this.#panes[0].name;
    this.strip = h(
      "nav",
      { class: "panel-tabs", "aria-label": "Panels" },
      ...this.#panes.map(({ tab }) => tab),
    );
    this.docked = this.#panes.filter((it) => it.docked).map(({ pane }) => pane);
    this.others = this.#panes.filter((it) => !it.docked).map(({ pane }) => pane);
    for (const query of [this.#large, this.#laptop]) {
      query.addEventListener("change", () => this.#show(this.#current), { signal });
    }
    this.#show(this.#current);
  }

  /** The name of the open tab. */
  get current() {
    return this.#current;
  }

  /** @param {string} name */
  open(name) {
    this.#show(name);
    this.#onOpen();
  }

  /**
   * Shows or hides a tab.
   * @param {string} name
   * @param {boolean} offered
   */
  offer(name, offered) {
    if (offered) this.#withdrawn.delete(name);
    else this.#withdrawn.add(name);
    this.#show(this.#current);
  }

  /** @param {string} name */
  #show(name) {
    const [large, laptop] = [this.#large.matches, this.#laptop.matches];
    const tabbed = this.#panes
      .filter(({ docked }, index) => !docked || !(large || (laptop && index > 0)))
      .filter((it) => !this.#withdrawn.has(it.name));
    const chosen = tabbed.find((it) => it.name === name) ?? tabbed[0];
    this.#current = chosen.name;
    chosen.tab.classList.remove("unread");
    for (const one of this.#panes) {
      one.tab.hidden = !tabbed.includes(one);
      one.tab.setAttribute("aria-pressed", String(one === chosen));
      one.pane.hidden = one !== chosen && !(one.docked && (large || (laptop && chosen.docked)));
    }
  }

  /**
   * Marks a tab as having something new, unless it is open.
   * @param {string} name
   */
  markUnread(name) {
    if (name !== this.#current) this.#panes.find((it) => it.name === name)?.tab.classList.add("unread");
  }
}
