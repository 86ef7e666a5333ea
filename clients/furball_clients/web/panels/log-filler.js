/** @import { MatchTracker } from "../net/match-tracker.js" */
/** @import { View } from "../net/protocol.js" */
/** @import { TurnLog } from "./turn-log.js" */

/** Keeps a live match's log whole. It fetches the turns that were missed, as before a reload. */
export class LogFiller {
  /** @type {Map<number, boolean>} the turns in the log, and whether each has its hidden events too */
  #logged = new Map();
  #round = 0;
  #log;
  #tracker;

  /**
   * @param {TurnLog} log
   * @param {MatchTracker} tracker
   */
  constructor(log, tracker) {
    this.#log = log;
    this.#tracker = tracker;
  }

  /**
   * Adds the turn that led to a view, and then fetches the earlier ones that the log lacks.
   * @param {{view: View, previous?: View, events: MatchTracker["events"]}} turn
   * @param {boolean} allSeeing whether the view shows everything, so that earlier turns should too
   */
  add({ view, previous, events }, allSeeing = false) {
    const turn = view.turn - 1;
    // A match that is cut short repeats its last view, with no events.
    if (this.#lacks(turn, allSeeing) && (events.length || !this.#tracker.result)) {
      this.#log.add(turn, events, view, { previous });
      this.#logged.set(turn, allSeeing);
    }
    this.#fill(view, allSeeing).catch(() => {}); // the next turn tries again
  }

  /**
   * Shows the events so far of a turn that is being played, unless the log has the turn already.
   * @param {number} turn
   * @param {MatchTracker["events"]} events
   * @param {View} view
   */
  addPart(turn, events, view) {
    if (!this.#logged.has(turn)) this.#log.add(turn, events, view, { partial: true });
  }

  /**
   * @param {View} view
   * @param {boolean} allSeeing
   */
  async #fill(view, allSeeing) {
    const round = ++this.#round;
    for (let turn = view.turn - 1; turn >= 0 && round === this.#round && !this.#tracker.gone; turn--) {
      if (!this.#lacks(turn, allSeeing)) continue;
      const events = await this.#tracker.recall(turn);
      if (!this.#lacks(turn, allSeeing) || (allSeeing && !this.#tracker.seesAll)) continue;
      this.#log.add(turn, events, view);
      this.#logged.set(turn, allSeeing);
    }
  }

  /**
   * @param {number} turn
   * @param {boolean} allSeeing
   */
  #lacks(turn, allSeeing) {
    return allSeeing ? !this.#logged.get(turn) : !this.#logged.has(turn);
  }
}
