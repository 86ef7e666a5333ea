/**
 * Taking a seat or watching a match. Taking a seat always ends at the match's URL, so a reload returns to it.
 */
/** @import { Creator, Fields } from "../net/client.js" */
/** @import { Client, Seat } from "../net/index.js" */
/** @import { Create } from "../net/protocol.js" */
/** @import { RouteLifetime } from "./route-lifetime.js" */
import { nodeOf } from "../net/address.js";
import { toast } from "../ui/toast.js";
import { withPassword } from "./message-screens.js";
import { currentRoute, navigate } from "./routes.js";
import { forgetTicket, isPlayerStored, storedTicket, storeNode, storePassword } from "./storage.js";

const NO_STORAGE_WARNING =
  "This browser stores nothing, so a reload loses your seat. To keep it, copy the link under “Other device” in the lobby.";

/** @typedef {{replace?: boolean}} NavigateOptions passed on to `navigate` */

/** Settles once the latest request to play against strangers is answered, and its seat is entered. */
let queueing = Promise.resolve();

/**
 * Goes to the URL of the match in which a seat was just taken, where the seat is resumed.
 * @param {RouteLifetime} visit
 * @param {Seat} seat
 * @param {NavigateOptions & {password?: string}} options
 */
export function enterMatch(visit, seat, { replace, password } = {}) {
  storeNode(nodeOf(seat.match) ?? visit.client.welcome.node);
  if (password) storePassword(seat.match, password);
  if (!isPlayerStored()) toast(NO_STORAGE_WARNING);
  if (visit.ended) return releaseLateSeat(seat);
  seat.close();
  navigate({ match: seat.match }, { replace });
}

/**
 * Enters the match of a seat in the ladder's queue or a quick match, once the server has given it.
 * @param {RouteLifetime} visit
 * @param {Promise<Seat>} asked
 */
export function enterQueue(visit, asked) {
  const entering = asked.then((seat) => enterMatch(visit, seat));
  queueing = entering.catch(() => {});
  return entering;
}

/**
 * Stops following a seat, which stays ours. One that waits for strangers, in the ladder's queue or a quick
 * match, is given up instead, since its match would start with nobody looking.
 * @param {Seat} seat
 */
export function releaseSeat(seat) {
  const { gone, view, roster } = seat;
  const waits = !gone && !view && roster?.state === "waiting";
  if (waits && (roster.rated || roster.quick)) seat.leave().catch(toast);
  seat.close();
}

/**
 * Releases a seat that came after the player had moved on, unless they have come back for it. Asking again
 * gives the same seat, so it first waits for that answer.
 * @param {Seat} seat
 */
export function releaseLateSeat(seat) {
  seat
    .until(() => seat.roster || seat.gone)
    .then(() => queueing)
    .then(() => (currentRoute().match === seat.match ? seat.close() : releaseSeat(seat)));
}

/**
 * Gives up the player's seats in a match, and the host's powers.
 * @param {Client} client
 * @param {string} match
 * @param {string[]} seats
 */
export async function giveUp(client, match, seats) {
  const token = storedTicket(match)?.token;
  if (token) (await client.resume({ match, token })).close(); // so that this connection may leave it
  await Promise.all(seats.length ? seats.map((seat) => client.leave(match, seat)) : [client.leave(match)]);
  forgetTicket(match);
}

/**
 * Returns what `start`, `kick` and the like take, if this browser has the host's powers just now.
 * @param {Seat} seat
 * @returns {Creator | undefined}
 */
export function hostPowers({ match, hosting }) {
  const token = storedTicket(match)?.creator;
  return hosting || token ? { match, token: hosting ? undefined : token } : undefined;
}

/**
 * Creates a match and takes a seat in it.
 * @param {RouteLifetime} visit
 * @param {Fields<Create>} fields
 * @param {NavigateOptions & {seat?: string, start?: boolean}} options
 */
export async function hostMatch(visit, fields, { seat: wanted, start, replace } = {}) {
  const password = fields.password ?? undefined;
  const created = await visit.client.create(fields);
  const seat = await visit.client.join(created.match, { seat: wanted, password });
  if (start) await visit.client.start(created);
  enterMatch(visit, seat, { password, replace });
}

/**
 * Starts a private match against AI pilots at once, with no clock.
 * @param {RouteLifetime} visit
 * @param {{scenario: string, seat?: string, fill?: string, wingman?: string}} choices
 * @param {NavigateOptions} options
 */
export function startSoloMatch(visit, { scenario, seat, fill, wingman }, options = {}) {
  return hostMatch(
    visit,
    { scenario, fill, wingman, turn_seconds: 0, private: true },
    { ...options, seat, start: true },
  );
}

/**
 * Watches a match until the visit ends, asking for its password if it has one.
 * @param {RouteLifetime} visit
 * @param {string} match
 */
export function watchMatch(visit, match) {
  return withPassword(visit, match, async (password) => {
    const watcher = await visit.client.watch(match, { password });
    visit.defer(() => void (watcher.gone || watcher.leave().catch(() => {})));
    return { watcher, password };
  });
}
