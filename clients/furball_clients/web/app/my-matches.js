/** Asks the server for the player's matches. */
/** @import { StoredTicket } from "./storage.js" */
/** @import { Client } from "../net/index.js" */
/** @import { MatchInfo } from "../net/protocol.js" */
import { isRefusal } from "../net/errors.js";
import { forgetTicket, storedNodes, storedTickets, storeTicket } from "./storage.js";

/** @typedef {{info: MatchInfo, seats: string[], owing: boolean, reserved?: boolean, minutesLeft?: number}} MyMatch */

const MINUTE_MS = 60_000;

/**
 * Fetches the player's live matches and latest finished ones, and those of any stored tickets.
 * @param {Client} client
 * @returns {Promise<MyMatch[]>}
 */
export async function fetchMyMatches(client) {
  const home = client.welcome.node;
  const others = storedNodes().filter((node) => node !== home);
  const found = await Promise.all([
    ...storedTickets().map((ticket) => peekTicket(client, ticket)),
    listOnNode(client, home),
    ...others.map((node) => listOnNode(client, node).catch(() => [])), // it may be down, or gone for good
  ]);
  return [...new Map(found.flat().map((one) => [one.info.match, one])).values()];
}

/**
 * @param {Client} client
 * @param {string} node
 */
async function listOnNode(client, node) {
  /** @type {Map<string, MatchInfo>} */
  const live = new Map();
  for (let before; ; ) {
    const known = live.size;
    const { matches, total } = await client.list({ mine: true, before }, node);
    for (const info of matches) live.set(info.match, info);
    before = matches.at(-1)?.match;
    if (live.size >= total || live.size === known) break;
  }
  const finished = await client.list({ mine: true, finished: true }, node);
  return [...live.values(), ...finished.matches].map(({ mine, ...info }) => {
    const { seats = [], owing = [], reserved = [], deadline_ms } = mine ?? {};
    return myMatch(info, seats, { owing: owing.length > 0, deadline_ms, reserved: reserved.length > 0 });
  });
}

/**
 * Asks about a stored ticket's seat, and updates the storage if its match is over or gone.
 * @param {Client} client
 * @param {StoredTicket} ticket
 * @returns {Promise<MyMatch[]>} none if the seat has gone, or its node does not answer
 */
async function peekTicket(client, ticket) {
  if (ticket.ending) return [myMatch(ticket.ending, [ticket.seat], { owing: false })];
  try {
    const peeked = await client.peek({ match: ticket.match, token: ticket.token });
    if (peeked.info.state === "over") storeTicket({ ...ticket, seat: peeked.seat, ending: peeked.info });
    return [myMatch(peeked.info, [peeked.seat], peeked)];
  } catch (error) {
    if (isRefusal(error, "wrong-token", "unknown-match")) forgetTicket(ticket.match);
    return [];
  }
}

/**
 * Rounds the time left to minutes, so that the list is not redrawn at every poll.
 * @param {MatchInfo} info
 * @param {string[]} seats
 * @param {{owing: boolean, deadline_ms?: number, reserved?: boolean}} status
 * @returns {MyMatch}
 */
function myMatch(info, seats, { owing, deadline_ms, reserved }) {
  const minutesLeft = owing && deadline_ms !== undefined ? Math.floor(deadline_ms / MINUTE_MS) : undefined;
  return { info, seats, owing: owing && !info.paused, reserved, minutesLeft };
}
