"""What happens when the host has gone."""

import pytest

from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, guest, token_of

DAY = 24 * 3600


def room():
    harness, bob = LobbyHarness("dogfight", creator=guest("home", "ann")), guest("away", "bob")
    harness.ask(harness.creator, "join", seat="blue-1")
    harness.ask(bob, "join", seat="red-1")
    return harness, bob


@pytest.mark.parametrize("paused", [False, True])
def test_a_creator_who_vanishes_strands_nobody(paused):
    harness = LobbyHarness()
    bob = harness.seated("blue-1")
    if paused:
        harness.start()
        harness.command("pause")
    harness.wait(DAY)
    harness.drop(harness.creator)
    assert harness.got(bob, "roster")[-1]["starts_in_ms"] == 300_000
    harness.wait(300)
    roster = harness.got(bob, "roster")[-1]
    assert (roster["state"], "paused" in roster) == ("playing", False)


def test_a_creator_who_resumes_its_seat_is_back():
    harness = LobbyHarness("dogfight")
    harness.ask(harness.creator, "join", seat="blue-1", token=token_of("blue-1"))
    harness.seated("red-1")
    harness.restart()
    harness.resumed("blue-1")
    harness.wait(DAY)
    assert harness.match.state == "waiting"


@pytest.mark.parametrize("seat", [None, "blue-1"])
def test_a_host_who_leaves_passes_the_powers_on_for_good(seat):
    harness, bob = room()
    harness.ask(harness.creator, "leave", seat=seat)
    roster = harness.roster(bob)
    assert (roster["host"], roster["hosting"], roster["seats"]["red-1"]["host"]) == ("bob", True, True)
    harness.restart()
    assert harness.command("start")["code"] == harness.ask(harness.creator, "start")["code"] == "wrong-token"
    assert harness.ask(guest("away", "bob"), "start")["type"] == "started"


def test_a_pause_ends_by_itself_unless_the_new_host_keeps_it():
    for keeps_it in (False, True):
        harness, bob = room()
        harness.start()
        harness.command("pause")
        harness.ask(harness.creator, "leave")
        if keeps_it:
            harness.ask(bob, "pause")
        harness.wait(300)
        assert harness.match.turn.paused == keeps_it


def test_a_creator_who_stayed_away_cannot_be_kicked_and_gets_the_powers_back():
    harness, bob = room()
    harness.drop(harness.creator)
    harness.wait(299)
    assert "hosting" not in harness.roster(bob)
    harness.wait(1)
    assert harness.roster(bob)["hosting"]
    assert harness.ask(bob, "kick", seat="blue-1")["code"] == "not-allowed"
    harness.ask(guest("home", "ann"), "resume")
    assert (harness.roster(bob)["host"], harness.ask(bob, "pause")["code"]) == ("ann", "wrong-token")


def test_a_host_keeps_the_powers_between_the_turns_of_a_slow_match_and_after_watching():
    harness, bob = LobbyHarness(create={"turn_seconds": 0}, creator=guest("home", "ann")), Peer()
    for kind in ("watch", "leave", "join"):
        harness.ask(harness.creator, kind)
    harness.ask(bob, "join")
    harness.drop(harness.creator)
    harness.wait(DAY)
    assert (harness.roster(bob)["state"], harness.roster(bob)["host"]) == ("playing", "ann")


def test_an_empty_room_goes_away():
    harness, bob = room()
    for peer in (harness.creator, bob):
        harness.ask(peer, "leave")
    assert (harness.lobby.matches, harness.journal.stored) == ({}, {})


def test_a_creator_who_gives_up_its_seat_has_a_minute_to_take_another():
    harness = LobbyHarness()
    for _ in range(2):
        seat = harness.ask(harness.creator, "join")["seat"]
        assert harness.roster(harness.creator)["hosting"]
        harness.ask(harness.creator, "leave", seat=seat)
        assert harness.send(Peer(), "list")["matches"] == []
        harness.wait(59)
    harness.wait(1)
    assert harness.lobby.matches == {}


def test_a_host_who_only_stops_watching_keeps_seat_and_powers_until_it_leaves():
    harness, bob = room()
    harness.ask(harness.creator, "watch")
    assert harness.ask(harness.creator, "leave", watching=True)["type"] == "left"
    assert harness.roster(bob)["seats"]["blue-1"]["host"]
    harness.ask(harness.creator, "leave", seat="blue-1")
    assert harness.roster(bob)["hosting"]
