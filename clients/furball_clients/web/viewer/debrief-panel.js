/** The words and figures of a debrief: why a team won or lost, and the turns that cost a seat the most. */
/** @import { AssessedOrder, Debrief, Grade } from "../net/protocol.js" */
import { userText } from "../panels/widgets.js";
import { fill, h } from "../ui/dom.js";
import { capitalise, percent, signedPoints } from "../ui/format.js";
import { teamBadge } from "../ui/teams.js";

const KEY =
  "In percentage points of the chance of winning. Errors are judged on what each side could see. The guess is how the secret orders happened to meet, and reassessment is the estimate correcting itself.";

/** A debrief, for one seat at a time. */
export class DebriefPanel {
  element = h("div", { class: "stack" });
  #debrief;
  #teams;
  #onKeyTurn;
  #flyAgainButton;
  /** @type {{turn: number, heading: HTMLElement, details: HTMLElement}[]} */
  #cards = [];

  /**
   * @param {Debrief} debrief
   * @param {string[]} teams in the order of their indices
   * @param {(turn: number) => void} onKeyTurn
   * @param {() => HTMLElement | undefined} flyAgainButton
   */
  constructor(debrief, teams, onKeyTurn, flyAgainButton) {
    this.#debrief = debrief;
    this.#teams = teams;
    this.#onKeyTurn = onKeyTurn;
    this.#flyAgainButton = flyAgainButton;
  }

  /** @param {string} seat */
  setSeat(seat) {
    const { seats, teams, notes } = this.#debrief;
    const { team, key_turns } = seats[seat];
    this.#cards = key_turns.map((grade, place) => this.#card(grade, place));
    const cards = this.#cards.map(({ heading, details }) => h("li", heading, details));
    fill(
      this.element,
      h("p", { class: "debrief-summary" }, teams[team].summary),
      flyingAndLuck(this.#debrief, this.#teams),
      h("h2", { class: "label" }, "The turns that cost ", userText(seat), " most"),
      cards.length
        ? h("ol", { class: "key-turns" }, cards)
        : h("p", { class: "muted" }, "No order of this seat had a clearly better one."),
      [KEY, ...notes].map((note) => h("small", { class: "muted" }, note)),
    );
  }

  /** @param {number | undefined} turn the key turn whose card is open */
  open(turn) {
    for (const card of this.#cards) {
      card.heading.setAttribute("aria-expanded", String(card.turn === turn));
      card.details.hidden = card.turn !== turn;
    }
  }

  /**
   * @param {Grade} grade
   * @param {number} place
   */
  #card({ turn, error, severity, flown, better, reason }, place) {
    const onclick = () => {
      this.#onKeyTurn(turn);
      heading.parentElement?.scrollIntoView({ block: "nearest" });
    };
    const heading = h(
      "button",
      { type: "button", class: "key-turn", onclick },
      h("span", { class: "key-number" }, place + 1),
      h("b", `Turn ${turn}: ${severity === "slight" ? "a slight error" : severity}`),
      h("b", { class: "danger" }, signedPoints(-error)),
      h("span", { class: "key-reason" }, reason),
    );
    const orders = [describeOrder("flown", flown), better && describeOrder("better", better)];
    return { turn, heading, details: h("div", { class: "key-details" }, orders, this.#flyAgainButton()) };
  }
}

/**
 * @param {"flown" | "better"} kind
 * @param {AssessedOrder} order
 */
function describeOrder(kind, { description, shot, danger, win_chance }) {
  return h(
    "p",
    { class: `compared-order ${kind}` },
    h("b", `${capitalise(kind)}: ${description}`),
    h("span", `${shot} ${danger} Chance of winning ${percent(win_chance)}.`),
  );
}

/**
 * Builds the table of what each team gained or lost by flying and by luck.
 * @param {Debrief} debrief
 * @param {string[]} teams
 */
function flyingAndLuck(debrief, teams) {
  const sides = teams.map((team) => debrief.teams[team]);
  /** @type {[string, number[], string?][]} */
  const rows = [
    ["Flying", sides.map(({ flying }) => flying)],
    ["own errors", sides.map(({ swing }) => swing.own_error), "part"],
    ["enemy’s errors", sides.map(({ swing }) => swing.enemy_error), "part"],
    ["Luck", sides.map(({ luck }) => luck)],
    ["the dice", sides.map(({ swing }) => swing.dice), "part"],
    ["the guess", sides.map(({ swing }) => swing.guess), "part"],
    ["Reassessment", sides.map(({ swing }) => swing.reassessment), "rest"],
  ];
  const heads = teams.map((team, index) => h("th", { scope: "col" }, teamBadge(index), " ", userText(team)));
  const lines = rows.map(([name, values, kind]) =>
    h(
      "tr",
      { class: kind },
      h("th", { scope: "row" }, name),
      values.map((value) =>
        h(
          "td",
          { class: kind || signedPoints(value) === "0" ? "" : value < 0 ? "danger" : "good" },
          signedPoints(value),
        ),
      ),
    ),
  );
  return h(
    "table",
    { class: "flying-and-luck", "aria-label": "Flying against luck" },
    h("tr", h("td"), heads),
    lines,
  );
}
