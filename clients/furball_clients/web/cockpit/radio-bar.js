/** The radio: a button for each command, and what each wingman has answered. */
/** @import { Seat } from "../net/seat.js" */
/** @import { Message } from "./advice.js" */
/** @import { CockpitPlot } from "./cockpit-plot.js" */
/** @import { OrderEditor } from "./order-editor.js" */
/** @import * as wire from "../net/protocol.js" */
import { commandWords, unableWords } from "../panels/narration.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { applicable, describeOwnCommand, showMessages, targetOf } from "./advice.js";
import { ownAircraft } from "./bearings.js";

/** @typedef {wire.GiveCommand["kind"]} Kind */

/** @type {Record<string, Kind>} */
export const COMMAND_KEYS = { 1: "attack", 2: "cover", 3: "form-up", 4: "engage", 5: "break-off" };
export const ADDRESSEE_KEY = "6";
const WHOLE_TEAM = "";

/**
 * Returns the player's teammates that are still in the fight. A player who is out of it has none.
 * @param {wire.View} view
 */
export function wingmenOf(view) {
  if (ownAircraft(view).lost) return [];
  const flying = Object.entries(view.aircraft).filter(([, { team, lost }]) => team === view.team && !lost);
  return flying.map(([id]) => id).filter((id) => id !== view.seat);
}

/** The bar under the plot. It is hidden while there is nobody to command. */
export class RadioBar {
  #addressee = h("select", { "aria-label": "Radio to", onchange: () => this.show() });
  #answers = h("p", { class: "answers", role: "status" });
  #buttons = Object.entries(COMMAND_KEYS).map(([key, kind]) => {
    // The first half of a double click may have closed a dialog that covered the button.
    // A quick second press after "Not sent" is a retry, and counts.
    const onclick = (/** @type {MouseEvent} */ { detail }) =>
      (detail !== 2 || this.#failure) && this.give(kind);
    const words = h("span");
    const element = h(
      "button",
      { "data-command": kind, onclick },
      h("kbd", { "aria-hidden": true }, key),
      words,
    );
    return { kind, words, element };
  });
  element = h(
    "section",
    { class: "radio-bar", "aria-label": "Radio" },
    h("div", { class: "radio-status" }, this.#addressee, this.#answers),
    h(
      "div",
      { class: "radio-commands" },
      this.#buttons.map(({ element }) => element),
    ),
  );
  /** How many commands are on their way. */
  #sending = 0;
  /** @type {{turn: number, text: string} | undefined} why the last command was not sent */
  #failure;
  #seat;
  #editor;
  #plot;
  #obedientPilots;

  /**
   * @param {Seat} seat
   * @param {OrderEditor} editor
   * @param {CockpitPlot} plot
   * @param {string[]} obedientPilots
   */
  constructor(seat, editor, plot, obedientPilots) {
    this.#seat = seat;
    this.#editor = editor;
    this.#plot = plot;
    this.#obedientPilots = obedientPilots;
  }

  /**
   * Gives a command to the chosen wingman, or to the whole team.
   * @param {Kind} kind
   */
  async give(kind) {
    const to = this.#addressee.value || undefined; // before the skip, which may show that wingman lost
    this.#plot.skip();
    if (this.element.hidden) return;
    const target = kind === "attack" ? targetOf(this.#editor.draft) : undefined;
    if (!this.#seat.connected) return this.#fail("There is no connection.");
    if (kind === "attack" && !target) return this.#fail("No enemy is in sight yet.");
    this.#editor.takeBack();
    this.#failure = undefined;
    this.#sending++;
    this.show();
    await this.#seat.command(kind, { to, target }).catch((error) => this.#fail(describeError(error)));
    this.#sending--;
    this.show();
  }

  /** Chooses the next wingman, and after the last one the whole team. */
  nextAddressee() {
    if (this.#addressee.hidden) return;
    this.#addressee.selectedIndex = (this.#addressee.selectedIndex + 1) % this.#addressee.length;
    this.show();
  }

  /** Redraws the bar for the view on the plot, so that it never runs ahead of the playback. */
  show() {
    const { view } = this.#plot;
    const wingmen = view.reason || this.#seat.gone ? [] : wingmenOf(view);
    this.element.hidden = !wingmen.length;
    this.#showAddressees(wingmen);
    const addressed = this.#addressee.value ? [this.#addressee.value] : wingmen;
    for (const { kind, words, element } of this.#buttons) {
      const target = kind === "attack" ? targetOf(this.#editor.draft) : undefined;
      const stands = addressed.every((id) => {
        const { command } = view.aircraft[id];
        return command?.kind === kind && command.target === target && command.leader === view.seat;
      });
      const text = commandWords({ kind, target });
      if (words.textContent !== text) words.textContent = text; // a click is lost if its text is replaced
      element.setAttribute("aria-pressed", String(stands));
      element.setAttribute("aria-disabled", String(!this.#seat.connected || (kind === "attack" && !target)));
    }
    const own = describeOwnCommand(view);
    const failure = this.#failure?.turn === view.turn ? this.#failure.text : "";
    showMessages(this.#answers, [
      ...applicable([
        [own, "caution", own],
        [failure, "danger", failure],
        [this.#sending, "plain", "Sending…"],
      ]),
      ...(this.#sending ? [] : this.#answersOf(view, wingmen)),
    ]);
  }

  /** @param {string} reason */
  #fail(reason) {
    this.#failure = { turn: this.#editor.draft.view.turn, text: `Not sent. ${reason}` };
    this.show();
  }

  /** @param {string[]} wingmen */
  #showAddressees(wingmen) {
    const [menu, choices] = [this.#addressee, [WHOLE_TEAM, ...wingmen]];
    const options = choices.map((value) => h("option", { value }, `To ${value || "the team"}`));
    menu.hidden = wingmen.length < 2;
    // Refilling a menu that is open would close it.
    if (options.map(({ text }) => text).join("") === menu.textContent) return;
    const chosen = Math.max(choices.indexOf(menu.value), 0);
    fill(menu, options).selectedIndex = chosen;
  }

  /**
   * Returns the wingmen's answers. Those who give the same one share a message.
   * @param {wire.View} view
   * @param {string[]} wingmen
   * @returns {Message[]}
   */
  #answersOf(view, wingmen) {
    const answers = wingmen.map((id) => ({ id, ...this.#answerOf(view, id) }));
    return [...new Map(answers.map(({ text, tone }) => [text, tone]))].map(([text, tone]) => {
      const ids = answers.filter((answer) => answer.text === text).map(({ id }) => id);
      return {
        tone,
        text: `${ids.length > 2 && ids.length === wingmen.length ? "All" : ids.join(", ")}: ${text}.`,
      };
    });
  }

  /**
   * Returns a wingman's command and its answer. Only a pilot that is known to obey acknowledges.
   * @param {wire.View} view
   * @param {string} id
   * @returns {Message}
   */
  #answerOf(view, id) {
    const { command } = view.aircraft[id];
    const seat = this.#seat.roster?.seats[id];
    const pilot = seat && (seat.name === undefined || seat.taken_over) ? seat.pilot : undefined;
    if (pilot && !this.#obedientPilots.includes(pilot))
      return { tone: command ? "caution" : "plain", text: "its pilot does not obey commands" };
    if (!command) return { tone: "plain", text: "no command" };
    const words = commandWords(command) + (command.leader === view.seat ? "" : ` (from ${command.leader})`);
    if (command.unable) return { tone: "caution", text: `${words}, unable: ${unableWords(command)}` };
    return pilot
      ? { tone: "good", text: `${words}, acknowledged` }
      : { tone: "plain", text: `${words}, sent` };
  }
}
