import json

import pytest
from msgspec.structs import replace

from furball import Game, Leg, Order, load_scenario
from furball.game import straight_on
from furball.plain_data import to_json
from furball_agents import load_pilot
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.session import BotSession
from furball_agents.bots.simulation import MAX_POSITIONS
from furball_agents.pilots.driver import MatchPilots
from tests.agents.bots.test_session import FakeProcess

DUEL = load_scenario("duel")
TURNING = {"legs": [{"forward": 30, "turn": 1}]}


def open_turn(game, seat="blue-1"):
    session, team = BotSession(seat, FakeProcess(), BotLimits(turn_seconds=600)), game.team_of(seat)
    session.request_order(game.view_data(team), game.event_data(team), game)
    return session


def simulate(session, **fields):
    session.process.lines.append(to_json({"type": "simulate", "orders": {}} | fields))
    session.advance([], 0)
    assert session.waiting and session.failure is None
    return json.loads(to_json(session.process.sent[-1]))


def turns_of(scenario, seed=1):
    """Yield a game in each turn that blue-1 flies, with the orders that are then played."""
    game = Game(scenario, seed)
    pilots = MatchPilots(dict.fromkeys(game.seats, load_pilot("tactician")), game)
    while "blue-1" in game.awaiting:
        yield game, (orders := pilots.orders(game))
        game.step(orders)


def seen_by_blue(game):
    seen = {"view": game.view_data("blue") | {"seat": "blue-1"}, "events": game.event_data("blue")}
    return json.loads(to_json(seen | ({"result": game.result} if game.result else {})))


def test_it_plays_as_a_python_pilot_would_and_goes_on_from_any_position():
    results = 0
    for game, orders in turns_of(replace(load_scenario("dogfight"), turn_limit=8)):
        session, ahead = open_turn(game), Game.from_view(game.view("blue-1"), seed=game.turn)
        known = {seat: orders[seat] for seat in ahead.awaiting}
        ahead.step(known)
        first = simulate(session, orders=known, seed=game.turn, id="a")
        assert first == {
            "type": "simulated",
            "position": 1,
            "turn": game.turn,
            "id": "a",
            **seen_by_blue(ahead),
        }
        if ahead.result:
            results += 1
            assert simulate(session, **{"from": 1})["code"] == "match-over"
            continue
        ahead.step({seat: straight_on(ahead.view(seat)) for seat in ahead.awaiting})
        for position in (2, 3):
            answer = simulate(session, seed=game.turn, **{"from": 1})
            assert answer == {
                "type": "simulated",
                "position": position,
                "turn": game.turn,
                **seen_by_blue(ahead),
            }
    assert results


def test_the_answer_follows_from_the_seed_and_not_from_the_dice_or_a_hidden_fact():
    answers = []
    for game, orders in turns_of(replace(DUEL, turn_limit=6)):
        other = game.with_seed(99)
        red = other._battles["aircraft"][0, 1]
        red["guns"]["rounds"], red["crew"]["hp"] = 0, 1
        assert other.view("red-1") != game.view("red-1")
        answers.append([simulate(open_turn(game), orders=orders, seed=seed) for seed in (1, 2)])
        assert simulate(open_turn(other), orders=orders, seed=1) == answers[-1][0]
    assert any(one != another for one, another in answers)


def test_an_unspotted_aircraft_takes_no_part_wherever_it_is():
    dark, answers = replace(DUEL, visibility=-6), []
    for turn in (-1, 1):
        game = Game(dark, 1)
        game.step({"blue-1": Order([Leg(22)]), "red-1": Order([Leg(22, turn)])})
        assert list(game.view("blue-1").aircraft) == ["blue-1"]
        answers.append([simulate(open_turn(game), orders=orders) for orders in ({}, {"red-1": TURNING})])
    assert answers[0] == answers[1]
    assert [answer.get("code") for answer in answers[0]] == [None, "unknown-seat"]


@pytest.mark.parametrize(
    ("fields", "code", "text"),
    [
        ({"orders": {"red-1": {"legs": [{"forward": 999}]}}}, "illegal-order", "red-1: 999 points ordered"),
        ({"orders": {"red-1": {"leg": []}}}, "illegal-order", "red-1: malformed order"),
        ({"orders": {"red-9": TURNING}}, "unknown-seat", "'red-9' is not in this view, which has blue-1"),
        ({"orders": [TURNING]}, "bad-message", "$.orders"),
        ({"seed": -1}, "bad-message", "$.seed"),
        ({"seed": 10**30}, "bad-message", "$.seed"),
        ({"from": 1}, "bad-message", "there is no position 1"),
        ({"turn": 2}, "wrong-turn", "not open"),
    ],
)
def test_a_bad_request_gets_its_cause_and_is_no_fault(fields, code, text):
    session = open_turn(Game(DUEL, 1))
    answer = simulate(session, id=3, **fields)
    assert (answer["type"], answer["code"], answer["id"]) == ("error", code, 3)
    assert text in answer["message"]
    assert simulate(session)["position"] == 1


def test_only_the_last_positions_of_the_open_turn_are_kept():
    session = open_turn(game := Game(DUEL, 1))
    for _ in range(MAX_POSITIONS + 1):
        simulate(session)
    kinds = [simulate(session, **{"from": start})["type"] for start in (1, 2, 0)]
    assert kinds == ["error", "simulated", "simulated"]
    session.request_order(game.view_data("blue"), [], game)
    assert simulate(session, **{"from": MAX_POSITIONS})["type"] == "error"


def test_a_flood_is_answered_one_at_a_time_on_the_bots_own_clock():
    session = open_turn(Game(DUEL, 1))
    session.process.lines.extend([b'{"type": "simulate", "orders": {}}'] * 100)
    session.advance([], 0)
    assert (len(session.process.lines), session.spent_seconds > 0) == (99, True)
