/** @import { Watch } from "./protocol.js" */
/** @import { Station } from "./station.js" */
import { isRefusal } from "./errors.js";
import { Feed } from "./feed.js";

/** A match as a spectator sees it. */
export class Watcher extends Feed {
  #request;

  /**
   * @param {Station} station
   * @param {Watch} request
   */
  constructor(station, request) {
    super(station, request.match);
    this.#request = request;
  }

  get allSeeing() {
    return this.#request.all_seeing === true;
  }

  /**
   * Change between the live view and the delayed one that shows everything. A new snapshot comes.
   * @param {boolean} everything
   */
  async seeAll(everything) {
    const request = { ...this.#request, all_seeing: everything };
    await this.station.ask(request);
    this.#request = request;
  }

  async leave() {
    this.close("left");
    // A `leave` without a seat would also give up this connection's seats in the match.
    if (this.station.seatedIn.has(this.match) || this.station.feedsOf(this.match).length) return;
    try {
      await this.station.ask({ type: "leave", match: this.match });
    } catch (error) {
      if (!isRefusal(error, "unknown-match", "match-over")) throw error;
    }
  }

  /**
   * @override
   * @param {boolean} opening
   */
  async catchUp(opening) {
    super.catchUp(opening);
    await this.station.link.ask(this.#request, () => {}, opening);
  }
}
