"""The tactician under each radio command."""

import hashlib
import json
import math
from statistics import mean, median

import pytest

from furball import Game, load_scenario
from furball.command import KINDS
from furball.game import straight_on
from furball.pilot import obeys_commands
from furball_agents import load_pilot
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from tests.core.rules.staged_match import Match, ground, plane

LEADER, WINGMAN = "blue-1", "blue-2"
TACTICIAN = load_pilot("tactician")()
GOLDEN_DIGESTS = {
    ("dogfight", "attack", "red-2"): "6d6d809629991461",
    ("strafe", "attack", "red-g2"): "f10bb2d78ec4df55",
    ("dogfight", "cover"): "c2b973866e43cf1a",
    ("dogfight", "form-up"): "f4c50763fc7bcc8a",
    ("dogfight", "break-off"): "31cb50ef0d5bf4c8",
}


def range_m(one, other):
    return math.hypot(one.x_m - other.x_m, one.y_m - other.y_m) + 10 * abs(one.level - other.level)


def play(game, **orders):
    orders = {seat: orders.get(seat) or TACTICIAN.order_in(game.censored(seat)) for seat in game.awaiting}
    game.step(orders)
    return orders


def commanded_turns(kind, target=None, matches=20):
    """The wingman's view, order and next view, from the third turn of a command that it can obey."""
    for seed in range(matches):
        game = Game(load_scenario("dogfight"), seed)
        game.command(LEADER, kind, target=target)
        view = game.view(WINGMAN)
        while game.result is None:
            orders, before, view = play(game), view, game.view(WINGMAN)
            if before.turn >= 3 and not before.me.command.unable:
                yield before, orders[WINGMAN], view


def mustang(**place):
    return plane("p-51d", "veteran", **place)


def test_form_up_keeps_it_near_a_leader_that_fights():
    assert median(range_m(it.me, it.aircraft[LEADER]) for *_, it in commanded_turns("form-up")) <= 200


def test_form_up_brings_it_to_a_leader_that_cruises():
    match = Match([mustang(), mustang(x=900, facing=4, level=80)], [mustang(y=-15_000, facing=6)])
    match.game.command(LEADER, "form-up")
    for _ in range(6):
        play(match.game, **{seat: straight_on(match.game.view(seat)) for seat in (LEADER, "red-1")})
    assert range_m(match[WINGMAN], match[LEADER]) <= 100


def test_attack_takes_the_named_aircraft_and_fires_mostly_at_it():
    turns = list(commanded_turns("attack", "red-2"))
    assert {order.target for _, order, _ in turns} == {"red-2"}
    bursts = [one for *_, view in turns for one in view.events if (one.kind, one.unit) == ("burst", WINGMAN)]
    assert mean(burst.target == "red-2" for burst in bursts) > 0.8


@pytest.mark.parametrize("target", ["red-g1", "red-g2"])
def test_attack_strafes_the_named_ground_unit(target):
    match = Match([mustang(level=20), mustang(level=20)], [ground(y=1500), ground(x=1500, y=-1500)])
    match.game.command(LEADER, "attack", target=target)
    assert {play(match.game)[WINGMAN].strafe for _ in range(12)} - {None} == {target}


def test_cover_takes_the_leaders_attacker_before_an_easier_target():
    match = Match([mustang(), mustang(x=900)], [mustang(y=-600), mustang(x=900, y=300)])
    assert TACTICIAN.order(match.game.view(WINGMAN)).target == "red-2"
    match.game.command(LEADER, "cover")
    assert TACTICIAN.order(match.game.view(WINGMAN)).target == "red-1"


def test_break_off_flies_defensively_and_keeps_away_inside_the_arena():
    turns = list(commanded_turns("break-off"))
    assert all(order.defensive and view.me.lost != "left-arena" for _, order, view in turns)
    ranges = [min(range_m(it.me, enemy) for enemy in it.enemies.values()) for *_, it in turns if it.enemies]
    assert median(ranges) > 1500


def test_engage_and_a_command_that_it_cannot_obey_are_flown_as_no_command():
    free = Game(load_scenario("dogfight"), 1)
    engaging = free.copy()
    engaging.command(LEADER, "engage")
    while free.result is None:
        assert play(engaging) == play(free)
    match = Match([mustang(), mustang(x=900)], [mustang(y=900)]).stage(LEADER, lost=1)
    order = TACTICIAN.order(match.game.view(WINGMAN))
    match.stage(LEADER, lost=0).game.command(LEADER, "break-off")
    assert TACTICIAN.order(match.stage(LEADER, lost=1).game.view(WINGMAN)) == order


def digest_of_orders(scenario, kind, target=None):
    """Hash every order of a few seeded matches under one command."""
    digest = hashlib.sha256()
    for seed in range(3):
        game = Game(load_scenario(scenario), seed)
        game.command(LEADER, kind, target=target)
        while game.result is None:
            orders = {seat: order.to_data() for seat, order in play(game).items()}
            digest.update(json.dumps(orders, sort_keys=True).encode())
    return digest.hexdigest()[:16]


def test_it_flies_each_command_the_same_for_ever():
    assert {case: digest_of_orders(*case) for case in GOLDEN_DIGESTS} == GOLDEN_DIGESTS


@pytest.mark.parametrize("name", BUILT_IN_PILOTS)
def test_a_command_changes_a_built_in_pilots_orders_exactly_if_it_says_that_it_obeys(name):
    game, pilot, changed = Game(load_scenario("dogfight"), 1), load_pilot(name)(), False
    play(game)
    play(game)
    uncommanded = pilot.order(game.view(WINGMAN))
    for kind, target in [("attack", "red-1"), *((it, "red-2" if it == "attack" else None) for it in KINDS)]:
        game.command(LEADER, kind, target=target)
        order = pilot.order(game.view(WINGMAN))
        assert order == pilot.order_in(game.censored(WINGMAN))
        changed |= order != uncommanded
    assert changed == obeys_commands(load_pilot(name))
