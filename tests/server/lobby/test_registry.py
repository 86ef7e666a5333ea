"""The limits on live matches, their expiry and their failure."""

import pytest

from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness


def test_one_client_cannot_fill_the_server_by_reconnecting():
    harness = LobbyHarness(max_matches_per_client=2)
    made = [harness.send(Peer(quota_key="ann"), "create") for _ in range(2)]
    harness.restart()
    assert harness.send(Peer(quota_key="ann"), "quick")["code"] == "server-full"
    assert harness.send(Peer(quota_key="bob"), "create")["type"] == made[0]["type"] == "created"
    harness.wait(3_600)
    assert harness.send(Peer(quota_key="ann"), "create")["type"] == "created"


def test_a_match_expires_only_with_nobody_connected():
    harness = LobbyHarness(idle_seconds=100)
    watcher = harness.watcher()
    for peer in (harness.creator, watcher):
        harness.wait(1_000)
        harness.drop(peer)
    harness.wait(99)
    assert harness.id in harness.lobby.matches
    harness.wait(1)
    assert (harness.lobby.matches, harness.journal.stored, harness.journal.done) == ({}, {}, {})


def test_a_full_server_refuses_a_match_until_one_has_finished():
    harness = LobbyHarness(max_matches=1)
    assert harness.send(Peer(), "create")["code"] == "server-full"
    harness.start()
    harness.play_out()
    assert [harness.send(Peer(), "create")["match"]] == list(harness.lobby.matches)


def test_a_turn_that_cannot_resolve_ends_only_its_own_match(monkeypatch):
    harness = LobbyHarness()
    other = harness.send(Peer(), "create")["match"]
    blue, red = harness.seated("blue-1"), harness.seated("red-1")
    monkeypatch.setattr(type(harness.game), "step", lambda game, orders: 1 / 0)
    harness.order(blue, "blue-1")
    harness.order(red, "red-1")
    assert harness.got(blue, "left")[0]["reason"] == "failed"
    assert harness.replay().result.reason == "failed"
    assert list(harness.lobby.matches) == [other]


@pytest.mark.parametrize("kind", ["create", "quick", "queue", "rematch"])
def test_no_match_is_made_while_the_disk_is_low_and_those_under_way_finish(kind):
    harness = LobbyHarness()
    blue = harness.seated("blue-1", name="ann", verified=True)
    harness.journal.low_on_space = True
    harness.start()
    harness.play_out()
    refused = harness.ask(blue, kind)
    assert (refused["code"], "disk space" in refused["message"]) == ("server-full", True)
    harness.journal.low_on_space = False
    assert harness.ask(blue, kind)["type"] != "error"
