/** The `#match=` route: an invitation, or this browser's seat from the waiting room to the result. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { Route } from "../app/routes.js" */
/** @import { StoredTicket } from "../app/storage.js" */
/** @import { Seat } from "../net/index.js" */
/** @import { Ticket } from "../net/seat.js" */
import { enterMatch, hostPowers, releaseLateSeat, releaseSeat } from "../app/join.js";
import { loadCockpit } from "../app/lazy-screens.js";
import { errorScreen } from "../app/message-screens.js";
import { goToLobby, navigate, reloadRoute, replaceAddress } from "../app/routes.js";
import { forgetTicket, storedPassword, storedTicket, storeTicket } from "../app/storage.js";
import { showInvitation } from "../lobby/invitation.js";
import { mountWaitingRoom } from "../lobby/waiting-room.js";
import { isRefusal } from "../net/errors.js";
import { assignTeamColours, teamNames } from "../ui/teams.js";
import { toast } from "../ui/toast.js";
import { SEAT_LOST_MESSAGES, showSeatLost } from "./seat-lost.js";

/**
 * Resumes the seat of a ticket, in the link or in storage, or else the player's own. Without one, shows the
 * invitation.
 * @param {RouteLifetime} visit
 * @param {string} match
 * @param {Route} route
 */
export async function showMatch(visit, match, { seat: id, key, creator }) {
  replaceAddress({ match }); // a ticket's tokens must not stay where an invite link is copied from
  const linked = id && key ? { match, seat: id, token: key, ...(creator && { creator }) } : undefined;
  const ticket = linked ?? storedTicket(match);
  const seat = await (ticket ? resumeTicket(visit, ticket) : resumeIfHeld(visit, { match }));
  if (visit.ended) return seat && releaseLateSeat(seat);
  if (seat) return showSeat(visit, seat);
  if (!ticket) return showInvitation(visit, match);
  toast(linked ? "That private link no longer holds a seat." : SEAT_LOST_MESSAGES["wrong-token"]);
  reloadRoute();
}

/**
 * Resumes a ticket's seat and stores the ticket. If it holds no seat, forgets it and returns nothing.
 * @param {RouteLifetime} visit
 * @param {StoredTicket} ticket
 */
async function resumeTicket(visit, ticket) {
  const { match, token } = ticket;
  const seat = await resumeIfHeld(visit, { match, token }).catch((error) => {
    if (isRefusal(error, "needs-token")) storeTicket(ticket); // a rated seat, which waits for its access token
    throw error;
  });
  if (seat) storeTicket(ticket);
  else if (storedTicket(match)?.token === token) forgetTicket(match);
  return seat;
}

/**
 * @param {RouteLifetime} visit
 * @param {Ticket} ticket
 */
async function resumeIfHeld(visit, ticket) {
  try {
    return await visit.client.resume(ticket);
  } catch (error) {
    if (!isRefusal(error, "wrong-token", "unknown-seat")) throw error;
    return undefined;
  }
}

/**
 * Shows the waiting room until the match starts, and then the cockpit.
 * @param {RouteLifetime} visit
 * @param {Seat} seat
 */
function showSeat(visit, seat) {
  visit.defer(() => releaseSeat(seat));
  visit.defer(seat.on("gone", (reason) => showSeatLost(visit, seat, reason)));
  visit.defer(seat.on("change", () => updateTitle(seat)));
  visit.defer(announceNewHost(seat));
  updateTitle(seat);
  if (seat.view) return showCockpit(visit, seat);
  visit.show((root) => mountWaitingRoom(root, visit.client, seat));
  const stop = seat.on("turn", () => {
    stop();
    showCockpit(visit, seat).catch((error) => visit.show(errorScreen(error)));
  });
}

/**
 * @param {RouteLifetime} visit
 * @param {Seat} seat
 */
async function showCockpit(visit, seat) {
  const { mountCockpit } = await loadCockpit();
  if (seat.gone || visit.ended) return;
  if (seat.view) assignTeamColours(teamNames(seat.view));
  const password = storedPassword(seat.match);
  visit.show((root) =>
    mountCockpit(root, {
      client: visit.client,
      seat,
      host: () => hostPowers(seat),
      onLobby: goToLobby,
      onSeat: (/** @type {Seat} */ rematchSeat) => enterMatch(visit, rematchSeat, { password }),
      onReplay: () => navigate({ replay: seat.match }),
      onDebrief: () => navigate({ debrief: seat.match, seat: seat.seat }),
    }),
  );
}

/**
 * Tells the player when the host's powers pass to them. Returns a function that stops listening.
 * @param {Seat} seat
 */
function announceNewHost(seat) {
  let hosted = seat.hosting;
  return seat.on("roster", () => {
    if (seat.hosting && !hosted && !seat.result) toast("You are the host now.");
    hosted = seat.hosting;
  });
}

/** @param {Seat} seat */
function updateTitle(seat) {
  document.title = seat.awaited && !seat.pending && !seat.roster?.paused ? "Your turn · Furball" : "Furball";
}
