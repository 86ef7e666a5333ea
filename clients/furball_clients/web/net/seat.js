/** @import * as wire from "./protocol.js" */
/** @import { Station } from "./station.js" */
import { ConnectionLost, Gone, isRefusal, Refusal } from "./errors.js";
import { Feed } from "./feed.js";

/**
 * @typedef {{match: string, seat: string, token: string}} Ticket whoever has it can take the seat
 * @typedef {(view: wire.View, events: wire.Event[]) => wire.Order | Promise<wire.Order>} Pilot
 */

/** A seat that this client flies. */
export class Seat extends Feed {
  /** @override */
  seat = "";
  /** @type {wire.Order | undefined} accepted for the open turn */
  pending;
  /** @type {number | undefined} for a pilot's own dice */
  seed;
  #token;
  /** @type {string | undefined} where a `move` that got no answer may have put it */
  #movingTo;
  /** @type {Promise<unknown>} */
  #lastOrder = Promise.resolve();

  /**
   * @param {Station} station
   * @param {Ticket} ticket
   */
  constructor(station, { match, seat, token }) {
    super(station, match);
    this.seat = seat;
    this.#token = token;
    station.seatedIn.add(match);
  }

  /**
   * Send a request that is answered with `seated`.
   * @param {Station} station
   * @param {wire.Join | wire.Quick | wire.Queue | wire.Rematch} request
   */
  static take(station, request) {
    if (request.type === "join") station.seatedIn.add(request.match);
    return station.link.ask(request, (/** @type {wire.Seated} */ seated) => {
      // A second `queue` gives the same seat a new token, and the old one would be refused after a drop.
      for (const feed of station.feedsOf(seated.match)) {
        if (feed instanceof Seat && feed.seat === seated.seat) feed.#token = seated.token;
      }
      const seat = station.add(new Seat(station, seated));
      seat.seed = seated.seed;
      seat.commitment = seated.commitment;
      return seat;
    });
  }

  /** @returns {Ticket} what `Client.resume` takes */
  get ticket() {
    return { match: this.match, seat: this.seat, token: this.#token };
  }

  /** Whether the open turn takes an order from this seat, be it the first or a replacement. */
  get awaited() {
    return !this.gone && !this.result && Boolean(this.view?.awaiting.includes(this.seat));
  }

  /**
   * Give or replace the order for a turn. An illegal one throws a `Refusal`.
   * @param {wire.Order} order
   * @returns {Promise<boolean>} false if the turn was over before the order could be confirmed
   */
  order(order, turn = this.view?.turn ?? 0) {
    // One at a time, so that an order which is sent again cannot overtake its replacement.
    const sent = this.#lastOrder.then(() => this.#submit(order, turn));
    this.#lastOrder = sent.catch(() => {});
    return sent;
  }

  /**
   * What an order would come to. An illegal one throws a `Refusal`.
   * @param {wire.Order} order
   * @returns {Promise<wire.Preview>}
   */
  async preview(order) {
    return (await this.station.ask({ type: "preview", match: this.match, seat: this.seat, order })).preview;
  }

  /**
   * Let `pilot` give every order, and stop following the match at its end.
   * @param {Pilot} pilot
   */
  async fly(pilot) {
    let flown = 0;
    for (;;) {
      await this.until(() => this.result || (this.awaited && !this.pending && this.view?.turn !== flown));
      if (this.result || !this.view) break;
      flown = this.view.turn;
      await this.order(await pilot(this.view, this.events), flown).catch((error) => {
        // In a rated match it is a fault, and the match goes on.
        if (!(this.roster?.rated && isRefusal(error, "illegal-order"))) throw error;
      });
    }
    this.close();
    return /** @type {wire.Ended} */ (this.result);
  }

  /**
   * Change to a free seat, before the start.
   * @param {string} to
   */
  async move(to) {
    while (this.seat !== to) {
      this.#movingTo = to;
      try {
        await this.station.link.ask({ type: "move", match: this.match, seat: this.seat, to }, (seated) => {
          [this.seat, this.seed] = [to, seated.seed];
        });
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        await this.station.opened(); // by when `catchUp` has found which seat is ours
      } finally {
        this.#movingTo = undefined;
      }
    }
    this.emit("change", undefined);
  }

  /** Take the seat back from the pilot that stood in, without giving an order yet. */
  takeBack() {
    return this.catchUp(false);
  }

  /** The same seat in the finished match's sequel. */
  rematch() {
    return Seat.take(this.station, { type: "rematch", ...this.ticket });
  }

  /** Give the seat up for good. */
  async leave() {
    try {
      await this.station.ask({ type: "leave", match: this.match, seat: this.seat });
    } catch (error) {
      if (!isRefusal(error, "wrong-seat", "unknown-match", "match-over")) throw error;
    }
    this.close("left");
  }

  /**
   * @override
   * @param {boolean} opening
   * @returns {Promise<void>}
   */
  async catchUp(opening) {
    super.catchUp(opening);
    try {
      await this.station.link.ask({ type: "resume", ...this.ticket }, () => {}, opening);
    } catch (error) {
      if (!this.#movingTo || !isRefusal(error, "wrong-token")) throw error;
      [this.seat, this.#movingTo] = [this.#movingTo, undefined];
      await this.catchUp(opening);
    }
  }

  /**
   * @override
   * @param {wire.Reply} reply
   */
  receive(reply) {
    if (reply.type === "delta") this.pending = undefined;
    if (reply.type === "snapshot") [this.pending, this.seed] = [reply.order, reply.seed];
    super.receive(reply);
  }

  /**
   * @param {wire.Order} order
   * @param {number} turn
   */
  async #submit(order, turn) {
    try {
      await this.station.link.ask({ type: "order", match: this.match, seat: this.seat, turn, order }, () => {
        if (this.view?.turn === turn) this.pending = order;
        this.emit("change", undefined);
      });
      return true;
    } catch (error) {
      if (this.result || isRefusal(error, "match-over")) return false;
      if (!isRefusal(error, "wrong-turn"))
        throw this.gone && error instanceof Refusal ? new Gone(this.gone) : error;
    }
    // A pilot that has taken over orders at once, so every later order would be late too.
    if (this.roster?.seats[this.seat].taken_over) await this.takeBack();
    return false;
  }
}
