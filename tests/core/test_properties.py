"""What holds for every match and every order."""

import math
import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import msgspec
import numba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from furball import Game, Leg, Order, load_scenario, preview, scenario_names
from tests.core.random_matches import digest, turns
from tests.core.rules.staged_match import ME, UNCOMPILED, card, solo

ROOT = Path(__file__).parents[2]
seeds = st.integers(0, 2**32)
few = settings(max_examples=12)


@st.composite
def flights(draw):
    """Legal legs for an aircraft that can hover."""
    steps, way, legs = 6, draw(st.sampled_from([1, -1])), []
    for _ in range(draw(st.integers(1, 6))):
        turn = draw(st.integers(-steps, steps))
        legs.append(Leg(draw(st.integers(0, 60)), turn, way * draw(st.integers(0, 30))))
        steps -= abs(turn)
    return legs


def path_of(legs, facing=0):
    return solo(card(top_speed=1000), level=500, facing=facing).preview(Order(legs)).path


def cost(leg):
    return leg.forward + abs(leg.turn) + (leg.climb if leg.climb > 0 else math.ceil(-leg.climb / 2))


def test_bounds_checks_are_on():
    assert numba.config.BOUNDSCHECK or os.environ["NUMBA_BOUNDSCHECK"] == "0"


@few
@given(seeds)
def test_the_same_seed_and_orders_give_the_same_match(seed):
    first = digest(seed)
    assert digest(seed + 1) != first
    assert digest(seed) == first


@pytest.mark.skipif(UNCOMPILED, reason="there is nothing compiled to compare with")
def test_compiled_and_uncompiled_runs_agree():
    script = "from tests.core.random_matches import digest; print(*map(digest, range(5)))"
    run = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", script],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert run.stdout.split() == [digest(seed) for seed in range(5)], run.stderr


def test_random_matches_make_every_documented_kind_of_event_and_no_other():
    table = (ROOT / "docs/reference/events.md").read_text("utf-8").partition("## Held fire")[0]
    documented = set(re.findall(r"^\| `([a-z-]+)` \|", table, re.MULTILINE))
    made = {event["kind"] for seed in range(200) for game in turns(seed) for _, event in game.heard_events()}
    assert made == documented


@few
@given(seeds)
def test_nothing_lost_comes_back_and_nothing_spent_returns(seed):
    history = [{seat: game.view(seat).me for seat in game.seats} for game in turns(seed)]
    for before, after in pairwise(history):
        for seat, now in after.items():
            then = before[seat]
            assert then.lost in (None, now.lost)
            assert now.level >= 0
            assert now.lost or (
                now.hp > 0 and now.crew_hp[0] > 0 and now.level > 0 and now.engine_quarters > 0
            )
            stores = [
                [it.hp, it.flares, *it.rounds, *it.crew_hp, *it.missiles.values()] for it in (then, now)
            ]
            assert all(0 <= left <= had for had, left in zip(*stores, strict=True))
    assert not any(last.lost and last.airborne for last in history[-1].values())


def assert_views_convert_back(game):
    for seat in (game.seats[0], game.seats[-1], None):
        view = game.view(seat)
        assert Game.from_view(view).view(seat) == msgspec.structs.replace(view, events=[])


@few
@given(seeds)
def test_a_view_converts_back_without_loss(seed):
    for game in turns(seed):
        assert_views_convert_back(game)


@pytest.mark.parametrize("name", scenario_names())
def test_a_view_of_each_scenario_converts_back_without_loss(name):
    for game in turns(1, load_scenario(name), most=5):
        assert_views_convert_back(game)


@given(flights(), st.integers(0, 11))
def test_a_mirrored_position_gives_a_mirrored_path(legs, facing):
    mirrored = path_of([Leg(leg.forward, -leg.turn, leg.climb) for leg in legs], -facing % 12)
    assert [(-p.x_m, p.y_m, p.level, -p.facing % 12) for p in mirrored] == [
        (p.x_m, p.y_m, p.level, p.facing) for p in path_of(legs, facing)
    ]


@few
@given(flights())
def test_a_path_has_the_same_shape_from_all_twelve_facings(legs):
    north = path_of(legs)
    for facing in range(1, 12):
        sin, cos = math.sin(math.radians(30 * facing)), math.cos(math.radians(30 * facing))
        for plain, turned in zip(north, path_of(legs, facing), strict=True):
            assert (turned.level, turned.facing) == (plain.level, (plain.facing + facing) % 12)
            expected = (plain.x_m * cos + plain.y_m * sin, plain.y_m * cos - plain.x_m * sin)
            assert (turned.x_m, turned.y_m) == pytest.approx(expected, abs=0.25)  # 866 for 866.03 cm a point


@given(flights())
def test_a_path_ends_as_its_legs_add_up_and_never_outruns_its_points(legs):
    path, speed = path_of(legs), sum(map(cost, legs))
    assert path[-1].facing == sum(leg.turn for leg in legs) % 12
    assert path[-1].level == 500 + sum(leg.climb for leg in legs)
    for impulse, (start, end) in enumerate(pairwise(path), 1):
        turned = min((end.facing - start.facing) % 12, (start.facing - end.facing) % 12)
        moved = math.dist((start.x_m, start.y_m), (end.x_m, end.y_m)) / 10
        spent = speed * impulse // 10 - speed * (impulse - 1) // 10
        assert moved + cost(Leg(0, turned, end.level - start.level)) <= spent + 1e-6


@given(st.integers(0, 10), st.integers(0, 6), st.integers(0, 10))
def test_point_by_point_a_leg_spends_one_point_at_a_time_evenly_mixed(forward, steps, climb):
    # At speed 10 an impulse is a point, so the path shows every one.
    forward, climb = min(forward, 10 - steps), min(climb, max(10 - steps - forward, 0))
    total = forward + steps + climb
    path = path_of([Leg(forward, steps, climb), Leg(10 - total)])
    for spent, (start, end) in enumerate(pairwise(path[: total + 1]), 1):
        moved = math.dist((start.x_m, start.y_m), (end.x_m, end.y_m)) / 10
        assert sorted([round(moved), end.facing - start.facing, end.level - start.level]) == [0, 0, 1]
        assert abs(end.facing - steps * spent / total) <= 1
        assert abs(end.level - 500 - climb * spent / total) <= 1


@given(flights())
def test_a_preview_shows_the_path_that_is_then_flown(legs):
    match = solo(card(top_speed=1000), level=60)
    foreseen = match.preview(Order(legs))
    assert preview(match.game.view(ME), Order(legs)) == foreseen
    events = match.play(Order(legs))
    flight = events.one("flight", ME)
    assert (flight.path, flight.amount, bool(events.of("crash"))) == (
        foreseen.path,
        foreseen.speed,
        foreseen.crashes,
    )
    assert foreseen.speed == sum(map(cost, legs))
