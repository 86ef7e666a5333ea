/** @import { View } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */
/** @import { OrderEditor } from "./order-editor.js" */
import { causeOfLoss, plural } from "../ui/format.js";
import { applicable, describeOwnCommand } from "./advice.js";
import { ownAircraft } from "./bearings.js";

/**
 * Returns the notices to show over the plot: a pause, a missed turn, a stall, a blackout and the like.
 * @param {Seat} seat
 * @param {OrderEditor} editor
 * @param {View} view as the plot shows it, so that a notice never runs ahead of the playback
 */
export function notices({ roster, result, seat, awaited }, editor, view) {
  const me = ownAircraft(view);
  const mine = roster?.seats[seat];
  const missed = describeMissedTurns(mine?.first_missed_turn, editor.draft.view.turn - 1);
  if (result) return applicable([[missed, "caution", missed]]);
  const flying = !me.lost;
  const fall = plural(me.fall_turns ?? 0, "turn");
  const delay = plural(roster?.reveal_after_turns ?? 0, "turn");
  return applicable([
    [roster?.paused, "caution", "Paused. Orders are taken, but no turn is flown."],
    [mine?.taken_over && flying, "caution", "An AI pilot has your seat. Touch any control to take it back."],
    [missed && (flying || !editor.turnsWithoutOrder), "caution", missed],
    [
      editor.lostChange && flying,
      "caution",
      editor.lostChange === "unsent"
        ? "Your last change was not sent, so the order that you had committed was flown."
        : "Your last change was not confirmed in time, so your earlier order may have been flown.",
    ],
    // It stays for the next turn too, since its own may have been flown a moment after it came.
    [
      flying && me.command && me.command.turn >= view.turn - 1,
      "caution",
      `Radio, ${describeOwnCommand(view)}`,
    ],
    [mine?.faults, "danger", `${plural(mine?.faults ?? 0, "fault")} in this rated match. Three forfeit it.`],
    [
      me.lost && !editor.turnsWithoutOrder,
      "danger",
      `You are out of the fight (${causeOfLoss(me.lost ?? "")}). Stay to see how it ends.`,
    ],
    [
      flying && me.blacked_out,
      "danger",
      `Blacked out for ${plural(me.blackout_turns ?? 0, "turn")}, and sinking.`,
    ],
    [
      view.turn === editor.draft.view.turn && awaited && editor.turnsWithoutOrder,
      "caution",
      `Back in control after ${plural(editor.turnsWithoutOrder, "turn")}. The log says what happened.`,
    ],
    [flying && me.stalled, "danger", "Stalled and sinking. Your pilot tries to recover each turn."],
    [
      flying && me.engine_stalled,
      "danger",
      `Engine stalled, ${fall} to fall. Commit to try a restart, or bail out.`,
    ],
    [
      roster?.reveal_after_turns && editor.draft.view.turn === 1,
      "plain",
      `Watchers see everything, ${delay} late.`,
    ],
  ]);
}

/**
 * Says which turns were flown without the player, or nothing if none was.
 * @param {number | undefined} first
 * @param {number} last the latest turn that has been flown
 */
function describeMissedTurns(first, last) {
  if (!first || first > last) return "";
  return `Time ran out, so an AI pilot flew ${first === last ? `turn ${first} for you` : `for you from turn ${first} on`}.`;
}
