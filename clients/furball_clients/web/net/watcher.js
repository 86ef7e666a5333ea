/** @import { NodeConnection } from "./connection.js" */
/** @import { Watch } from "./protocol.js" */
import { isRefusal } from "./errors.js";
import { MatchTracker } from "./match-tracker.js";

/** A spectator of a match. */
export class Watcher extends MatchTracker {
  #request;

  /**
   * @param {NodeConnection} connection
   * @param {Watch} request
   */
  constructor(connection, request) {
    super(connection, request.match);
    this.#request = request;
  }

  get allSeeing() {
    return this.#request.all_seeing === true;
  }

  /**
   * Switches between the live view and the delayed one that shows everything. A new snapshot follows.
   * @param {boolean} everything
   */
  async seeAll(everything) {
    const request = { ...this.#request, all_seeing: everything };
    await this.connection.ask(request);
    this.#request = request;
  }

  /** Stops watching. */
  async leave() {
    this.close("left");
    if (this.connection.seats.inMatch(this.match).some(({ seat }) => !seat)) return; // another still watches
    try {
      await this.connection.ask({ type: "leave", match: this.match, watching: true });
    } catch (error) {
      if (!isRefusal(error, "unknown-match", "match-over")) throw error;
    }
  }

  /**
   * @override
   * @param {boolean} inHandshake
   */
  async requestSnapshot(inHandshake) {
    super.requestSnapshot(inHandshake);
    await this.connection.ask(this.#request, () => {}, inHandshake);
  }
}
