/** @import { Frame } from "./replay.js" */
import { resultCard } from "../panels/index.js";
import { badgeOf, userText } from "../panels/widgets.js";
import { assignTeamColours, teamNames } from "../ui/teams.js";
import { buttonGroup, MatchScreen } from "./match-screen.js";
import { Replay } from "./replay.js";
import { Playhead, ReplayControls } from "./replay-controls.js";

const REDUCED_MOTION = "(prefers-reduced-motion: reduce)";

/**
 * Shows a replay.
 * @param {HTMLElement} root
 * @param {{replay: Replay, onLobby?: () => void}} props
 * @returns {() => void} unmounts
 */
export function mountReplay(root, { replay, onLobby }) {
  const screen = new ReplayViewer(root, replay, onLobby);
  return () => screen.destroy();
}

/** The screen that plays a replay, as one team saw it or with everything shown. */
class ReplayViewer {
  #replay;
  #playhead;
  #controls;
  #screen;
  #chooser;
  /** @type {(string | undefined)[]} a team, or none for everything */
  #sides;
  #side = 0;
  /** @type {Frame[]} */
  #frames = [];
  /** The last whole turn that the panels and the trails show. */
  #shown = -1;
  #reducedMotion = matchMedia(REDUCED_MOTION);

  /**
   * @param {HTMLElement} root
   * @param {Replay} replay
   * @param {(() => void) | undefined} onLobby
   */
  constructor(root, replay, onLobby) {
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
    });
    document.addEventListener("keydown", this.#onKey);
    this.#setSide(0);
  }

  destroy() {
    document.removeEventListener("keydown", this.#onKey);
    this.#playhead.pause();
    this.#screen.destroy();
  }

  /** @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const nextSide = () => this.#setSide((this.#side + 1) % this.#sides.length);
    const action = event.key === "t" ? nextSide : this.#controls.action(event);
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
    this.#controls.mark(
      this.#frames.flatMap(({ events }, turn) => (events.some(({ kind }) => kind === "lost") ? [turn] : [])),
    );
    this.#resetLog();
    this.#draw();
  }

  #resetLog() {
    this.#shown = -1;
    this.#screen.log.clear();
  }

  #draw() {
    const { position, playing } = this.#playhead;
    const turn = Math.floor(position);
    const isNew = turn !== this.#shown;
    const { plot } = this.#screen;
    const { view } = this.#frames[turn];
    this.#controls.show();
    if (isNew) this.#showTurn(turn);
    if (position > turn && !(playing && this.#reducedMotion.matches)) {
      plot.seek({ previous: view, ...this.#frames[turn + 1] }, position - turn);
    } else if (isNew || !playing) {
      plot.show(view);
    }
  }

  /**
   * Brings the log, the panels and the trails to the end of a turn.
   * @param {number} turn
   */
  #showTurn(turn) {
    const { result, pilots, turns } = this.#replay;
    const screen = this.#screen;
    const { view } = this.#frames[turn];
    if (turn < this.#shown) this.#resetLog();
    for (let next = this.#shown + 1; next <= turn; next++) {
      screen.log.add(next, this.#frames[next].events, this.#frames[next].view);
    }
    this.#shown = turn;
    screen.plot.setHistory(this.#frames.slice(1, turn + 1).map(({ events }) => events));
    const seats = Object.entries(pilots).map(([seat, pilot]) => [seat, { pilot }]);
    screen.show(view, { seats: Object.fromEntries(seats) });
    screen.showResult(...(turn === turns ? [resultCard(result, view, pilots)] : []));
  }
}

/**
 * The entry point of an exported replay page.
 * @param {HTMLElement} root
 * @param {string} lines the replay as JSON lines
 */
export function showExportedReplay(root, lines) {
  mountReplay(root, { replay: new Replay(lines) });
}
