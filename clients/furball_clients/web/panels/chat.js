/** @import { MatchTracker } from "../net/match-tracker.js" */
/** @import { Said } from "../net/protocol.js" */
import { h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { playerName } from "../ui/player-name.js";
import { badgeOf } from "./widgets.js";

const KEPT_LINES = 200;
const MAX_CHARACTERS = 400;
const NEAR_THE_END_PX = 40;

/** A match's chat lines, and a form to send one. */
export class Chat {
  #lines = h("div", { class: "chat-lines", role: "log", "aria-label": "Chat lines", tabIndex: 0 });
  #text = h("input", {
    type: "text",
    maxLength: MAX_CHARACTERS,
    "aria-label": "Message",
    placeholder: "Say something",
    autocomplete: "off",
  });
  #to = h(
    "select",
    { "aria-label": "To" },
    h("option", { value: "all" }, "All"),
    h("option", { value: "team" }, "Team"),
  );
  #problem = h("p", { class: "chat-problem", role: "alert" });
  #unheard = h("small", { class: "muted" }, "Players cannot hear you until the match is over.");
  #tracker;
  #stops;

  /** @param {MatchTracker} tracker a seat or a watcher */
  constructor(tracker) {
    this.#tracker = tracker;
    const form = h(
      "form",
      {},
      tracker.seat !== undefined && this.#to,
      this.#text,
      h("button", { type: "submit" }, "Send"),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send();
    });
    const heading = h("header", {}, h("h2", { class: "label" }, "Chat"), this.#unheard);
    this.element = h(
      "section",
      { class: "chat", "aria-label": "Chat" },
      heading,
      this.#lines,
      form,
      this.#problem,
    );
    for (const line of tracker.chat) this.#add(line);
    this.#showAudience();
    this.#stops = [
      tracker.on("chat", (line) => this.#add(line)),
      tracker.on("change", () => this.#showAudience()),
    ];
  }

  destroy() {
    for (const stop of this.#stops) stop();
  }

  #showAudience() {
    const { seat, view, result } = this.#tracker;
    this.#unheard.hidden = seat !== undefined || !view || result !== undefined;
  }

  async #send() {
    const text = this.#text.value;
    if (!text.trim()) return;
    this.#text.value = this.#problem.textContent = "";
    try {
      await this.#tracker.say(text, this.#to.value === "team" ? "team" : "all");
    } catch (error) {
      this.#text.value ||= text;
      this.#problem.textContent = `Not sent. ${describeError(error)}`;
    }
  }

  /** @param {Said} said */
  #add({ speaker, name, verified, to, text }) {
    const { view, roster } = this.#tracker;
    const lines = this.#lines;
    const following = lines.scrollHeight - lines.scrollTop - lines.clientHeight < NEAR_THE_END_PX;
    const notes = [speaker ?? "watching", to !== "all" && `to ${to}`].filter(Boolean).join(", ");
    lines.append(
      h(
        "p",
        {},
        view && speaker ? badgeOf(view, roster?.seats[speaker]?.team) : null,
        playerName(name, verified, "chat-name"),
        h("small", {}, notes),
        h("bdi", { class: "chat-text" }, text),
      ),
    );
    if (lines.children.length > KEPT_LINES) lines.firstChild?.remove();
    if (following) lines.scrollTop = lines.scrollHeight;
  }
}
