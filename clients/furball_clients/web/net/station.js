/** @import { Feed } from "./feed.js" */
/** @import { Setup } from "./link.js" */
/** @import { Reply, Request } from "./protocol.js" */
import { Refusal } from "./errors.js";
import { Link } from "./link.js";

/** These come once for a connection, however many seats it flies in the match. */
const FOR_THE_WHOLE_MATCH = new Set(["roster", "said", "offered"]);

/** One node: the link to it, and the seats and watchers that its messages are for. */
export class Station {
  /** @type {Set<string>} unfinished matches in which this client may hold a seat, followed or not */
  seatedIn = new Set();
  /** @type {Map<string, Set<Feed>>} by match */
  #feeds = new Map();
  /** @type {(() => void)[]} */
  #waiting = [];

  /**
   * @param {URL} url
   * @param {Setup} setup
   * @param {() => void} changed called when the link's status has
   */
  constructor(url, setup, changed) {
    this.link = new Link(url, setup, {
      receive: (reply) => this.#route(reply),
      reopen: () => Promise.all(this.#all().map((feed) => this.#reopen(feed))),
      changed: () => {
        if (this.link.status === "closed") for (const feed of this.#all()) feed.close();
        for (const wake of this.#waiting.splice(0)) wake();
        changed();
      },
    });
  }

  /**
   * @param {Request} request
   * @returns {Promise<any>} the answer
   */
  ask(request) {
    return this.link.ask(request, (answer) => answer);
  }

  /** Waits until the link is open, and throws if it closes instead. */
  async opened() {
    while (this.link.status !== "open") {
      if (this.link.error) throw this.link.error;
      await new Promise((wake) => this.#waiting.push(() => wake(undefined)));
    }
  }

  /** @param {string} match */
  feedsOf(match) {
    return [...(this.#feeds.get(match) ?? [])];
  }

  /**
   * @template {Feed} Kind
   * @param {Kind} feed
   */
  add(feed) {
    this.#feeds.set(feed.match, (this.#feeds.get(feed.match) ?? new Set()).add(feed));
    return feed;
  }

  /** @param {Feed} feed */
  remove(feed) {
    const feeds = this.#feeds.get(feed.match);
    feeds?.delete(feed);
    if (!feeds?.size) this.#feeds.delete(feed.match);
  }

  /**
   * Follow a match from its snapshot. The feed listens first, as events and a roster come ahead of the answer.
   * @template {Feed} Kind
   * @param {Kind} feed
   */
  async enter(feed) {
    await this.opened();
    try {
      await this.add(feed).catchUp(false);
    } catch (error) {
      feed.close();
      throw error;
    }
    return feed;
  }

  #all() {
    return [...this.#feeds.values()].flatMap((feeds) => [...feeds]);
  }

  /** @param {Feed} feed */
  async #reopen(feed) {
    try {
      await feed.catchUp(true);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === "internal") throw error;
      feed.close(error.code);
    }
  }

  /** @param {Reply} reply */
  #route(reply) {
    if (!("match" in reply) || !reply.match) return;
    if (reply.type === "result") this.seatedIn.delete(reply.match);
    const seat = "seat" in reply ? reply.seat : undefined;
    for (const feed of this.feedsOf(reply.match)) {
      if (feed.seat === seat || FOR_THE_WHOLE_MATCH.has(reply.type)) feed.receive(reply);
    }
  }
}
