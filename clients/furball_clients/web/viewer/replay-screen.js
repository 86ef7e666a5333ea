/** @import { Frame, Replay } from "./replay.js" */
import { resultCard } from "../panels/index.js";
import { badgeOf, typed } from "../panels/parts.js";
import { paintTeams, teamNames } from "../ui/teams.js";
import { choice } from "./choice.js";
import { Playhead } from "./playhead.js";
import { Stage } from "./stage.js";
import { Transport } from "./transport.js";

const STILL = "(prefers-reduced-motion: reduce)";

/**
 * @param {HTMLElement} root
 * @param {{replay: Replay, onLobby?: () => void}} props
 * @returns {() => void} unmounts
 */
export function mountReplay(root, { replay, onLobby }) {
  const screen = new ReplayScreen(root, replay, onLobby);
  return () => screen.destroy();
}

class ReplayScreen {
  #replay;
  #head;
  #transport;
  #stage;
  #chooser;
  /** @type {(string | undefined)[]} a team, or none for everything */
  #sides;
  #side = 0;
  /** @type {Frame[]} */
  #frames = [];
  /** The last whole turn that the panels and the trails show. */
  #shown = -1;
  #still = matchMedia(STILL);

  /**
   * @param {HTMLElement} root
   * @param {Replay} replay
   * @param {(() => void) | undefined} onLobby
   */
  constructor(root, replay, onLobby) {
    this.#replay = replay;
    this.#head = new Playhead(replay.turns, () => this.#draw());
    this.#transport = new Transport(this.#head);
    this.#sides = replay.teams.length > 1 ? [undefined, ...replay.teams] : replay.teams;
    const [{ view }] = replay.frames(replay.teams[0]);
    paintTeams(teamNames(view));
    const faces = this.#sides.map((team) =>
      team === undefined ? ["All"] : [badgeOf(view, team) ?? "", typed(team)],
    );
    this.#chooser = choice("Point of view", faces, (side) => this.#see(side));
    this.#stage = new Stage(root, {
      kind: "Replay",
      sides: this.#chooser.element,
      bar: this.#transport.element,
      onLobby,
    });
    document.addEventListener("keydown", this.#onKey);
    this.#see(0);
  }

  destroy() {
    document.removeEventListener("keydown", this.#onKey);
    this.#head.pause();
    this.#stage.destroy();
  }

  /** @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const nextSide = () => this.#see((this.#side + 1) % this.#sides.length);
    const action = event.key === "t" ? nextSide : this.#transport.action(event);
    if (!action) return;
    event.preventDefault();
    action();
  };

  /** @param {number} side */
  #see(side) {
    this.#side = side;
    this.#chooser.press(side);
    this.#frames = this.#replay.frames(this.#sides[side]);
    this.#transport.mark(
      this.#frames.flatMap(({ events }, turn) => (events.some(({ kind }) => kind === "lost") ? [turn] : [])),
    );
    this.#forget();
    this.#draw();
  }

  #forget() {
    this.#shown = -1;
    this.#stage.log.clear();
  }

  #draw() {
    const { position, playing } = this.#head;
    const turn = Math.floor(position);
    const isNew = turn !== this.#shown;
    const { plot } = this.#stage;
    const { view } = this.#frames[turn];
    this.#transport.show();
    if (isNew) this.#arriveAt(turn);
    if (position > turn && !(playing && this.#still.matches)) {
      plot.seek({ previous: view, ...this.#frames[turn + 1] }, position - turn);
    } else if (isNew || !playing) {
      plot.show(view);
    }
  }

  /** @param {number} turn */
  #arriveAt(turn) {
    const { result, pilots, turns } = this.#replay;
    const stage = this.#stage;
    const { view } = this.#frames[turn];
    if (turn < this.#shown) this.#forget();
    for (let next = this.#shown + 1; next <= turn; next++) {
      stage.log.add(next, this.#frames[next].events, this.#frames[next].view);
    }
    this.#shown = turn;
    stage.plot.setHistory(this.#frames.slice(1, turn + 1).map(({ events }) => events));
    const seats = Object.entries(pilots).map(([seat, pilot]) => [seat, { pilot }]);
    stage.show(view, { seats: Object.fromEntries(seats) });
    stage.showResult(...(turn === turns ? [resultCard(result, view, pilots)] : []));
  }
}
