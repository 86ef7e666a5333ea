/** @import { View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
import { glossary } from "../panels/glossary.js";
import { h, svg } from "../ui/dom.js";
import { describeGoal } from "./advice.js";
import { KEY_HELP, RADIO_KEY_HELP } from "./keyboard.js";
import { formatClock, LOW_TIME_MS } from "./top-bar.js";

const SEEN_KEY = "furball.guide";

/** Each lesson's diagram is two SVG paths: what goes wrong, and what to do instead. */
const LESSONS = [
  {
    title: "Speed against turn",
    text: "Speed makes you hard to hit, but turning fast pulls Gs, which spoil your aim and can knock you out. Slow down to turn.",
    wrong: "M14 62V50C14 22 44 8 88 8",
    right: "M14 62V50a17 17 0 0 1 34 0v6m-5-6l5 7l5-7",
  },
  {
    title: "Climb or dive to shoot",
    text: "Guns fire by themselves when an enemy is ahead. If it is higher you must be climbing, and if lower, diving. One level is enough.",
    wrong: "M6 54H90",
    right: "M6 54L62 24m-9-1l9 1l-4 8M72 15h18m-9-6v12",
  },
  {
    title: "Hold the zone",
    text: "End a turn with the most aircraft in the zone, at its height, and your team scores. A lead of ten wins, so running away loses.",
    wrong: "M26 14v40a26 8 0 0 0 52 0V14a26 8 0 0 0-52 0a26 8 0 0 0 52 0",
    right: "M4 48Q26 38 54 40m-7-6l8 6l-8 5",
  },
];

const RADIO_LESSON =
  "The buttons under the plot command your wingmen. Press one before you commit; it stands until you press another.";

/** @param {(typeof LESSONS)[number]} lesson */
function lessonCard({ title, text, wrong, right }) {
  const paths = [svg("path", { class: "faint", d: wrong }), svg("path", { d: right })];
  return h(
    "li",
    svg("svg", { viewBox: "0 0 96 68", "aria-hidden": "true" }, paths),
    h("h3", title),
    h("p", text),
  );
}

/** The "How to fly" dialog: three short lessons, the mission and the keys. */
export class GuideDialog {
  #clock = h("p", { class: "caution" });
  /** Whether it is open for a newcomer, and the server has given what time it will. */
  #timed = false;
  #seat;

  /**
   * @param {Seat} seat
   * @param {View} view
   */
  constructor(seat, view) {
    this.#seat = seat;
    const hasTeammates = view.teams[view.team ?? ""].aircraft_count > 1;
    const keys = [...KEY_HELP, ...(hasTeammates ? RADIO_KEY_HELP : [])].map(([key, use]) =>
      h("div", h("dt", h("kbd", key)), h("dd", use)),
    );
    this.element = h(
      "dialog",
      { class: "guide", "aria-label": "How to fly", onclose: () => this.#onClose() },
      h("h2", "How to fly"),
      h(
        "p",
        "Drag the amber handle, or use the controls, to plot five seconds of flight. Commit, and everyone flies at once.",
      ),
      h("ol", LESSONS.slice(0, view.zone ? undefined : -1).map(lessonCard)),
      h("p", h("span", { class: "label" }, "Your mission "), describeGoal(view)),
      hasTeammates && h("p", h("span", { class: "label" }, "Your radio "), RADIO_LESSON),
      h("details", h("summary", "Keys"), h("dl", keys)),
      glossary(),
      h(
        "form",
        { method: "dialog" },
        this.#clock,
        h("button", { class: "primary", autofocus: true }, "Take off"),
      ),
    );
  }

  /** @param {boolean} withKeys */
  open(withKeys = true) {
    this.element.querySelector("details")?.toggleAttribute("open", withKeys);
    this.tick();
    this.element.showModal();
  }

  /** Opens the guide, unless this browser has shown it before, and asks for time to read it. */
  async openIfNew() {
    if (guideSeen()) return;
    this.open(false);
    if (this.#seat.timeLeftMs === undefined && !this.#seat.roster?.paused) return;
    await this.#setReading(true);
    this.#timed = true;
    if (!this.element.open) this.#onClose();
  }

  /** Shows the time left, which the dialog hides. A newcomer's guide closes before the turn would be lost. */
  tick() {
    const { timeLeftMs, bankMs = 0, awaited, pending } = this.#seat;
    const leftMs = timeLeftMs === undefined || !awaited || pending ? Infinity : timeLeftMs + bankMs;
    this.#clock.hidden = leftMs === Infinity;
    if (leftMs < Infinity) this.#clock.textContent = `The clock is running: ${formatClock(leftMs)} left.`;
    if (this.#timed && leftMs < LOW_TIME_MS) this.element.close();
  }

  #onClose() {
    markGuideSeen();
    if (this.#timed) this.#setReading(false);
    this.#timed = false;
  }

  /** @param {boolean} reading */
  async #setReading(reading) {
    // A failure is ignored, since the clock shows what time there is.
    if (!this.#seat.gone) await this.#seat.setReading(reading).catch(() => {});
  }
}

// A browser that blocks storage throws. It then shows the guide in every match.
function guideSeen() {
  try {
    return localStorage.getItem(SEEN_KEY) === "1";
  } catch {
    return false;
  }
}

function markGuideSeen() {
  try {
    localStorage.setItem(SEEN_KEY, "1");
  } catch {}
}
