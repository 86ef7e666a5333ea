// A Furball bot: it fights whoever comes near the zone, and otherwise holds it. Start at `decide`.
//
// It reads one JSON object a line and answers likewise. Print your own notes with console.error.

import { createInterface } from "node:readline";

const FACINGS = 12; // clockwise from north, which is +y
const HARDEST_TURN = 4;
const LEVELS_A_TURN = 3;
const BLACKOUT_RISK = 0.1;
const CHASE_RADIUS_M = 900; // an enemy farther than this from the zone's centre is not worth chasing
const OPEN_FIRE_M = 450;
const SIMULATE_EVERY_TURNS = 5;

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const pending = []; // messages that came while we waited for an answer
let features = []; // what this Furball offers; an older one has none

/** Turn as hard toward the goal as is safe. */
async function decide(view) {
  const me = view.aircraft[view.seat];
  const goal = chooseGoal(view, me);
  const wanted = stepsToward(me, goal);
  const climb = Math.max(-LEVELS_A_TURN, Math.min(LEVELS_A_TURN, goal.level - me.level));
  for (let steps = Math.min(Math.abs(wanted), HARDEST_TURN); steps >= 0; steps--) {
    const leg = { forward: me.min_speed, turn: steps * Math.sign(wanted), climb };
    const order = { legs: [leg], open_fire_m: OPEN_FIRE_M };
    if (isSafe((await ask({ type: "preview", turn: view.turn, order })).preview)) return order;
  }
  return { legs: [{ forward: Math.min(me.min_speed, me.points) }] }; // always legal
}

function chooseGoal(view, me) {
  const { x_m = 0, y_m = 0, floor = me.level, ceiling = me.level } = view.zone ?? {};
  const centre = { x_m, y_m };
  const near = Object.values(view.aircraft)
    .filter((one) => one.team !== me.team && !one.lost && distanceM(one, centre) < CHASE_RADIUS_M)
    .sort((a, b) => distanceM(a, me) - distanceM(b, me));
  return { ...(near[0] ?? centre), level: Math.floor((floor + ceiling) / 2) };
}

function distanceM(one, other) {
  return Math.hypot(one.x_m - other.x_m, one.y_m - other.y_m);
}

/** The facings to turn to face the goal, from -6 to 5; right is positive. */
function stepsToward(me, goal) {
  const bearing = (Math.atan2(goal.x_m - me.x_m, goal.y_m - me.y_m) / (2 * Math.PI)) * FACINGS;
  return ((Math.round(bearing) - me.facing + 2.5 * FACINGS) % FACINGS) - FACINGS / 2;
}

function isSafe(outcome) {
  return outcome && !outcome.stalls && !outcome.crashes && outcome.blackout_chance <= BLACKOUT_RISK;
}

/** Draw in the replay a line to the goal and, now and then in a chase, how the turn might end. */
async function sketch(view, order) {
  const { turn, seat } = view;
  const me = view.aircraft[seat];
  const goal = chooseGoal(view, me);
  const shapes = [{ type: "line", points: [me, goal].map(({ x_m, y_m }) => [x_m, y_m]) }];
  if (goal.team && turn % SIMULATE_EVERY_TURNS === 0) {
    // The others fly straight on, unless you suppose orders for them too.
    const answer = await ask({ type: "simulate", turn, orders: { [seat]: order }, seed: 1 });
    if (answer.view) {
      const { x_m, y_m, hp } = answer.view.aircraft[seat];
      shapes.push({ type: "circle", x_m, y_m, radius_m: 60, colour: "yellow" });
      shapes.push({ type: "text", x_m, y_m, text: `${hp} hp`, colour: "yellow" });
    }
  }
  send({ type: "sketch", turn, shapes });
}

/** Send a `preview` or a `simulate`, and wait for its answer, which may be an error. */
async function ask(question) {
  send({ ...question, id: "question" });
  for (;;) {
    const message = await receive();
    if (message.id === "question") return message;
    pending.push(message);
  }
}

function send(message) {
  console.log(JSON.stringify(message));
}

async function receive() {
  const { done, value } = await lines.next();
  return done ? process.exit() : JSON.parse(value);
}

for (;;) {
  const message = pending.shift() ?? (await receive());
  if (message.type === "start") {
    features = message.features ?? [];
    send({ type: "ready", protocol: 1 }); // a new game: forget the last one here
  } else if (message.type === "turn") {
    const order = await decide(message.view);
    if (features.includes("sketch") && features.includes("simulate")) await sketch(message.view, order);
    send({ type: "order", turn: message.turn, order });
  } else if (message.type === "error") {
    console.error(message.message);
  }
}
