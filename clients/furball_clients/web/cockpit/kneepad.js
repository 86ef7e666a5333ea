/** The order being plotted, kept for as long as the tab is open, so that a reload loses no edit. */
/** @import { Order } from "../net/protocol.js" */
/** @import { Seat } from "../net/seat.js" */

/** @typedef {{turn: number, order: Order, edited: boolean}} Jotting */

/** @param {Seat} seat */
const keyOf = ({ match, seat }) => `furball.1.draft.${match}.${seat}`;

/**
 * @param {Seat} seat
 * @param {Jotting} jotting
 */
export function jot(seat, jotting) {
  try {
    sessionStorage.setItem(keyOf(seat), JSON.stringify(jotting));
  } catch {} // site data is blocked
}

/**
 * @param {Seat} seat
 * @returns {Jotting | undefined}
 */
export function jotted(seat) {
  try {
    return JSON.parse(sessionStorage[keyOf(seat)]);
  } catch {
    return undefined;
  }
}
