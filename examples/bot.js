// A bot that chases the nearest enemy. It joins MATCH, or else makes a duel against the server's own pilot:
//
//     node examples/bot.js localhost:8765 [MATCH]
//
// Node before 22 has no WebSocket of its own, so run `npm ci` first. FURBALL_TOKEN is an access token.

/** @import { AircraftView, Order, View } from "../clients/furball_clients/web/net/protocol.js" */
/** @import { Client, Seat } from "../clients/furball_clients/web/net/index.js" */
import { connect, Refusal } from "../clients/furball_clients/web/net/index.js";

const FACINGS = 12; // clockwise from north
const HARDEST_TURN = 3;
const BLACKOUT_RISK = 0.1;
const GIVE_UP_MS = 5 * 60_000;

/**
 * Returns the 30° steps from an aircraft's nose to a place. Right is positive.
 * @param {AircraftView} me
 * @param {{x_m?: number, y_m?: number}} place
 */
function stepsToward(me, { x_m = 0, y_m = 0 }) {
  const bearing = (Math.atan2(x_m - me.x_m, y_m - me.y_m) / (2 * Math.PI)) * FACINGS;
  return ((Math.round(bearing) - me.facing + 2.5 * FACINGS) % FACINGS) - FACINGS / 2;
}

/**
 * Turns toward the nearest enemy as hard as the server's preview says is safe, so the bot needs no rules.
 * @param {Seat} seat
 * @param {View} view
 * @returns {Promise<Order>}
 */
async function chase(seat, view) {
  const me = view.aircraft[seat.seat];
  const range = (/** @type {AircraftView} */ other) => Math.hypot(other.x_m - me.x_m, other.y_m - me.y_m);
  const enemies = Object.values(view.aircraft).filter((other) => other.team !== me.team && !other.lost);
  const wanted = stepsToward(me, enemies.sort((a, b) => range(a) - range(b))[0] ?? view.zone ?? {});
  for (let steps = Math.min(Math.abs(wanted), HARDEST_TURN); steps > 0; steps--) {
    const forward = Math.min(me.min_speed + steps, me.points - steps);
    const order = { legs: [{ forward, turn: steps * Math.sign(wanted) }] };
    if (await isSafe(seat, order)) return order;
  }
  return { legs: [{ forward: me.points }] };
}

/**
 * @param {Seat} seat
 * @param {Order} order
 */
async function isSafe(seat, order) {
  try {
    const preview = await seat.preview(order);
    return !preview.stalls && preview.blackout_chance <= BLACKOUT_RISK;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/** @param {Client} client */
async function newDuel(client) {
  const created = await client.create({ scenario: "duel" });
  const seat = await client.join(created.match);
  await client.start(created);
  return seat;
}

const [address = "localhost", match] = process.argv.slice(2);
let client;
try {
  client = await connect(address, {
    name: "chaser",
    token: process.env.FURBALL_TOKEN,
    giveUpMs: GIVE_UP_MS,
    WebSocket: globalThis.WebSocket ?? (await import("ws")).WebSocket,
  });
  const seat = await (match ? client.join(match) : newDuel(client));
  const { winner, reason, turns } = await seat.fly((view) => chase(seat, view));
  console.log(JSON.stringify({ match: seat.match, seat: seat.seat, winner, reason, turns }));
} catch (error) {
  console.error(`bot: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
} finally {
  client?.close();
}
