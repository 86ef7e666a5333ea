"""Among strangers nobody sees two teams, and friends can do as they like."""

import pytest

from furball_server.effects import Peer
from furball_server.match.admission import MAX_REMEMBERED
from tests.server.lobby_harness import LobbyHarness, guest, holder


def anns_match(**create):
    """A listed dogfight, with its host in blue-1."""
    harness = LobbyHarness("dogfight", create, holder("ann"))
    harness.ask(harness.creator, "join", seat="blue-1")
    return harness


def spy_as(key):
    return guest("spy's", key)


@pytest.mark.parametrize("first", [lambda: spy_as("one"), lambda: holder("spy", "spy's")])
@pytest.mark.parametrize("way_out", ["stays", "leaves", "leaves before a restart"])
def test_a_late_joiner_never_gets_the_other_team(first, way_out):
    harness, spy = anns_match(late_join=True), first()
    harness.start()
    harness.ask(spy, "join", seat="blue-2")
    if way_out != "stays":
        harness.ask(spy, "leave")
    if way_out == "leaves before a restart":
        harness.restart()
    for again in (first(), spy_as("two"), spy_as(None)):
        assert harness.ask(again, "join", seat="red-1")["code"] == "not-allowed"
    assert harness.ask(guest("elsewhere"), "join", seat="red-1")["type"] == "seated"


def test_a_player_changes_sides_until_it_has_heard_its_team():
    harness, spy = anns_match(), spy_as("one")
    harness.ask(spy, "join", seat="red-1")
    assert harness.ask(spy, "move", seat="red-1", to="blue-2")["type"] == "seated"
    harness.ask(harness.creator, "chat", seat="blue-1", to="team", text="dive left")
    assert harness.ask(spy, "move", seat="blue-2", to="red-1")["code"] == "not-allowed"
    harness.ask(spy, "leave")
    assert harness.ask(spy_as("two"), "join")["seat"] == "blue-2"


def test_a_player_does_not_watch_everything_and_one_who_has_does_not_play():
    harness = anns_match(late_join=True, reveal_after_turns=1)
    assert harness.ask(spy_as("one"), "watch", all_seeing=True)["type"] == "roster"
    harness.ask(guest("bob's"), "join", seat="red-1")
    harness.start()
    harness.restart()
    assert harness.ask(spy_as("two"), "join")["code"] == "not-allowed"
    assert harness.ask(guest("bob's"), "watch", all_seeing=True)["code"] == "not-allowed"
    assert harness.ask(guest("bob's"), "watch")["type"] == "snapshot"


def test_a_seats_token_does_not_open_a_second_team():
    harness, spy = anns_match(), spy_as("one")
    harness.ask(spy, "join", seat="red-1")
    token = harness.ask(guest("bob's", "bob"), "join", seat="blue-2")["token"]
    assert harness.ask(spy, "resume", token=token)["code"] == "not-allowed"


@pytest.mark.parametrize("keys", ["ab", (None, None)])
def test_a_class_on_both_sides_takes_its_seats_home(keys):
    harness = LobbyHarness("duel", None, guest("school"))
    tokens = [harness.ask(guest("school", key), "join")["token"] for key in keys]
    for token in tokens:
        assert harness.ask(guest("home"), "resume", token=token)["type"] == "snapshot"


def test_a_player_with_no_key_comes_back_from_an_opponents_address():
    harness = anns_match()
    token = harness.ask(guest("train"), "join", seat="red-1")["token"]
    harness.ask(guest("home"), "join", seat="blue-2")
    assert harness.ask(guest("home"), "resume", token=token)["type"] == "roster"


def test_a_second_hello_with_another_token_does_not_open_a_second_team():
    harness, spy = anns_match(reveal_after_turns=1), holder("spy")
    harness.ask(spy, "join", seat="red-1")
    spy.player = holder("alias").player
    spy.token_players.add(spy.player)
    assert harness.ask(spy, "join", seat="blue-2")["code"] == "not-allowed"
    assert harness.ask(spy, "watch", all_seeing=True)["code"] == "not-allowed"


def test_a_host_on_both_sides_has_no_strangers_and_one_with_strangers_has_one_side():
    harness = anns_match()
    harness.ask(harness.creator, "join", seat="red-1")
    assert "two teams" in harness.ask(guest("bob's"), "join")["message"]
    harness.ask(harness.creator, "leave", seat="red-1")
    assert harness.ask(guest("bob's"), "join")["seat"] == "red-1"
    assert harness.ask(harness.creator, "join", seat="red-2")["code"] == "not-allowed"


@pytest.mark.parametrize(
    ("create", "peers"),
    [
        ({}, lambda: [guest("ann", key) for key in "abc"]),
        ({}, lambda: [holder(name, "club") for name in "abc"]),
        ({}, lambda: [Peer()] * 3),
        ({"private": True}, lambda: [guest("bob's")] * 3),
        ({"password": "tally-ho"}, lambda: [guest("bob's")] * 3),
    ],
    ids=["the host's class", "token holders", "loopback", "private", "password"],
)
def test_those_who_are_no_strangers_fill_both_sides_and_the_match_starts(create, peers):
    harness = LobbyHarness("dogfight", create, holder("ann"))
    for peer in (harness.creator, *peers()):
        assert harness.ask(peer, "join", password="tally-ho")["type"] == "seated"
    assert harness.match.state == "playing"


def test_a_kick_at_the_hosts_address_keeps_out_that_player_and_not_the_class():
    harness = anns_match()
    harness.ask(guest("ann", "bob"), "join", seat="red-1")
    harness.command("kick", seat="red-1")
    assert harness.ask(guest("ann", "bob"), "join")["code"] == "kicked"
    assert harness.ask(guest("ann", "cy"), "join")["type"] == "seated"


def test_a_room_that_unknown_guests_fill_waits_for_its_host():
    harness = anns_match()
    for address in "abc":
        harness.ask(guest(address), "join")
    harness.wait(3600)
    assert (harness.match.state, harness.match.info().open_seats) == ("waiting", [])
    assert harness.ask(harness.creator, "start")["type"] == "started"


def test_what_a_match_remembers_is_bounded_and_one_address_cannot_use_it_up():
    harness = anns_match(late_join=True, reveal_after_turns=1)
    harness.start()
    for number in range(MAX_REMEMBERED + 1):
        harness.ask(spy_as(str(number)), "watch", all_seeing=True)
    assert harness.ask(guest("bob's"), "join")["type"] == "seated"
    for number in range(MAX_REMEMBERED + 1):
        harness.ask(guest(number), "watch", all_seeing=True)
    harness.restart()
    assert len(harness.match.past_access) == MAX_REMEMBERED
    assert harness.ask(guest(MAX_REMEMBERED), "join")["code"] == "not-allowed"
