/** What stands between the player and ordinary flying. */
/** @import { Seat } from "../net/seat.js" */
/** @import { AircraftView } from "../net/protocol.js" */
/** @import { Orders } from "./orders.js" */
import { causeOfLoss, count } from "../panels/words.js";
import { applying } from "./advice.js";

/**
 * @param {Seat} seat
 * @param {Orders} orders
 * @param {AircraftView} me as the plot shows it, so that a notice never runs ahead of the playback
 */
export function notices({ roster, result, seat, awaited }, orders, me) {
  if (result) return [];
  const mine = roster?.seats[seat];
  const flying = !me.lost;
  const fall = count(me.fall_turns ?? 0, "turn");
  const delay = count(roster?.reveal_after_turns ?? 0, "turn");
  return applying([
    [roster?.paused, "caution", "Paused. Orders are taken, but no turn is flown."],
    [mine?.taken_over && flying, "caution", "An AI pilot has your seat. Touch any control to take it back."],
    [
      orders.missed && !mine?.taken_over && !roster?.rated,
      "caution",
      "Time ran out, so an AI pilot flew that turn.",
    ],
    [mine?.faults, "danger", `${count(mine?.faults ?? 0, "fault")} in this rated match. Three forfeit it.`],
    [
      me.lost && !orders.turnsOut,
      "danger",
      `You are out of the fight (${causeOfLoss(me.lost ?? "")}). Stay to see how it ends.`,
    ],
    [
      flying && me.blacked_out,
      "danger",
      `Blacked out for ${count(me.blackout_turns ?? 0, "turn")}, and sinking.`,
    ],
    [
      me === orders.draft.me && awaited && orders.turnsOut,
      "caution",
      `Back in control after ${count(orders.turnsOut, "turn")}. The log says what happened.`,
    ],
    [flying && me.stalled, "danger", "Stalled and sinking. Your pilot tries to recover each turn."],
    [
      flying && me.engine_stalled,
      "danger",
      `Engine stalled, ${fall} to fall. Commit to try a restart, or bail out.`,
    ],
    [
      roster?.reveal_after_turns && orders.draft.view.turn === 1,
      "plain",
      `Watchers see everything, ${delay} late.`,
    ],
  ]);
}
