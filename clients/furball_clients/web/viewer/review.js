/** @import { Debrief, View } from "../net/protocol.js" */
/** @import { MatchScreen } from "./match-screen.js" */
/** @import { Playhead } from "./replay-controls.js" */
import { seatsOf } from "../panels/widgets.js";
import { AMBER, GREEN } from "../plot/canvas.js";
import { fill, h } from "../ui/dom.js";
import { describeError } from "../ui/error-text.js";
import { percent } from "../ui/format.js";
import { asyncButton, select } from "../ui/forms.js";
import { teamNames } from "../ui/teams.js";
import { DebriefPanel } from "./debrief-panel.js";
import { buttonGroup } from "./match-screen.js";
import { WinGraph } from "./win-graph.js";

const FLOWN_DASHES = [7, 5];

/**
 * @typedef {object} ReviewProps
 * @property {(onProgress: (progress: number) => boolean) => Promise<Debrief | undefined>} [loadDebrief]
 * @property {(seat: string, turn: number) => Promise<unknown>} [onFlyAgain]
 * @property {string} [seat] the one that is chosen at first
 * @property {number} [turn] the one before which the replay opens
 *
 * @typedef {object} Viewer what the review needs of the replay viewer
 * @property {MatchScreen} screen
 * @property {Playhead} playhead
 * @property {(team: string) => void} showTeam switches to a team's point of view
 */

/** What a replay offers for one of its seats: the debrief, and flying it again from the position shown. */
export class Review {
  #viewer;
  #props;
  #start;
  #seatMenu;
  #panel = h("section", { class: "debrief", "aria-label": "Debrief", hidden: true });
  #tabs = buttonGroup("Beside the plot", [["Log"], ["Debrief"]], (place) => this.showDebrief(place > 0));
  #flyAgain;
  #flyAgainNote = h("small", { class: "muted" });
  #loading = false;
  /** @type {{debrief: Debrief, panel: DebriefPanel, graph: WinGraph} | undefined} */
  #loaded;
  /** @type {string[]} the seats that take an order in the position shown */
  #awaiting = [];

  /**
   * @param {Viewer} viewer
   * @param {View} start the first view
   * @param {string | null} winner
   * @param {ReviewProps} props
   */
  constructor(viewer, start, winner, props) {
    this.#viewer = viewer;
    this.#props = props;
    this.#start = start;
    const seats = teamNames(start).flatMap((team) => seatsOf(start, team));
    const first =
      seats.find((seat) => seat === props.seat) ?? seats.find((seat) => this.#teamOf(seat) !== winner);
    this.#seatMenu = select(
      seats.map((seat) => [seat, seat]),
      {
        "aria-label": "Seat",
        value: first,
        onchange: () => {
          viewer.showTeam(this.#teamOf(this.seat));
          this.#showSeat();
        },
      },
    );
    this.#flyAgain = this.#flyAgainButton();
    const tools = h(
      "div",
      { class: "review-tools row" },
      props.loadDebrief && this.#tabs.element,
      this.#seatMenu,
      this.#flyAgain && h("div", { class: "row" }, this.#flyAgain, this.#flyAgainNote),
    );
    viewer.screen.addToStory(tools, this.#panel);
  }

  get seat() {
    return this.#seatMenu.value;
  }

  /**
   * Chooses a seat of this team, unless one is chosen.
   * @param {string} team
   */
  followTeam(team) {
    const [first] = seatsOf(this.#start, team);
    if (!first || this.#teamOf(this.seat) === team) return;
    this.#seatMenu.value = first;
    this.#showSeat();
  }

  /**
   * Shows the debrief in place of the log, and fetches it the first time. If the replay is still at its
   * start by then, it goes to the turn that cost the seat most.
   * @param {boolean} shown
   */
  async showDebrief(shown) {
    this.#tabs.press(Number(shown));
    this.#panel.hidden = !shown;
    if (!shown || this.#loading || this.#loaded) return;
    this.#loading = true;
    const status = h("p", { class: "muted", role: "status" }, "Working out the debrief…");
    fill(this.#panel, status);
    try {
      const debrief = await this.#props.loadDebrief?.((progress) => {
        status.textContent = `Working out the debrief… ${percent(progress)}`;
        return this.#panel.isConnected;
      });
      if (debrief && this.#panel.isConnected) this.#mount(debrief);
    } catch (error) {
      const again = h("button", { type: "button", onclick: () => this.showDebrief(true) }, "Try again");
      fill(this.#panel, h("p", { role: "alert" }, `No debrief. ${describeError(error)}`), again);
    }
    this.#loading = false;
  }

  /** @param {string[]} awaiting the seats that take an order in the turn that is shown */
  show(awaiting = this.#awaiting) {
    const { position, end, playing } = this.#viewer.playhead;
    const { seat } = this;
    this.#awaiting = awaiting;
    const mayFly = position < end && awaiting.includes(seat);
    const note = mayFly
      ? `from turn ${this.#turn}, with new dice`
      : position < end
        ? `${seat} takes no order here`
        : "go back to a turn first";
    if (this.#flyAgain) this.#flyAgain.disabled = !mayFly;
    if (this.#flyAgainNote.textContent !== note) this.#flyAgainNote.textContent = note;
    if (!this.#loaded) return;
    const { debrief, panel, graph } = this.#loaded;
    const grade = playing
      ? undefined
      : debrief.seats[seat].key_turns.find(({ turn }) => turn - 1 === position);
    graph.show(position);
    panel.open(grade?.turn);
    this.#viewer.screen.plot.setCompared(
      grade?.better
        ? [
            { seat, path: grade.better.preview.path, label: "better", colour: GREEN },
            { seat, path: grade.flown.preview.path, label: "flown", colour: AMBER, dashes: FLOWN_DASHES },
          ]
        : [],
    );
  }

  /** The turn that is about to be flown, or is being flown. */
  get #turn() {
    return Math.floor(this.#viewer.playhead.position) + 1;
  }

  /** @param {Debrief} debrief */
  #mount(debrief) {
    const { playhead, screen } = this.#viewer;
    const teams = teamNames(this.#start);
    const panel = new DebriefPanel(
      debrief,
      teams,
      (turn) => this.#goTo(turn),
      () => this.#flyAgainButton(),
    );
    const graph = new WinGraph(debrief, teams, (position) => playhead.seek(position));
    this.#loaded = { debrief, panel, graph };
    fill(this.#panel, panel.element);
    screen.addToBar(graph.element);
    this.#showSeat();
    const [worst] = debrief.seats[this.seat].key_turns;
    if (worst && !this.#props.turn && !playhead.position && !playhead.playing) this.#goTo(worst.turn);
  }

  /**
   * Shows the position in which the seat chose its order for a turn, as its team saw it.
   * @param {number} turn
   */
  #goTo(turn) {
    this.#viewer.showTeam(this.#teamOf(this.seat));
    this.#viewer.screen.select(this.seat);
    this.#viewer.playhead.seek(turn - 1);
  }

  #showSeat() {
    const { seat } = this;
    this.#loaded?.panel.setSeat(seat);
    this.#loaded?.graph.setSide(this.#teamOf(seat), this.#loaded.debrief.seats[seat].key_turns);
    this.show();
  }

  #flyAgainButton() {
    const { onFlyAgain } = this.#props;
    return onFlyAgain && asyncButton("Fly it again from here", () => onFlyAgain(this.seat, this.#turn));
  }

  /** @param {string} seat */
  #teamOf(seat) {
    return teamNames(this.#start).find((team) => seatsOf(this.#start, team).includes(seat)) ?? "";
  }
}
