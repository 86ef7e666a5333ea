/** @import { NodeConnection } from "./connection.js" */
/** @import * as wire from "./protocol.js" */
import { ConnectionLost, Gone, isRefusal, Refusal } from "./errors.js";
import { MatchTracker } from "./match-tracker.js";

/**
 * @typedef {{match: string, seat?: string, token?: string}} Ticket whoever has its token can take the seat
 * @typedef {(view: wire.View, events: wire.Event[]) => wire.Order | Promise<wire.Order>} Pilot
 */

/** A seat that this client flies. */
export class Seat extends MatchTracker {
  /** @override */
  seat = "";
  /** @type {wire.Order | undefined} accepted for the open turn */
  pending;
  /** @type {number | undefined} a seed for the pilot's own random numbers */
  seed;
  #token;
  /** @type {true | undefined} */
  #reading;
  /** @type {string | undefined} the seat that an unanswered `move` may have led to */
  #movingTo;
  /** @type {Promise<unknown>} */
  #lastSent = Promise.resolve();

  /**
   * @param {NodeConnection} connection
   * @param {Ticket & {seat: string}} ticket
   */
  constructor(connection, { match, seat, token }) {
    super(connection, match);
    this.seat = seat;
    this.#token = token || undefined;
  }

  /**
   * Sends a request that is answered with `seated`, and returns the new seat.
   * @param {NodeConnection} connection
   * @param {wire.Join | wire.Quick | wire.Queue | wire.Rematch} request
   */
  static take(connection, request) {
    return connection.ask(request, (/** @type {wire.Seated} */ seated) => {
      // A second `queue` gives the same seat a new token, and the old one would be refused after a drop.
      for (const tracker of connection.seats.inMatch(seated.match)) {
        if (tracker instanceof Seat && tracker.seat === seated.seat)
          tracker.#token = seated.token || undefined;
      }
      const seat = new Seat(connection, seated);
      connection.seats.add(seat);
      seat.seed = seated.seed;
      seat.commitment = seated.commitment;
      return seat;
    });
  }

  /** @returns {Ticket} what `Client.resume` takes */
  get ticket() {
    return { match: this.match, seat: this.seat, token: this.#token };
  }

  /** Whether the server is in reach, as far as is known. */
  get connected() {
    return this.connection.status === "open";
  }

  /** Whether this client has the host's powers. They can pass to it at any time. */
  get hosting() {
    return this.roster?.hosting === true;
  }

  /** Whether the match has not started though every seat is taken, so that only its host can start it. */
  get waitsForHost() {
    const { state, seats = {} } = this.roster ?? {};
    return state === "waiting" && Object.values(seats).every(({ name }) => name !== undefined);
  }

  /** Whether the open turn takes an order from this seat, either a first one or a replacement. */
  get awaited() {
    return !this.gone && !this.result && Boolean(this.view?.awaiting.includes(this.seat));
  }

  /**
   * Gives or replaces the order for a turn. An illegal one throws a `Refusal`.
   * @param {wire.Order} order
   * @returns {Promise<boolean>} false if the turn was over before the order could be confirmed
   */
  order(order, turn = this.view?.turn ?? 0) {
    return this.#afterLastSent(() => this.#submit(order, turn));
  }

  /**
   * Gives a standing command to the teammate `to`, or to the whole team. `view` then shows it, and an order
   * that is given after this call is sent after it. An illegal one throws a `Refusal`.
   * @param {wire.GiveCommand["kind"]} kind
   * @param {{to?: string, target?: string}} fields
   */
  async command(kind, { to, target } = {}) {
    const { match, seat } = this;
    await this.#afterLastSent(() => this.connection.ask({ type: "command", match, seat, kind, to, target }));
  }

  /**
   * Fetches an order's path and risks, without giving it. An illegal one throws a `Refusal`.
   * @param {wire.Order} order
   * @returns {Promise<wire.Preview>}
   */
  async preview(order) {
    this.connection.expectReply();
    return (await this.connection.ask({ type: "preview", match: this.match, seat: this.seat, order }))
      .preview;
  }

  /**
   * Fetches a few good orders for the open turn, the best first. `roster.hints` says if there are any.
   * @returns {Promise<wire.AssessedOrder[]>}
   */
  async hints() {
    for (;;) {
      const { hints = [], retry_ms } = await this.connection.ask({
        type: "hint",
        match: this.match,
        seat: this.seat,
      });
      if (!retry_ms) return hints;
      await new Promise((resolve) => setTimeout(resolve, retry_ms));
    }
  }

  /**
   * Lets `pilot` give every order. When the match ends, closes the seat and returns the result. A host's
   * seat starts the match once it is full.
   * @param {Pilot} pilot
   * @param {{obeysCommands?: boolean}} options whether to ask it again when it gets a command during a turn
   */
  async fly(pilot, { obeysCommands = false } = {}) {
    await this.until(() => this.view || (this.hosting && this.waitsForHost));
    if (!this.view) await this.#start();
    const command = () => obeysCommands && JSON.stringify(this.view?.aircraft[this.seat].command);
    let [flown, obeyed] = [0, command()];
    const isDue = () => (!this.pending && this.view?.turn !== flown) || command() !== obeyed;
    for (;;) {
      await this.until(() => this.result || (this.awaited && isDue()));
      if (this.result || !this.view) break;
      [flown, obeyed] = [this.view.turn, command()];
      await this.order(await pilot(this.view, this.events), flown).catch((error) => {
        // In a rated match an illegal order only counts as a fault, and the match goes on.
        if (!(this.roster?.rated && isRefusal(error, "illegal-order"))) throw error;
      });
    }
    this.close();
    return /** @type {wire.Ended} */ (this.result);
  }

  /**
   * Changes to a free seat, before the start.
   * @param {string} to
   */
  async move(to) {
    while (this.seat !== to) {
      this.#movingTo = to;
      try {
        await this.connection.ask({ type: "move", match: this.match, seat: this.seat, to }, (seated) => {
          [this.seat, this.seed] = [to, seated.seed];
        });
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        await this.connection.opened(); // by then `requestSnapshot` has found which seat is ours
      } finally {
        this.#movingTo = undefined;
      }
    }
    this.emit("change", undefined);
  }

  /** Takes the seat back from the AI pilot that took it over, without giving an order. */
  takeBack() {
    return this.requestSnapshot(false);
  }

  /**
   * Says whether the player is reading how to play. In an unrated match the deadline waits a while for that.
   * @param {boolean} reading
   */
  setReading(reading) {
    this.#reading = reading || undefined;
    return this.requestSnapshot(false);
  }

  /**
   * Takes the same seat in a rematch of this finished match.
   * @param {{fill?: string}} fields after a match with no other player, `fill` flies the enemy
   */
  rematch({ fill } = {}) {
    return Seat.take(this.connection, { type: "rematch", ...this.ticket, fill });
  }

  /** Gives the seat up for good. */
  async leave() {
    try {
      await this.connection.ask({ type: "leave", match: this.match, seat: this.seat });
    } catch (error) {
      if (!isRefusal(error, "wrong-seat", "unknown-match", "match-over")) throw error;
    }
    this.close("left");
  }

  /**
   * @override
   * @param {boolean} inHandshake
   * @returns {Promise<void>}
   */
  async requestSnapshot(inHandshake) {
    super.requestSnapshot(inHandshake);
    try {
      await this.connection.ask(
        { type: "resume", ...this.ticket, reading: this.#reading },
        () => {},
        inHandshake,
      );
    } catch (error) {
      if (!this.#movingTo || !isRefusal(error, "wrong-token")) throw error;
      [this.seat, this.#movingTo] = [this.#movingTo, undefined];
      await this.requestSnapshot(inHandshake);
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
   * Sends orders and commands one at a time, so that one which is sent again cannot overtake a later one.
   * @template Value
   * @param {() => Promise<Value>} send
   */
  #afterLastSent(send) {
    const sent = this.#lastSent.then(send);
    this.#lastSent = sent.catch(() => {});
    return sent;
  }

  async #start() {
    try {
      await this.connection.ask({ type: "start", match: this.match });
    } catch (error) {
      if (!isRefusal(error, "already-started", "match-over")) throw error;
    }
  }

  /**
   * @param {wire.Order} order
   * @param {number} turn
   */
  async #submit(order, turn) {
    this.connection.expectReply();
    try {
      await this.connection.ask({ type: "order", match: this.match, seat: this.seat, turn, order }, () => {
        if (this.view?.turn === turn) this.pending = order;
        this.emit("change", undefined);
      });
      return true;
    } catch (error) {
      if (this.result || isRefusal(error, "match-over")) return false;
      if (!isRefusal(error, "wrong-turn"))
        throw this.gone && error instanceof Refusal ? new Gone(this.gone) : error;
    }
    // An AI pilot that has taken over gives its orders at once, so every later order would be late too.
    if (this.roster?.seats[this.seat].taken_over) await this.takeBack();
    return false;
  }
}
