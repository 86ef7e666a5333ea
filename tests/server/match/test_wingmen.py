"""Which of the server's pilots flies beside a client, and which against one."""

import pytest

from furball import PilotError
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, token_of
from tests.server.sockets import StraightPilot


def flight(create=None, **settings):
    """A dogfight that has started, with a client in blue-1."""
    harness = LobbyHarness("dogfight", create, **settings)
    leader = harness.seated("blue-1")
    harness.start()
    return harness, leader


def asked(harness):
    return {request.seat: request.pilot for request in harness.order_requests}


def shown(harness, peer):
    return [seat["pilot"] for seat in harness.roster(peer)["seats"].values()]


@pytest.mark.parametrize(
    ("create", "settings", "wingman", "enemy"),
    [
        ({}, {}, "champion", "tactician"),
        ({"fill": "pursuit"}, {}, "pursuit", "pursuit"),
        ({"fill": {"blue-2": "random"}}, {}, "random", "tactician"),
        ({"fill": {"red-1": "random", "red-2": "random"}}, {}, "champion", "random"),
        ({"wingman": "trained"}, {}, "trained", "tactician"),
        ({"wingman": "trained", "fill": "pursuit"}, {}, "trained", "pursuit"),
        ({}, {"default_pilot": "tactician"}, "tactician", "tactician"),
        ({}, {"wingman": "search"}, "search", "tactician"),
        ({"fill": "pursuit"}, {"wingman": "search"}, "pursuit", "pursuit"),
    ],
)
def test_who_flies_beside_a_client_and_who_against(create, settings, wingman, enemy):
    harness, leader = flight(create, **settings)
    expected = {"blue-2": wingman, "red-1": enemy, "red-2": enemy}
    assert asked(harness) == expected
    assert shown(harness, leader)[1:] == list(expected.values())
    harness.restart()
    harness.resumed("blue-1")
    assert asked(harness) == expected


def test_the_wingman_goes_with_a_client_who_moves_joins_late_or_leaves():
    harness = LobbyHarness("dogfight", {"late_join": True})
    first = harness.seated("blue-1")
    harness.ask(first, "move", seat="blue-1", to="red-2")
    assert shown(harness, first) == ["tactician", "tactician", "champion", "tactician"]
    harness.start()
    late = harness.seated("blue-2")
    assert shown(harness, first) == ["champion", "tactician", "champion", "tactician"]
    harness.ask(late, "leave")
    assert shown(harness, first) == ["tactician", "tactician", "champion", "tactician"]


def test_missing_a_deadline_earns_no_better_pilot():
    harness = LobbyHarness("dogfight")
    harness.seated("blue-1"), harness.seated("blue-2")
    harness.start()
    harness.wait(30)
    assert asked(harness) == dict.fromkeys(harness.game.seats, "tactician")


def test_the_hosts_choice_for_a_seat_replaces_its_wingman():
    harness = LobbyHarness("dogfight")
    leader = harness.seated("blue-1")
    harness.command("fill", seat="blue-2", pilot="pursuit")
    assert shown(harness, leader)[1] == "pursuit"


def test_a_wingman_that_obeys_is_asked_again_though_the_fill_does_not():
    harness, leader = flight({"fill": "pursuit", "wingman": "champion"})
    harness.answer_order_requests()
    harness.ask(leader, "command", seat="blue-1", kind="form-up")
    assert asked(harness) == {"blue-2": "champion"}


def test_the_wingman_is_named_in_the_replay_and_the_listing_and_flies_the_rematch():
    harness, leader = flight({"wingman": "trained"})
    harness.play_out()
    [listed] = harness.send(leader, "list", finished=True)["matches"]
    assert listed["names"]["blue-2"] == harness.replay().pilots["blue-2"] == "trained"
    harness.ask(leader, "rematch", token=token_of("blue-1"))
    assert shown(harness, leader) == ["tactician", "trained", "tactician", "tactician"]


def test_a_wingman_that_is_no_longer_offered_gives_way_to_the_default():
    harness, _ = flight({"wingman": "mine"}, pilots={"mine": StraightPilot})
    harness.settings = LobbyHarness().settings
    harness.restart()
    harness.resumed("blue-1")
    assert asked(harness)["blue-2"] == "champion"


def test_quick_takes_a_wingman_and_an_unknown_one_is_refused():
    harness, ann = LobbyHarness(), Peer()
    assert harness.send(ann, "hello")["default_wingman"] == "champion"
    for kind in ("create", "quick"):
        assert harness.send(ann, kind, wingman="bot.py")["code"] == "unknown-pilot"
    harness.send(ann, "quick", fill="random", wingman="search")
    assert shown(harness, ann) == ["random", "search", "random", "random"]
    with pytest.raises(PilotError, match="unknown pilot 'nobody'"):
        LobbyHarness(wingman="nobody")
