import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { applyPatch } from "../../../clients/furball_clients/web/net/patch.js";
import { Camera, MAX_SCALE, unitsToFollow } from "../../../clients/furball_clients/web/plot/camera.js";
import { pseudoRandom } from "../../../clients/furball_clients/web/plot/canvas.js";
import { FlightHistory } from "../../../clients/furball_clients/web/plot/flight-history.js";
import { poseAlong, TAU } from "../../../clients/furball_clients/web/plot/geometry.js";
import { placeLabels } from "../../../clients/furball_clients/web/plot/label-layout.js";
import { countersToDraw } from "../../../clients/furball_clients/web/plot/layers/counters.js";
import { arcsOf } from "../../../clients/furball_clients/web/plot/layers/weapon-arcs.js";
import { PlaybackSpeed } from "../../../clients/furball_clients/web/plot/playback-speed.js";
import { Timeline } from "../../../clients/furball_clients/web/plot/timeline.js";

/** The turns of a golden replay, as its first team knew them. */
function turnsOf(name) {
  const file = readFileSync(new URL(`../../core/replay/golden/${name}-1.furball`, import.meta.url));
  const [header, ...entries] = gunzipSync(file).toString().trim().split("\n").map(JSON.parse);
  const team = Object.keys(header.views)[0];
  let view = header.views[team];
  return entries.slice(0, -1).map((entry) => {
    const previous = view;
    view = applyPatch(previous, entry.patches[team]);
    return {
      previous,
      view,
      events: entry.events.flatMap(([audience, event]) => (audience & 1 ? event : [])),
    };
  });
}

const [duel, raid] = [turnsOf("duel"), turnsOf("raid")];
const near = (one, other, within = 1e-6) =>
  assert.ok(Math.abs(one - other) < within, `${one} is not ${other}`);
const cameraOf = (width, height) => Object.assign(new Camera(), { width, height });
const find = (scene, id) => scene.counters.find((counter) => counter.id === id);
const moments = (timeline) => Array.from({ length: 201 }, (_, step) => (step / 200) * timeline.seconds);

test("the camera glides to a viewport that contains every place, north up, and then stops", () => {
  const places = [
    { x_m: -3000, y_m: 40 },
    { x_m: 900, y_m: 2500 },
  ];
  for (const camera of [cameraOf(360, 420), cameraOf(1400, 300)]) {
    camera.frame(places);
    let frames = 0;
    while (camera.glide(1 / 60)) assert.ok(++frames < 300);
    assert.ok(frames > 10);
    const [south, north] = places.map((place) => camera.toPixel(place));
    assert.ok(camera.shows(south, 30) && camera.shows(north, 30) && north.y < south.y);
  }
});

test("zooming keeps the place under the pointer, up to its limit", () => {
  const camera = cameraOf(800, 600);
  const pointer = { x: 100, y: 450 };
  const place = camera.toPlace(pointer);
  for (const factor of [2, 0.3, 1e9]) {
    camera.zoom(factor, pointer);
    near(camera.toPixel(place).x, pointer.x);
    near(camera.toPixel(place).y, pointer.y);
  }
  assert.equal(camera.scale, MAX_SCALE);
  assert.equal(camera.glide(1), false);
});

test("sixteen aircraft close together on a phone all get labels, which cover nothing and then stay put", () => {
  const bounds = { width: 360, height: 420 };
  for (let seed = 1; seed <= 100; seed++) {
    const wanted = Array.from({ length: 16 }, (_, index) => ({
      ...{ id: `${index}`, radius: 12, width: 56, height: 18 },
      ...{ x: 120 + 120 * pseudoRandom(seed, index), y: 150 + 120 * pseudoRandom(-seed, index) },
    }));
    const counters = wanted.map(({ x, y }) => ({ x: x - 9, y: y - 9, width: 18, height: 18 }));
    const placed = placeLabels(wanted, counters, bounds);
    assert.equal(placed.size, 16, `seed ${seed}`);
    for (const box of placed.values()) {
      assert.ok(box.x >= 0 && box.x + box.width <= bounds.width);
      for (const other of [...counters, ...placed.values()].filter((one) => one !== box)) {
        const apartX = box.x >= other.x + other.width || other.x >= box.x + box.width;
        assert.ok(apartX || box.y >= other.y + other.height || other.y >= box.y + box.height);
      }
    }
    assert.deepEqual(placeLabels(wanted, counters, bounds, placed), placed);
  }
});

test("a heading turns the short way through north", () => {
  near(
    poseAlong(
      [
        [0, 0, 100, 11],
        [0, 50, 100, 0],
      ],
      0.5,
    ).heading,
    (11.5 / 12) * TAU,
  );
  near(
    poseAlong(
      [
        [0, 0, 100, 0],
        [0, 50, 100, 11],
      ],
      0.5,
    ).heading,
    (-0.5 / 12) * TAU,
  );
});

test("the clock slows for an attack, and never runs backwards", () => {
  for (let attacks = 0; attacks < 1024; attacks += 7) {
    const pacing = new PlaybackSpeed(
      new Set([1, 2, 3, 4, 5, 6, 7, 8, 9, 10].filter((at) => (attacks >> (at - 1)) & 1)),
    );
    for (let seconds = 0; seconds < 5; seconds += 0.01)
      assert.ok(pacing.flown(seconds + 0.01) >= pacing.flown(seconds));
    for (let impulse = 0; impulse <= 10; impulse++) near(pacing.flown(pacing.secondsAt(impulse)), impulse);
  }
  assert.ok(new PlaybackSpeed(new Set([5])).secondsAt(10) > new PlaybackSpeed(new Set()).secondsAt(10));
});

test("each turn runs from one view to the next, and hit points only fall", () => {
  for (const turn of [...duel, ...raid]) {
    const timeline = new Timeline(turn);
    const scenes = moments(timeline).map((seconds) => timeline.at(seconds));
    for (const [id, before] of Object.entries(turn.previous.aircraft).filter(([, one]) => one.airborne)) {
      const counters = scenes.flatMap((scene) => find(scene, id) ?? []);
      near(counters[0].x_m, before.x_m);
      near(timeline.pose(id, 10).y_m, turn.view.aircraft[id].y_m);
      assert.ok(counters.slice(1).every((counter, at) => counter.health <= counters[at].health + 1e-9));
    }
    assert.equal(scenes.at(-1).view, turn.view);
  }
});

test("a hit shows in its own impulse, and not before", () => {
  const isHit = ({ kind }) => kind === "damage";
  const turn = duel.find(({ events }) => events.some(isHit));
  const hit = turn.events.find(isHit);
  const timeline = new Timeline(turn);
  const health = find(timeline.at(0), hit.target).health;
  for (const seconds of moments(timeline)) {
    assert.equal(
      find(timeline.at(seconds), hit.target).health < health,
      timeline.reached(seconds) >= hit.impulse,
    );
  }
});

test("a missile appears at its launch", () => {
  const isLaunch = ({ kind }) => kind === "missile-launch";
  const turn = raid.find(({ events, view }) => events.find(isLaunch)?.missile in view.missiles);
  const launch = turn.events.find(isLaunch);
  const timeline = new Timeline(turn);
  for (const seconds of moments(timeline)) {
    assert.equal(
      Boolean(find(timeline.at(seconds), launch.missile)),
      timeline.reached(seconds) >= launch.impulse,
    );
  }
});

test("a trail joins on to its aircraft, whether or not the history holds the turn being played", () => {
  const scene = new Timeline(duel[2]).at(0.9);
  const trailWith = (...turns) => {
    const history = new FlightHistory();
    history.replace(turns.map((turn) => structuredClone(duel[turn].events)));
    return history.trail(scene.counters[0], scene.impulses);
  };
  near(trailWith(0, 1)[0].x_m, duel[0].previous.aircraft[scene.counters[0].id].x_m);
  assert.deepEqual(trailWith(0, 1, 2), trailWith(0, 1));
  assert.deepEqual(trailWith(0), trailWith());
});

test("arcs follow the view's figures and the card, and empty guns have none", () => {
  const view = structuredClone(duel[0].previous);
  const [id, aircraft] = Object.entries(view.aircraft)[0];
  view.cards.aircraft[aircraft.card].guns = [
    { count: 1, calibre: "heavy-cannon", rounds: 40 },
    { count: 2, calibre: "cannon", rounds: 80 },
    { count: 1, calibre: "rifle", rounds: 80, arc: [11, 1] },
  ];
  const degrees = (radians) => Math.round((radians / TAU) * 360);
  const shown = () =>
    arcsOf(view, id).map(({ from, to, bands_m }) => [degrees(from), degrees(to), bands_m.at(-1)]);
  aircraft.rounds = [40, 80, 80];
  assert.deepEqual(shown(), [
    [315, 405, 500],
    [-15, 15, 600],
  ]);
  aircraft.rounds = [0, 80, 0];
  assert.deepEqual(shown(), [[-15, 15, 750]]);
  assert.deepEqual(arcsOf(view, id, 450)[0].bands_m, [0, 150, 300, 450]);
});

test("a column on the ground is kept in view whole, and its alike units share a counter until zoomed in", () => {
  const trucks = [0, 25, 50].map((x_m) => ({ id: `truck ${x_m}`, kind: "ground", team: "red", x_m, y_m: 0 }));
  const counters = [{ id: "me", kind: "aircraft", team: "blue", x_m: -2000, y_m: 0 }, ...trucks];
  const ground = Object.fromEntries(trucks.map(({ id }) => [id, { card: "truck" }]));
  const scene = { view: { ground }, counters };
  assert.equal(unitsToFollow(scene, 700, "me").size, 4);
  const drawn = (scale, target) => countersToDraw({ scene, camera: { scale }, target }).map(({ id }) => id);
  assert.deepEqual(drawn(0.1), ["truck 0", "me"]);
  assert.deepEqual(drawn(0.1, "truck 25"), ["truck 25", "me"]);
  assert.equal(drawn(2).length, 4);
});

test("the zone's holder is that of the turn before the view, and unknown if that turn was missed", () => {
  const pointOf = ({ events }) => events.find(({ kind }) => kind === "control-point");
  const scored = duel.findIndex(pointOf);
  const history = new FlightHistory();
  history.replace(duel.slice(0, scored + 1).map(({ events }) => events));
  assert.equal(history.zoneHolder(duel[scored].view), pointOf(duel[scored]).team);
  assert.equal(history.zoneHolder(duel[scored].previous), undefined);
  assert.equal(history.zoneHolder(duel[scored + 1].view), undefined);
});
