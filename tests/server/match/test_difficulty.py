"""The difficulty that is suggested after a match, and the rematch that flies it."""

import pytest

from furball import Result
from furball_agents.pilots.registry import BUILT_IN_PILOTS, DIFFICULTIES
from furball_server.match.difficulty import next_difficulty
from tests.server.lobby_harness import LobbyHarness, duel


def suggested(fill, winner, seats=("blue-1",)):
    harness = LobbyHarness("dogfight", {"fill": fill}, pilots={"mine": object})
    for seat in seats:
        harness.seated(seat)
    seating = harness.match.seating
    return next_difficulty(seating, seating.get("blue-1"), Result(winner=winner, reason="zone", turns=9))


def test_it_is_one_up_after_a_win_and_one_down_after_a_loss():
    assert [suggested(name, "blue") for name in DIFFICULTIES] == [*DIFFICULTIES[1:], None]
    assert [suggested(name, "red") for name in DIFFICULTIES] == [None, *DIFFICULTIES[:-1]]


def test_another_built_in_pilot_lies_between_two_difficulties():
    down, up = suggested("tactician", "red"), suggested("tactician", "blue")
    assert DIFFICULTIES.index(up) == DIFFICULTIES.index(down) + 1
    assert BUILT_IN_PILOTS[down].rating < BUILT_IN_PILOTS["tactician"].rating < BUILT_IN_PILOTS[up].rating


@pytest.mark.parametrize(
    "arguments",
    [
        ("tactician", None),
        ("mine", "blue"),
        ({"red-1": "random"}, "blue"),
        ("random", "blue", ("blue-1", "blue-2")),
    ],
)
def test_there_is_none_after_a_draw_or_unless_one_player_met_one_known_pilot(arguments):
    assert suggested(*arguments) is None


def test_a_rematch_changes_only_the_enemys_pilots():
    harness = LobbyHarness("dogfight", {"fill": "pursuit"})
    peer = harness.seated("blue-1")
    harness.start()
    harness.play_out()
    assert harness.ask(peer, "rematch", fill="nobody")["code"] == "unknown-pilot"
    harness.ask(peer, "rematch", fill=DIFFICULTIES[0])
    pilots = [seat["pilot"] for seat in harness.roster(peer)["seats"].values()]
    assert pilots == ["pursuit", "pursuit", DIFFICULTIES[0], DIFFICULTIES[0]]


def test_a_rematch_with_another_player_keeps_its_pilots():
    harness, blue, _ = duel()
    harness.play_out()
    assert harness.ask(blue, "rematch", fill="random")["code"] == "not-allowed"
