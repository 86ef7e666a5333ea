/** @import { Debrief, Grade } from "../net/protocol.js" */
import { userText } from "../panels/widgets.js";
import { fill, h, svg } from "../ui/dom.js";
import { percent, signedPoints } from "../ui/format.js";
import { teamBadge } from "../ui/teams.js";

/** Each team's chance of winning, turn by turn, as bands that add up to 100%. Pressing it moves the replay. */
export class WinGraph {
  #debrief;
  #teams;
  #team = "";
  #turn = -1;
  #bands = h("div");
  #marks = h("div", { "aria-hidden": "true" });
  #cursor = h("div", { class: "win-cursor" });
  #summary = h("p", { class: "win-summary" });
  #readout = h("p", { class: "win-readout" });

  /**
   * @param {Debrief} debrief
   * @param {string[]} teams in the order of their indices
   * @param {(position: number) => void} onSeek
   */
  constructor(debrief, teams, onSeek) {
    this.#debrief = debrief;
    this.#teams = teams;
    const area = h("div", { class: "win-area" }, this.#bands, this.#cursor, this.#marks);
    /** @param {PointerEvent} event */
    const seek = ({ clientX }) => {
      const { left, width } = area.getBoundingClientRect();
      onSeek(Math.round(((clientX - left) / width) * this.#end));
    };
    area.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      area.setPointerCapture(event.pointerId);
      seek(event);
    });
    area.addEventListener("pointermove", (event) => area.hasPointerCapture(event.pointerId) && seek(event));
    this.element = h("div", { class: "win-graph" }, this.#summary, this.#readout, area);
  }

  /**
   * Draws the bands with one team's at the bottom, so that up is good for it, and numbers some turns.
   * @param {string} team
   * @param {Grade[]} keyTurns
   */
  setSide(team, keyTurns) {
    [this.#team, this.#turn] = [team, -1];
    const { turns, teams } = this.#debrief;
    this.#summary.textContent = teams[team].summary;
    const stacked = [team, ...this.#teams.filter((other) => other !== team)];
    /** @param {number} count of the teams below the edge */
    const edge = (count) =>
      turns.map(({ turn, win_chance }) => {
        const below = stacked.slice(0, count).reduce((sum, name) => sum + win_chance[name], 0);
        return `${turn},${1 - below}`;
      });
    const bands = stacked.map((name, place) =>
      svg("polygon", {
        class: `team-${this.#teams.indexOf(name)}`,
        points: [...edge(place), ...edge(place + 1).reverse()].join(" "),
      }),
    );
    const chances = turns.map(({ win_chance }) => percent(win_chance[team])).join(", ");
    const label = `The chance that ${team} wins, turn by turn: ${chances}`;
    fill(
      this.#bands,
      svg(
        "svg",
        { viewBox: `0 0 ${this.#end} 1`, preserveAspectRatio: "none", role: "img", "aria-label": label },
        bands,
        svg("path", { class: "even", d: `M0 0.5H${this.#end}` }),
        svg("polyline", { points: edge(1).join(" ") }),
      ),
    );
    const marks = keyTurns.map(({ turn }, place) => {
      const mark = h("span", { class: "key-number" }, place + 1);
      mark.style.left = percent((turn - 1) / this.#end);
      return mark;
    });
    fill(this.#marks, marks);
  }

  /** @param {number} position in the replay, in turns */
  show(position) {
    this.#cursor.style.left = `${(100 * position) / this.#end}%`;
    if (this.#turn === Math.floor(position)) return;
    this.#turn = Math.floor(position);
    const { win_chance, swing } = this.#debrief.turns[this.#turn];
    const chances = this.#teams.map((team, index) =>
      h("span", teamBadge(index), " ", userText(team), " ", h("b", percent(win_chance[team]))),
    );
    const own = this.#turn ? swing[this.#team] : undefined;
    const change =
      own &&
      `In turn ${this.#turn}: flying ${signedPoints(own.own_error + own.enemy_error)}, luck ${signedPoints(own.guess + own.dice)}`;
    fill(
      this.#readout,
      h("span", { class: "label" }, "Win chance"),
      chances,
      change && h("span", { class: "muted" }, change),
    );
  }

  get #end() {
    return Math.max(this.#debrief.turns.length - 1, 1);
  }
}
