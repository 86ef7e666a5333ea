import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { connect } from "../../../clients/furball_clients/web/net/index.js";
import { connectClient, Network, Server, startedMatch, straightOn } from "./harness.js";

const BOT = fileURLToPath(new URL("../../../examples/bot.js", import.meta.url));
const nodes = {
  1: new Server("--seed", "1", "--ladder-wait-seconds", "0.1"),
  2: new Server("--node", "2", "--messages-per-second", "20"),
};
const dropOn = (network, type) => {
  network.dropOn = (message) => message.type === type;
};

before(() => Promise.all(Object.values(nodes).map((server) => server.start())));
after(() => Promise.all(Object.values(nodes).map((server) => server.remove())));

test("two example bots fight a duel to its end", async (t) => {
  const [client] = await connectClient(t, nodes);
  const { match } = await client.create({ scenario: "duel" });
  const builtIn = process.allowedNodeEnvironmentFlags.has("--experimental-websocket");
  const run = (flags) => promisify(execFile)(process.execPath, [...flags, BOT, nodes[1].address, match]);
  const bots = await Promise.all([run([]), run(builtIn ? ["--experimental-websocket"] : [])]);
  const watcher = await client.watch(match);
  const { winner, reason, turns } = await watcher.until(() => watcher.result);
  const reports = bots.map(({ stdout }) => JSON.parse(stdout)).sort((a, b) => a.seat.localeCompare(b.seat));
  assert.deepEqual(
    reports,
    ["blue-1", "red-1"].map((seat) => ({ match, seat, winner, reason, turns })),
  );
  assert.equal((await fetch(client.replayUrl(match))).status, 200);
});

test("a command reaches the team's views at once, and an obedient pilot orders again", async (t) => {
  const [client] = await connectClient(t, nodes, { plans: true });
  const created = await client.create({ scenario: "furball", turn_seconds: 0 });
  const leader = await client.join(created.match, { seat: "blue-1" });
  const wingman = await client.join(created.match, { seat: "blue-2" });
  await client.start(created);
  const pilot = (view) => ({ ...straightOn(view), defensive: "command" in view.aircraft[view.seat] });
  const flight = wingman.fly(pilot, { obeysCommands: true });
  await wingman.until(() => wingman.pending);
  await leader.until(() => leader.plans["blue-3"]);
  await assert.rejects(leader.command("cover", { to: "red-1" }), { code: "illegal-command" });
  await leader.command("break-off", { to: "blue-2" });
  assert.deepEqual(leader.view.aircraft["blue-2"].command, { kind: "break-off", leader: "blue-1", turn: 1 });
  await wingman.until(() => wingman.pending.defensive);
  await Promise.all([flight, leader.fly(straightOn)]);
  assert.deepEqual(leader.plans, {});
});

test("a command that was missed in a drop is emitted as radio", async (t) => {
  const [[client], [other, network]] = [await connectClient(t, nodes), await connectClient(t, nodes)];
  const created = await client.create({ scenario: "dogfight", turn_seconds: 0 });
  const leader = await client.join(created.match, { seat: "blue-1" });
  const wingman = await other.join(created.match, { seat: "blue-2" });
  await client.start(created);
  await wingman.until(() => wingman.view);
  const heard = [];
  wingman.on("radio", (view) => heard.push(view.aircraft["blue-2"].command.kind));
  dropOn(network, "radio");
  await leader.command("cover");
  await wingman.until(() => wingman.view.aircraft["blue-2"].command);
  assert.deepEqual(heard, ["cover"]);
});

test("each turn comes with its events and the view before, and patches add up to a snapshot", async (t) => {
  const [client] = await connectClient(t, nodes);
  const [seat] = await startedMatch(client, { scenario: "jets", fill: "tactician" });
  const turns = [{ view: seat.view }];
  seat.on("turn", (turn) => turns.push(turn));
  const result = await seat.fly(straightOn);
  assert.equal(turns.length, result.turns + 1);
  for (const [index, turn] of turns.slice(1).entries()) {
    assert.equal(turn.previous, turns[index].view);
    assert.ok(turn.events.length);
  }
  assert.deepEqual((await client.resume(seat.ticket)).view, seat.view);
});

test("a match is flown to its end through drops, a kill and a restart", async (t) => {
  const [client, network] = await connectClient(t, nodes);
  const statuses = [];
  client.on("status", (status) => statuses.push(status));
  const [seat] = await startedMatch(client);
  const restart = async (signal) => {
    await nodes[1].stop(signal);
    await nodes[1].start();
  };
  const failures = [() => dropOn(network, "accepted"), () => restart("SIGKILL"), () => restart("SIGTERM")];
  const flown = [];
  const result = await seat.fly(async (view) => {
    flown.push(view.turn);
    await failures.shift()?.();
    return straightOn(view);
  });
  assert.deepEqual(
    flown,
    flown.map((_, index) => index + 1),
  );
  assert.deepEqual(statuses, Array(3).fill(["reconnecting", "open"]).flat());
  assert.equal(result.turns, flown.length);
});

test("a request whose answer was lost takes effect once", async (t) => {
  const [client, network] = await connectClient(t, nodes);
  const { total } = await client.list();
  dropOn(network, "created");
  const created = await client.create();
  assert.equal((await client.list()).total, total + 1);
  dropOn(network, "seated");
  const seat = await client.join(created.match, { seat: "blue-1" });
  dropOn(network, "seated");
  await seat.move("red-2");
  dropOn(network, "said");
  await seat.say("once");
  await seat.say("cut short \ud83d");
  await seat.until(() => seat.chat.length >= 2);
  assert.deepEqual(
    seat.chat.map((line) => line.text),
    ["once", "cut short \ufffd"],
  );
  const held = Object.keys(seat.roster.seats).filter((id) => seat.roster.seats[id].name);
  assert.deepEqual([held, seat.seat, network.sockets.length], [["red-2"], "red-2", 5]);
});

test("a silent connection is replaced, and the pending order is still there", async (t) => {
  const [client, network] = await connectClient(t, nodes, { silenceMs: 1_000, ordered: true });
  const { match } = await client.create({ scenario: "duel" });
  const [blue, red] = [await client.join(match), await client.join(match)];
  const order = straightOn(await blue.until(() => blue.view));
  assert.equal(await blue.order(order), true);
  await red.until(() => red.roster.seats[blue.seat].ordered);
  network.fallSilent();
  await client.list();
  assert.deepEqual([blue.pending, red.pending], [order, undefined]);
  await red.order(straightOn(red.view));
  await blue.until(() => blue.view.turn === 2);
  assert.deepEqual([blue.pending, blue.roster.seats[blue.seat].ordered], [undefined, false]);
  assert.equal(await blue.order(order, 1), false);
});

test("a seat that its pilot took over comes back after a late order", async (t) => {
  const [client] = await connectClient(t, nodes);
  const [seat] = await startedMatch(client, { turn_seconds: 1 });
  const order = straightOn(seat.view);
  await seat.until(() => seat.view.turn > 1 && seat.roster.seats[seat.seat].taken_over);
  assert.equal(await seat.order(order, 1), false);
  assert.equal(seat.roster.seats[seat.seat].taken_over, undefined);
});

test("a match on another node is followed there, within that node's rate", async (t) => {
  const [there] = await connectClient(t, { ...nodes, 1: nodes[2] });
  const created = await there.create({ scenario: "duel" });
  const [client, network] = await connectClient(t, nodes);
  const seat = await client.join(created.match);
  await client.start(created);
  const order = straightOn(await seat.until(() => seat.view));
  await Promise.all(Array.from({ length: 125 }, () => seat.preview(order)));
  assert.ok(network.received.some((message) => message.code === "too-fast"));
  network.drop();
  assert.ok((await seat.fly(straightOn)).turns > 1);
  assert.deepEqual([client.welcome.node, network.sockets.length], ["1", 3]);
});

test("the creator pauses, fills and kicks, and a watcher who leaves keeps its seat", async (t) => {
  const [[host], [guest]] = [
    await connectClient(t, nodes),
    await connectClient(t, nodes, { name: "<b>Zoë" }),
  ];
  const created = await host.create({ turn_seconds: 100, bank_seconds: 7, password: "pw" });
  await assert.rejects(guest.join(created.match), { name: "Refusal", code: "wrong-password" });
  const seat = await guest.join(created.match, { password: "pw" });
  await (await guest.watch(created.match, { password: "pw" })).leave();
  await host.fill(created, "red-2", "random");
  await host.start(created);
  await seat.until(() => seat.timeLeftMs > 90_000 && seat.bankMs === 7_000);
  assert.deepEqual(
    [seat.roster.seats[seat.seat].name, seat.roster.seats["red-2"].pilot],
    ["<b>Zoë", "random"],
  );
  assert.equal((await host.peek(seat.ticket)).owing, true);
  await host.pause(created);
  await seat.until(() => seat.roster.paused && seat.timeLeftMs === undefined);
  await host.kick(created, seat.seat);
  await assert.rejects(seat.fly(straightOn), { name: "Gone", reason: "kicked" });
});

test("a quick match fills, and its rematch is offered", async (t) => {
  const [[one], [other]] = [await connectClient(t, nodes), await connectClient(t, nodes)];
  const first = await one.quick({ scenario: "duel" });
  await first.until(() => first.startsInMs > 0);
  const second = await other.quick({ scenario: "duel" });
  await Promise.all([first.fly(straightOn), second.fly(straightOn)]);
  const waiting = await other.resume(second.ticket);
  const rematch = await first.rematch();
  assert.equal((await waiting.until(() => waiting.offer)).sequel, rematch.match);
  await waiting.rematch();
  assert.equal((await rematch.until(() => rematch.view)).seat, first.seat);
  await rematch.leave();
  await assert.rejects(one.resume(rematch.ticket), { code: "wrong-token" });
});

test("a seat that moves to another device is gone from the first", async (t) => {
  const [[desktop], [phone]] = [await connectClient(t, nodes), await connectClient(t, nodes)];
  const [seat] = await startedMatch(desktop);
  assert.deepEqual((await phone.resume(seat.ticket)).view, seat.view);
  assert.equal(await seat.until(() => seat.gone), "replaced");
});

test("what cannot work fails at once, and names the cause", async (t) => {
  await assert.rejects(connectClient(t, nodes, { token: "no-such-token" }), { code: "wrong-token" });
  const [client] = await connectClient(t, nodes);
  await assert.rejects(client.watch("1-000000000000"), { code: "unknown-match" });
  await assert.rejects(client.create({ scenario_toml: "é".repeat(40_000) }), /61439 allowed/);
  const [seat] = await startedMatch(client);
  await assert.rejects(seat.order({ legs: [{ forward: 9_999 }] }), { code: "illegal-order", rule: /^\d/ });
  client.close();
  await assert.rejects(client.list(), { name: "ConnectionLost" });
  assert.equal(seat.gone, "closed");
});

test("tries at a server that stays away grow rarer, and end", async (t) => {
  const [client, network] = await connectClient(t, { ...nodes, 1: nodes[2] }, { giveUpMs: 1_000 });
  const closed = new Promise((resolve) => client.on("status", (status) => status === "closed" && resolve()));
  await nodes[2].stop("SIGKILL");
  t.after(() => nodes[2].start());
  await closed;
  assert.match(client.error.message, /cannot reach/);
  assert.ok(network.sockets.length <= 16, `${network.sockets.length} tries`);
});

test("the ladder is reached from another node, through a drop, and counts faults", async (t) => {
  const network = new Network(nodes);
  const options = { WebSocket: network.WebSocket, firstRetryMs: 10, token: nodes[1].addToken("ada") };
  const client = await connect(`${nodes[2].address}/ws?node=2`, options);
  t.after(() => client.close());
  dropOn(network, "seated");
  const seat = await client.queue();
  const result = await seat.fly(() => ({ legs: [{ forward: 9999 }] }));
  assert.deepEqual([client.welcome.node, seat.roster.rated, result.reason], ["2", true, "forfeit"]);
  let ladder;
  do ladder = await client.ladder();
  while (ladder.updating);
  const { games, losses, faults } = ladder.standings.find(({ name }) => name === "ada");
  assert.deepEqual([games, losses, faults], [1, 1, 3]);
});

test("a guest's key finds and resumes a private match, with the host's powers, across a drop", async (t) => {
  const [first] = await connectClient(t, nodes);
  const { match } = await first.create({ scenario: "duel", private: true });
  await (await first.join(match, { seat: "blue-1" })).move("red-1");
  first.close();
  const [again, network] = await connectClient(t, nodes, { key: first.key });
  const { matches } = await again.list({ mine: true });
  assert.deepEqual(
    matches.map((info) => [info.match, info.mine.seats]),
    [[match, ["red-1"]]],
  );
  const seat = await again.resume({ match });
  assert.deepEqual([seat.seat, seat.hosting], ["red-1", true]);
  network.drop();
  await again.start({ match });
  assert.equal((await seat.until(() => seat.view)).turn, 1);
});
