/** The three things that decide a fight, and the keys. */
/** @import { View } from "../net/protocol.js" */
import { h, svg } from "../ui/dom.js";
import { goal } from "./advice.js";
import { KEY_HELP } from "./keys.js";

const SEEN = "furball.guide";

/** Each sketch is two paths: what goes wrong, and what to do. */
const LESSONS = [
  {
    title: "Speed against turn",
    words:
      "Speed makes you hard to hit, but turning fast pulls Gs, which spoil your aim and can knock you out. Slow down to turn.",
    wrong: "M14 62V50C14 22 44 8 88 8",
    right: "M14 62V50a17 17 0 0 1 34 0v6m-5-6l5 7l5-7",
  },
  {
    title: "Climb or dive to shoot",
    words:
      "Guns fire by themselves when an enemy is ahead. If it is higher you must be climbing, and if lower, diving. One level is enough.",
    wrong: "M6 54H90",
    right: "M6 54L62 24m-9-1l9 1l-4 8M72 15h18m-9-6v12",
  },
  {
    title: "Hold the zone",
    words:
      "End a turn with the most aircraft in the zone, at its height, and your team scores. A lead of ten wins, so running away loses.",
    wrong: "M26 14v40a26 8 0 0 0 52 0V14a26 8 0 0 0-52 0a26 8 0 0 0 52 0",
    right: "M4 48Q26 38 54 40m-7-6l8 6l-8 5",
  },
];

/** @param {(typeof LESSONS)[number]} lesson */
function card({ title, words, wrong, right }) {
  const paths = [svg("path", { class: "faint", d: wrong }), svg("path", { d: right })];
  return h(
    "li",
    svg("svg", { viewBox: "0 0 96 68", "aria-hidden": "true" }, paths),
    h("h3", title),
    h("p", words),
  );
}

export class Guide {
  /** @param {View} view */
  constructor(view) {
    const keys = KEY_HELP.map(([key, use]) => h("div", h("dt", h("kbd", key)), h("dd", use)));
    this.element = h(
      "dialog",
      { class: "guide", "aria-label": "How to fly", onclose: () => remember() },
      h("h2", "How to fly"),
      h(
        "p",
        "Drag the amber handle, or use the controls, to plot five seconds of flight. Commit, and everyone flies at once.",
      ),
      h("ol", LESSONS.slice(0, view.zone ? undefined : -1).map(card)),
      h("p", h("span", { class: "label" }, "Your mission "), goal(view)),
      h("details", h("summary", "Keys"), h("dl", keys)),
      h("form", { method: "dialog" }, h("button", { class: "primary", autofocus: true }, "Take off")),
    );
  }

  /** @param {boolean} withKeys */
  open(withKeys = true) {
    this.element.querySelector("details")?.toggleAttribute("open", withKeys);
    this.element.showModal();
  }

  openIfNew() {
    if (!seen()) this.open(false);
  }
}

// A browser that blocks storage throws. It then shows the guide in every match.
function seen() {
  try {
    return localStorage.getItem(SEEN) === "1";
  } catch {
    return false;
  }
}

function remember() {
  try {
    localStorage.setItem(SEEN, "1");
  } catch {}
}
