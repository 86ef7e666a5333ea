/** A match's address: an invitation, or this browser's seat from the waiting room to the result. */
/** @import { Seat } from "../net/index.js" */
/** @import { Berth } from "./keeping.js" */
/** @import { Route } from "./routes.js" */
/** @import { Visit } from "./visit.js" */
import { showInvitation } from "../lobby/invitation.js";
import { mountRoom } from "../lobby/room.js";
import { isRefusal } from "../net/errors.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/feedback.js";
import { paintTeams, teamNames } from "../ui/teams.js";
import { board } from "./boarding.js";
import { berthIn, forgetBerth, keepBerth } from "./keeping.js";
import { failureNotice, notice, waysOn } from "./notices.js";
import { again, go, relabel, toLobby } from "./routes.js";
import { loadCockpit } from "./screens.js";

/** @type {Record<string, string>} by the reason that a seat has gone for good */
const LOSSES = {
  kicked: "The match's host gave your seat up.",
  expired: "Nobody came to this match for too long, so the server closed it.",
  failed: "The server could not go on with this match.",
  "wrong-token": "The seat was given up while you were away.",
  "unknown-match": "The server no longer has this match.",
};

/**
 * @param {Visit} visit
 * @param {string} match
 * @param {Route} route
 */
export async function showMatch(visit, match, { seat: id, key, creator }) {
  relabel({ match }); // a private link's tokens must not stay where an invite link is copied from
  const linked = id && key ? { match, seat: id, token: key, ...(creator && { creator }) } : undefined;
  const berth = linked ?? berthIn(match);
  const seat = berth && (await resume(visit, berth));
  if (seat) return attend(visit, seat);
  if (berth) toast(linked ? "That private link no longer holds a seat." : LOSSES["wrong-token"]);
  return linked ? again() : showInvitation(visit, match);
}

/**
 * @param {Visit} visit
 * @param {Berth} berth
 */
async function resume(visit, berth) {
  try {
    const seat = await visit.client.resume(berth);
    keepBerth(berth);
    return seat;
  } catch (error) {
    if (isRefusal(error, "needs-token")) keepBerth(berth); // a rated seat, which waits for its access token
    if (!isRefusal(error, "wrong-token", "unknown-seat")) throw error;
    if (berthIn(berth.match)?.token === berth.token) forgetBerth(berth.match);
    return undefined;
  }
}

/**
 * @param {Visit} visit
 * @param {Seat} seat
 */
function attend(visit, seat) {
  visit.defer(() => stepOut(seat));
  visit.defer(seat.on("gone", (reason) => lose(visit, seat, reason)));
  visit.defer(seat.on("change", () => entitle(seat)));
  if (visit.over) return;
  entitle(seat);
  if (seat.view) return fly(visit, seat);
  visit.show((root) => mountRoom(root, visit.client, seat));
  const stop = seat.on("turn", () => {
    stop();
    fly(visit, seat).catch((error) => visit.show(failureNotice(error)));
  });
}

/**
 * @param {Visit} visit
 * @param {Seat} seat
 */
async function fly(visit, seat) {
  const { mountCockpit } = await loadCockpit();
  if (seat.gone || visit.over) return;
  if (seat.view) paintTeams(teamNames(seat.view));
  const { password, creator } = berthIn(seat.match) ?? {};
  visit.show((root) =>
    mountCockpit(root, {
      client: visit.client,
      seat,
      created: creator ? { match: seat.match, token: creator } : undefined,
      onLobby: toLobby,
      onSeat: (/** @type {Seat} */ sequel) => board(visit, sequel, { password }),
      onReplay: () => go({ replay: seat.match }),
    }),
  );
}

/**
 * The seat is kept, unless it is in a queue: that match would start with nobody looking.
 * @param {Seat} seat
 */
function stepOut(seat) {
  if (!seat.gone && !seat.view && seat.roster?.rated) {
    forgetBerth(seat.match);
    seat.leave().catch(toast);
  }
  seat.close();
}

/** @param {Seat} seat */
function entitle(seat) {
  document.title = seat.awaited && !seat.pending ? "Your turn · Furball" : "Furball";
}

/**
 * @param {Visit} visit
 * @param {Seat} seat
 * @param {string} reason
 */
function lose(visit, seat, reason) {
  if (reason === "closed") return;
  if (reason === "left" || reason in LOSSES) forgetBerth(seat.match);
  if (reason === "left") return toLobby();
  const takeBack = h("button", { class: "primary", onclick: again }, "Fly here instead");
  const why = h("p", LOSSES[reason] ?? `The server would not give the seat back: ${reason}.`);
  const elsewhere = h("p", "Another tab or device has taken it over, with any order that you had sent.");
  visit.show(
    reason === "replaced"
      ? notice("Your seat is open somewhere else", elsewhere, waysOn(takeBack))
      : notice("You are out of this match", why, waysOn()),
  );
}
