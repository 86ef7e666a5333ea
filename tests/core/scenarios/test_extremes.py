"""Whatever passes the checks is safe in the core, which the suite runs with bounds checks on."""

import copy
import random
import tomllib
from pathlib import Path

import msgspec
import pytest

from furball import Game, Leg, Order, ScenarioError, View, load_scenario
from furball.limits import MAX_ARENA_RADIUS_M, MAX_LEVEL, MAX_SPEED
from furball.rules.event_log import LOG_CAPACITY
from furball.scenario.load import scenario_from_data
from furball.scenario.view_size_limit import MAX_VIEW_BYTES, largest_view_bytes
from tests.core.rules.staged_match import ALL_ROUND, card, crew, ground, guns, missile, plane, scenario

GOLDEN = tomllib.loads(Path(__file__).with_name("format-1.toml").read_text("utf-8"))
ODD = [None, True, -1, 0, 1, 9, 12, 1000, 2**31, 1e300, "", "İ" * 40, "Ace", b"x", [], [1, 2], {}, {1: 2}]


def slots(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from slots(value)


def test_any_value_in_any_place_is_refused_or_plays():
    data, played = copy.deepcopy(GOLDEN), 0
    rng = random.Random(1)
    for holder, key in list(slots(data)):
        right = holder[key]
        for holder[key] in rng.sample(ODD, 6):
            try:
                checked = scenario_from_data(data)
            except ScenarioError as error:
                assert str(error).isprintable()
                continue
            game = Game(checked, seed=1)
            assert game.scenario == checked
            game.step({seat: Order([Leg(1)]) for seat in game.awaiting})
            played += 1
        holder[key] = right
    assert played > 40


@pytest.mark.parametrize("data", [None, [], "duel", 1])
def test_data_that_is_not_a_table_is_refused(data):
    with pytest.raises(ScenarioError, match="must be a table"):
        scenario_from_data(data)


def test_a_view_still_ignores_fields_that_a_later_release_adds():
    view = Game(load_scenario("duel"), seed=1).view("blue-1")
    data = view.to_data()
    data["zone"]["shape"] = data["cards"]["aircraft"]["p-51d"]["colour"] = "new"
    assert View.from_data(data).to_data() == view.to_data()


def fortress(**changes):
    turrets = [guns(12, "heavy-cannon", 100_000), *[guns(12, "heavy-cannon", 100_000, arc=ALL_ROUND)] * 9]
    most = {"top_speed": MAX_SPEED, "hp": 10_000, "armour_class": 1, "crew": 10, "flares": 100}
    return card(guns=turrets, missiles={"big": 8}, **most | changes)


def biggest(**changes):
    return {"big": missile(**{"fuel_turns": 20, "max_range_m": 50_000, "damage_d6": 50} | changes)}


@pytest.mark.parametrize("aim", ["engine", "crew"])
def test_the_heaviest_fight_stays_inside_the_log_and_32_bits(aim):
    best = crew(attack_bonus=10, dexterity=18, intelligence=18, pilot_bonus=10, skill=10)
    flak = {"armour_class": 1, "hp": 10_000, "guns": {"count": 12, "calibre": "cannon", "attack_bonus": 10}}
    side = [plane(fortress(), best, level=10, count=8, spacing_m=0), ground(flak, count=16, spacing_m=0)]
    game = Game(scenario(side, side, missiles=biggest(speed=MAX_SPEED), turn_limit=4), seed=1)
    busiest = 0
    while game.result is None:
        enemy = {
            seat: seat.replace("blue", "red") if "blue" in seat else f"blue{seat[3:]}" for seat in game.seats
        }
        game.step(
            {seat: Order([Leg()], missile="big", target=enemy[seat], aim=aim) for seat in game.awaiting}
        )
        busiest = max(busiest, len(game.heard_events()))
    assert 1_000 < busiest < LOG_CAPACITY
    assert all(0 <= one["engine_damage"] < 100_000 for one in game.view_data(None)["aircraft"].values())


def test_the_fastest_flight_and_chase_at_the_far_edge_keep_their_places():
    edge, fast = MAX_ARENA_RADIUS_M, crew(skill=10)
    blue = [plane(fortress(), fast, y=-edge, level=MAX_LEVEL, facing=6), plane(fortress(), fast, y=10_000)]
    red = [plane(fortress(), fast, y=edge, level=MAX_LEVEL), plane(fortress(), fast, y=edge, level=1_000)]
    game = Game(scenario(blue, red, missiles=biggest(speed=MAX_SPEED), arena_radius_m=edge), seed=1)
    away, hover = Order([Leg(MAX_SPEED + 10)]), Order([Leg()])
    game.step({"blue-1": away, "blue-2": Order([Leg()], missile="big"), "red-1": away, "red-2": hover})
    game.step({"blue-2": hover, "red-2": hover})
    view = game.view("blue-2")
    assert (view.aircraft["blue-1"].y_m, view.aircraft["red-1"].y_m) == (-60_100, 60_100)
    assert view.missiles["blue-2-m1"].y_m == pytest.approx(10_000 + 10_000 * 40 / 41, abs=1)


def swarm(letters):
    """Every seat filled, with slow missiles, so that all 128 can be in the air at once."""
    sides = [
        [
            plane(fortress(), x=-10_001, y=y, facing=facing, level=MAX_LEVEL, count=8),
            ground(x=-10_001, y=y, count=16),
        ]
        for y, facing in ((-10_001, 0), (10_001, 6))
    ]
    data = msgspec.to_builtins(scenario(*sides, missiles=biggest(speed=1)))
    for team, letter in zip(data["teams"], "東西", strict=True):
        team["name"] = letter * letters
    return scenario_from_data(data)


def test_the_largest_view_that_is_let_through_fits_in_a_frame():
    letters = 1
    with pytest.raises(ScenarioError, match="a view of it could take"):
        while True:
            largest, letters = swarm(letters), letters + 1
    game = Game(largest, seed=1)
    for _ in range(8):
        game.step({seat: Order([Leg(1)], missile="big") for seat in game.awaiting})
    view = game.view_data(game.teams[0])
    assert len(view["missiles"]) == 128
    assert len(msgspec.msgpack.encode(view)) < len(msgspec.json.encode(view)) <= largest_view_bytes(largest)
    assert largest_view_bytes(largest) <= MAX_VIEW_BYTES
