/**
 * Taking a seat or watching a match. Taking a seat always ends at the match's URL, so a reload returns to it.
 */
/** @import { Fields } from "../net/client.js" */
/** @import { Seat } from "../net/index.js" */
/** @import { Create } from "../net/protocol.js" */
/** @import { RouteLifetime } from "./route-lifetime.js" */
import { fill } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { withPassword } from "./message-screens.js";
import { navigate } from "./routes.js";
import { isStored, storeSeat } from "./storage.js";

const NO_STORAGE_WARNING =
  "This browser stores nothing, so a reload loses your seat. To keep it, copy the link under “Other device” in the lobby.";

/** @typedef {{replace?: boolean}} NavigateOptions passed on to `navigate` */

/**
 * Stores a seat that was just taken and goes to its match's URL, where the seat is resumed.
 * @param {RouteLifetime} visit
 * @param {Seat} seat
 * @param {NavigateOptions & {creator?: string, password?: string}} options
 */
export function enterMatch(visit, seat, { replace, ...secrets } = {}) {
  storeSeat({ ...seat.ticket, ...secrets });
  if (!isStored(seat.match)) toast(NO_STORAGE_WARNING);
  seat.close();
  if (!visit.ended) navigate({ match: seat.match }, { replace });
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
  enterMatch(visit, seat, { creator: created.token, password, replace });
}

/**
 * Starts a private match against AI pilots at once, with no clock.
 * @param {RouteLifetime} visit
 * @param {{scenario: string, seat?: string, fill?: string}} choices
 * @param {NavigateOptions} options
 */
export function startSoloMatch(visit, { scenario, seat, fill }, options = {}) {
  return hostMatch(
    visit,
    { scenario, fill, turn_seconds: 0, private: true },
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
