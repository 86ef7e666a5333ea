/** @import { Debrief } from "../net/protocol.js" */
/** @import { Frame } from "./replay.js" */
/** @import { ReviewProps } from "./review.js" */
import { resultCard } from "../panels/index.js";
import { badgeOf, userText } from "../panels/widgets.js";
import { Timeline } from "../plot/timeline.js";
import { h } from "../ui/dom.js";
import { assignTeamColours, teamNames } from "../ui/teams.js";
import { buttonGroup, MatchScreen } from "./match-screen.js";
import { Replay } from "./replay.js";
import { Playhead, ReplayControls } from "./replay-controls.js";
import { Review } from "./review.js";

const REDUCED_MOTION = "(prefers-reduced-motion: reduce)";

/**
 * @typedef {{replay: Replay, onLobby?: () => void, onDownload?: () => void} & ReviewProps & Opening} Props
 * @typedef {{debriefFirst?: boolean}} Opening
 */

/**
 * Shows a replay.
 * @param {HTMLElement} root
 * @param {Props} props
 * @returns {() => void} unmounts
 */
export function mountReplay(root, props) {
  const screen = new ReplayViewer(root, props);
  return () => screen.destroy();
}

/** The screen that plays a replay, as one team saw it or with everything shown. */
class ReplayViewer {
  #replay;
  #playhead;
  #controls;
  #screen;
  #chooser;
  /** @type {Review | undefined} */
  #review;
  /** @type {(string | undefined)[]} a team, or none for everything */
  #sides;
  #side = 0;
  /** @type {Frame[]} */
  #frames = [];
  /** The last whole turn that the panels and the trails show. */
  #shown = -1;
  /** Whether the panels also show a part of the next turn. */
  #midTurn = false;
  /** Whether the focus was last moved by keyboard. */
  #tabbed = true;
  #reducedMotion = matchMedia(REDUCED_MOTION);
  #sketchesShown = h("input", { type: "checkbox", checked: true, onchange: () => this.#draw() });

  /**
   * @param {HTMLElement} root
   * @param {Props} props
   */
  constructor(root, props) {
    const { replay, onLobby, onDownload } = props;
    this.#replay = replay;
    this.#playhead = new Playhead(replay.turns, () => this.#draw());
    this.#controls = new ReplayControls(this.#playhead);
    this.#sides = replay.teams.length > 1 ? [undefined, ...replay.teams] : replay.teams;
    const [{ view }] = replay.frames(replay.teams[0]);
    assignTeamColours(teamNames(view));
    const captions = this.#sides.map((team) =>
      team === undefined ? ["All"] : [badgeOf(view, team) ?? "", userText(team)],
    );
    this.#chooser = buttonGroup("Point of view", captions, (side) => this.#setSide(side));
    this.#screen = new MatchScreen(root, {
      kind: "Replay",
      sides: this.#chooser.element,
      bar: this.#controls.element,
      onLobby,
      onDownload,
    });
    if (Object.keys(replay.sketches).length)
      this.#screen.addToPlot(h("label", { class: "sketches-switch" }, this.#sketchesShown, "Sketches"));
    this.#screen.plot.on("impulse", ({ turn, view, events }) => {
      this.#midTurn = true;
      this.#screen.log.add(turn, events, view, { partial: true });
      this.#showUnits(view, turn);
    });
    this.#screen.element.addEventListener("pointerdown", () => {
      this.#tabbed = false;
    });
    document.addEventListener("keydown", this.#onKey);
    if (props.loadDebrief || props.onFlyAgain) {
      const showTeam = (/** @type {string} */ team) => this.#setSide(this.#sides.indexOf(team));
      const viewer = { screen: this.#screen, playhead: this.#playhead, showTeam };
      // If only one team sketched, whoever has the replay is its author, who wants that side.
      const sketchers = Object.keys(replay.sketches);
      const isOneTeam = new Set(sketchers.map((seat) => replay.teamOf(seat))).size === 1;
      const seat = props.seat ?? (isOneTeam ? sketchers[0] : undefined);
      this.#review = new Review(viewer, view, replay.result.winner, { ...props, seat });
    }
    this.#setSide(0);
    if (props.turn) this.#playhead.seek(props.turn - 1);
    if (props.debriefFirst) this.#review?.showDebrief(true);
  }

  destroy() {
    document.removeEventListener("keydown", this.#onKey);
    this.#playhead.pause();
    this.#screen.destroy();
  }

  /** @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.key === "Tab") this.#tabbed = true;
    const nextSide = () => this.#setSide((this.#side + 1) % this.#sides.length);
    const action = event.key === "t" ? nextSide : this.#controls.action(event, this.#tabbed);
    if (!action) return;
    event.preventDefault();
    action();
  };

  /**
   * Switches to one of `#sides`.
   * @param {number} side
   */
  #setSide(side) {
    this.#side = side;
    this.#chooser.press(side);
    this.#frames = this.#replay.frames(this.#sides[side]);
    this.#controls.mark(this.#frames.flatMap((_, turn) => this.#lossesIn(turn)));
    this.#shown = -1;
    const team = this.#sides[side];
    if (team !== undefined) this.#review?.followTeam(team);
    this.#draw();
  }

  /**
   * Returns a mark for each loss in a turn, which goes to that moment.
   * @param {number} turn
   */
  #lossesIn(turn) {
    const frame = this.#frames[turn];
    const losses = frame.events.filter(({ kind }) => kind === "lost");
    return losses.map(({ unit, impulse }) => {
      const position = turn - 1 + new Timeline(frame).fractionAt(impulse);
      const onclick = () => {
        this.#playhead.seek(position);
        this.#screen.select(unit);
      };
      return { position, label: `${unit} lost in turn ${turn}`, onclick };
    });
  }

  #draw() {
    const { position, playing } = this.#playhead;
    const turn = Math.floor(position);
    const isBetween = position === turn || (playing && this.#reducedMotion.matches);
    const isNew = turn !== this.#shown || (isBetween && this.#midTurn);
    const { plot } = this.#screen;
    const { view } = this.#frames[turn];
    this.#controls.show();
    this.#review?.show(view.awaiting);
    plot.setSketched(this.#sketchesShown.checked ? this.#replay.shapesOn(view) : []);
    if (isNew) this.#showTurn(turn);
    if (!isBetween) {
      plot.seek(this.#frames[turn + 1], position - turn);
    } else if (isNew || !playing) {
      plot.show(view);
    }
  }

  /**
   * Brings the log, the panels and the trails to the end of a turn.
   * @param {number} turn
   */
  #showTurn(turn) {
    const { result, turns } = this.#replay;
    const screen = this.#screen;
    const { view } = this.#frames[turn];
    screen.log.removeAfter(Math.min(turn, this.#shown));
    for (let next = this.#shown + 1; next <= turn; next++) {
      const frame = this.#frames[next];
      screen.log.add(next, frame.events, frame.view, { previous: frame.previous });
    }
    [this.#shown, this.#midTurn] = [turn, false];
    screen.plot.setHistory(this.#frames.slice(1, turn + 1).map(({ events }) => events));
    this.#showUnits(view, turn);
    screen.showResult(...(turn === turns ? [resultCard(result, view, this.#replay.credits())] : []));
  }

  /**
   * @param {Frame["view"]} view
   * @param {number} turn whose pilots are named
   */
  #showUnits(view, turn) {
    const seats = Object.entries(this.#replay.pilotsIn(turn)).map(([seat, pilot]) => [seat, { pilot }]);
    this.#screen.show(view, { seats: Object.fromEntries(seats) });
  }
}

/**
 * The entry point of an exported replay page.
 * @param {HTMLElement} root
 * @param {string} lines the replay as JSON lines
 * @param {Debrief | null} debrief
 */
export function showExportedReplay(root, lines, debrief) {
  const withDebrief = debrief && { loadDebrief: async () => debrief, debriefFirst: true };
  mountReplay(root, { replay: new Replay(lines), ...withDebrief });
}
