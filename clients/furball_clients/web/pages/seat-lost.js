/** The screens for a seat that this tab no longer flies. */
/** @import { RouteLifetime } from "../app/route-lifetime.js" */
/** @import { Seat } from "../net/index.js" */
import { actionRow, messageScreen } from "../app/message-screens.js";
import { goToLobby, reloadRoute } from "../app/routes.js";
import { forgetTicket } from "../app/storage.js";
import { poll } from "../lobby/list-helpers.js";
import { isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";

/** @type {Record<string, string>} by `Seat.gone`, for the reasons that lose a seat for good */
export const SEAT_LOST_MESSAGES = {
  kicked: "The host has removed you, so you cannot join or watch this match again.",
  revoked: "Whoever runs this server has revoked the access token that this seat or match depended on.",
  expired: "Nobody came to this match for too long, so the server closed it.",
  failed: "The server could not go on with this match.",
  "wrong-token": "The seat was given up while you were away.",
  "given-up": "The seat was given up, or lost, in another tab or device.",
  "unknown-match": "The server no longer has this match.",
};

/**
 * Explains why the seat is no longer followed.
 * @param {RouteLifetime} visit
 * @param {Seat} seat
 * @param {string} gone
 */
export function showSeatLost(visit, seat, gone) {
  if (gone === "closed") return;
  if (gone === "left") return goToLobby();
  const show = (/** @type {string} */ reason) => {
    if (reason in SEAT_LOST_MESSAGES) forgetTicket(seat.match);
    visit.show(seatLostScreen(reason));
  };
  if (gone !== "replaced" && gone !== "wrong-token") return show(gone);
  // Another device may have changed seats or left, and may yet do so.
  const ask = async () => {
    if (await isStillHeld(visit, seat)) return "replaced";
    return gone === "replaced" ? "given-up" : gone;
  };
  visit.defer(poll(ask, show, () => show(gone)));
}

/**
 * Asks whether the player, or the seat's token, still has a seat in the match.
 * @param {RouteLifetime} visit
 * @param {Seat} seat
 */
async function isStillHeld(visit, { ticket: { match, token } }) {
  try {
    await visit.client.peek({ match, token });
    return true;
  } catch (error) {
    if (!isRefusal(error, "wrong-token", "unknown-match")) throw error;
    return false;
  }
}

/** @param {string} reason */
function seatLostScreen(reason) {
  if (reason === "replaced") {
    const takeBack = h("button", { class: "primary", onclick: reloadRoute }, "Fly here instead");
    const elsewhere = h("p", "Another tab or device has taken it over, with any order that you had sent.");
    return messageScreen("Your seat is open somewhere else", elsewhere, actionRow(takeBack));
  }
  const why = h("p", SEAT_LOST_MESSAGES[reason] ?? "The server would not give the seat back.");
  return messageScreen("You are out of this match", why, actionRow());
}
