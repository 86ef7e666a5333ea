/** Taking a seat. Every way ends at the match's address, which a reload comes back to. */
/** @import { Fields } from "../net/client.js" */
/** @import { Seat } from "../net/index.js" */
/** @import { Create } from "../net/protocol.js" */
/** @import { Visit } from "./visit.js" */
import { toast } from "../ui/feedback.js";
import { isStored, keepBerth } from "./keeping.js";
import { go } from "./routes.js";

const UNSTORED =
  "This browser stores nothing, so a reload loses your seat. To keep it, copy the link under “Other device” in the lobby.";

/** @typedef {{replace?: boolean}} Options as `go` takes */

/**
 * @param {Visit} visit
 * @param {Seat} seat
 * @param {Options & {creator?: string, password?: string}} options
 */
export function board(visit, seat, { replace, ...secrets } = {}) {
  keepBerth({ ...seat.ticket, ...secrets });
  if (!isStored(seat.match)) toast(UNSTORED);
  seat.close();
  if (!visit.over) go({ match: seat.match }, { replace });
}

/**
 * Create a match, and sit in it.
 * @param {Visit} visit
 * @param {Fields<Create>} terms
 * @param {Options & {seat?: string, start?: boolean}} options
 */
export async function host(visit, terms, { seat: wanted, start, replace } = {}) {
  const password = terms.password ?? undefined;
  const created = await visit.client.create(terms);
  const seat = await visit.client.join(created.match, { seat: wanted, password });
  if (start) await visit.client.start(created);
  board(visit, seat, { creator: created.token, password, replace });
}

/**
 * Start at once against AI pilots, unlisted and with no clock.
 * @param {Visit} visit
 * @param {{scenario: string, seat?: string, fill?: string}} wishes
 * @param {Options} options
 */
export function flyAlone(visit, { scenario, seat, fill }, options = {}) {
  return host(visit, { scenario, fill, turn_seconds: 0, private: true }, { ...options, seat, start: true });
}
