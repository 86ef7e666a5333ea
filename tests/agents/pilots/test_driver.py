import pytest

from furball import Game, Leg, Order, PilotError, load_scenario
from furball_agents import load_pilot
from furball_agents.pilots.driver import MatchPilots
from furball_agents.sim.run_match import play_match


def test_only_the_given_seats_are_driven():
    game = Game(load_scenario("dogfight"), 0)
    pilots = MatchPilots(dict.fromkeys(["red-2", "blue-1"], load_pilot("pursuit")), game)
    assert list(pilots.orders(game)) == ["blue-1", "red-2"]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"start": lambda *_: 1 / 0}, "red-1 failed at the start: ZeroDivisionError"),
        ({"order": lambda *_: 1 / 0}, "red-1 failed on turn 1: ZeroDivisionError"),
        ({"order": lambda *_: {}}, r"red-1 failed on turn 1: order\(\) returned dict, not an Order"),
        ({"order": lambda *_: Order(legs=[Leg(999)])}, "illegal order on turn 1 from the pilot of red-1"),
        ({"finish": lambda *_: 1 / 0}, "red-1 failed at the finish: ZeroDivisionError"),
    ],
)
def test_a_failure_names_the_seat_and_the_moment(methods, message):
    pursuit = load_pilot("pursuit")
    with pytest.raises(PilotError, match=message):
        play_match(
            Game(load_scenario("duel"), 0), {"blue-1": pursuit, "red-1": type("Bad", (pursuit,), methods)}
        )
