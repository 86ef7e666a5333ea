/** The `#match=` route: an invitation, or this browser's seat from the waiting room to the result. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { Route } from "../app/routes.js" */
/** @import { StoredSeat } from "../app/storage.js" */
/** @import { Seat } from "../net/index.js" */
import { enterMatch } from "../app/join.js";
import { loadCockpit } from "../app/lazy-screens.js";
import { actionRow, errorScreen, messageScreen } from "../app/message-screens.js";
import { goToLobby, navigate, reloadRoute, replaceAddress } from "../app/routes.js";
import { forgetSeat, storedSeat, storeSeat } from "../app/storage.js";
import { showInvitation } from "../lobby/invitation.js";
import { mountWaitingRoom } from "../lobby/waiting-room.js";
import { isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { assignTeamColours, teamNames } from "../ui/teams.js";
import { toast } from "../ui/toast.js";

/** @type {Record<string, string>} by `Seat.gone`, for the reasons that lose a seat for good */
const SEAT_LOST_MESSAGES = {
  kicked: "The match's host gave your seat up.",
  expired: "Nobody came to this match for too long, so the server closed it.",
  failed: "The server could not go on with this match.",
  "wrong-token": "The seat was given up while you were away.",
  "unknown-match": "The server no longer has this match.",
};

/**
 * Resumes the seat from a private link or from storage. Without one, shows the invitation.
 * @param {RouteLifetime} visit
 * @param {string} match
 * @param {Route} route
 */
export async function showMatch(visit, match, { seat: id, key, creator }) {
  replaceAddress({ match }); // a private link's tokens must not stay where an invite link is copied from
  const linked = id && key ? { match, seat: id, token: key, ...(creator && { creator }) } : undefined;
  const stored = linked ?? storedSeat(match);
  const seat = stored && (await resume(visit, stored));
  if (seat) return showSeat(visit, seat);
  if (stored) toast(linked ? "That private link no longer holds a seat." : SEAT_LOST_MESSAGES["wrong-token"]);
  return linked ? reloadRoute() : showInvitation(visit, match);
}

/**
 * Resumes a stored seat. If the seat is no longer ours, forgets it and returns nothing.
 * @param {RouteLifetime} visit
 * @param {StoredSeat} stored
 */
async function resume(visit, stored) {
  try {
    const seat = await visit.client.resume(stored);
    storeSeat(stored);
    return seat;
  } catch (error) {
    if (isRefusal(error, "needs-token")) storeSeat(stored); // a rated seat, which waits for its access token
    if (!isRefusal(error, "wrong-token", "unknown-seat")) throw error;
    if (storedSeat(stored.match)?.token === stored.token) forgetSeat(stored.match);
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
  if (visit.ended) return;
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
  const { password, creator } = storedSeat(seat.match) ?? {};
  visit.show((root) =>
    mountCockpit(root, {
      client: visit.client,
      seat,
      created: creator ? { match: seat.match, token: creator } : undefined,
      onLobby: goToLobby,
      onSeat: (/** @type {Seat} */ rematchSeat) => enterMatch(visit, rematchSeat, { password }),
      onReplay: () => navigate({ replay: seat.match }),
    }),
  );
}

/**
 * Stops following a seat, which stays ours. A seat in the ladder's queue is given up instead, since its match
 * would start with nobody looking.
 * @param {Seat} seat
 */
function releaseSeat(seat) {
  if (!seat.gone && !seat.view && seat.roster?.rated) {
    forgetSeat(seat.match);
    seat.leave().catch(toast);
  }
  seat.close();
}

/** @param {Seat} seat */
function updateTitle(seat) {
  document.title = seat.awaited && !seat.pending ? "Your turn · Furball" : "Furball";
}

/**
 * Explains why the seat is no longer followed, and forgets it if it is gone for good.
 * @param {RouteLifetime} visit
 * @param {Seat} seat
 * @param {string} reason
 */
function showSeatLost(visit, seat, reason) {
  if (reason === "closed") return;
  if (reason === "left" || reason in SEAT_LOST_MESSAGES) forgetSeat(seat.match);
  if (reason === "left") return goToLobby();
  const takeBack = h("button", { class: "primary", onclick: reloadRoute }, "Fly here instead");
  const why = h("p", SEAT_LOST_MESSAGES[reason] ?? `The server would not give the seat back: ${reason}.`);
  const elsewhere = h("p", "Another tab or device has taken it over, with any order that you had sent.");
  visit.show(
    reason === "replaced"
      ? messageScreen("Your seat is open somewhere else", elsewhere, actionRow(takeBack))
      : messageScreen("You are out of this match", why, actionRow()),
  );
}
