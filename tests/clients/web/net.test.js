import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { replayUrl, socketUrl } from "../../../clients/furball_clients/web/net/address.js";
import { applyPatch } from "../../../clients/furball_clients/web/net/index.js";
import { MatchTracker } from "../../../clients/furball_clients/web/net/match-tracker.js";

const golden = JSON.parse(readFileSync(new URL("../../core/golden/frames-1.json", import.meta.url)));
const first = (type) => golden.find((message) => message.type === type);

test("addresses are taken as people type them", () => {
  for (const [typed, url] of [
    ["localhost", "ws://localhost:8765/ws"],
    [" localhost:80/ ", "ws://localhost/ws"],
    ["[::1]", "ws://[::1]:8765/ws"],
    ["https://example.org/#match=1-a", "wss://example.org/ws"],
    ["wss://example.org/air/ws?node=2", "wss://example.org/air/ws?node=2"],
  ]) {
    assert.equal(socketUrl(typed).href, url);
  }
  for (const typed of ["", "ftp://example.org", "host:port"]) {
    assert.throws(() => socketUrl(typed), /not a server's address/);
  }
  const replay = replayUrl(socketUrl("https://example.org/air"), "2-ab");
  assert.equal(replay.href, "https://example.org/air/replays/2-ab?node=2");
});

test("a patch merges maps, replaces lists, removes nulls and leaves the old view alone", () => {
  const old = { a: { b: 1, c: 2 }, list: [1, 2], same: {} };
  const patched = applyPatch(old, { a: { b: null, d: { e: 3, f: null } }, list: [3] });
  assert.deepEqual(patched, { a: { c: 2, d: { e: 3 } }, list: [3], same: {} });
  assert.deepEqual(old, { a: { b: 1, c: 2 }, list: [1, 2], same: {} });
  assert.equal(patched.same, old.same);
});

test("a team named __proto__ is a team like any other", () => {
  const patch = '{"__proto__":{"out":true}}';
  assert.equal(JSON.stringify(applyPatch({}, JSON.parse(patch))), patch);
  assert.equal({}.out, undefined);
});

test("events that were sent ahead go in front of the next delta's, once", () => {
  const tracker = new MatchTracker(undefined, first("snapshot").match);
  for (const type of ["snapshot", "events", "events", "delta"]) tracker.receive(first(type));
  const ahead = first("events").events;
  assert.deepEqual(tracker.events, [...ahead, ...ahead, ...first("delta").events]);
  assert.equal(tracker.previous, first("snapshot").view);
  tracker.receive(first("delta"));
  assert.deepEqual(tracker.events, first("delta").events);
});

test("the clock runs down, and then the bank", (t) => {
  let now = 0;
  t.mock.method(Date, "now", () => now);
  const tracker = new MatchTracker(undefined, "1-a");
  tracker.receive({ type: "clock", deadline_ms: 1_000, bank_ms: 5_000 });
  const at = (ms) => {
    now = ms;
    return [tracker.timeLeftMs, tracker.bankMs];
  };
  assert.deepEqual(at(400), [600, 5_000]);
  assert.deepEqual(at(3_000), [0, 3_000]);
  assert.deepEqual(at(9_000), [0, 0]);
  tracker.receive({ type: "clock", bank_ms: 5_000 });
  assert.deepEqual(at(20_000), [undefined, 5_000]);
});
