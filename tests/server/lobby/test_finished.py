"""Matches that are over."""

import pytest
from msgspec.structs import replace

from furball import load_scenario
from furball.protocol import Refusal
from furball_server.effects import Peer
from furball_server.lobby.finished import MAX_FOLLOWED
from tests.server.lobby_harness import LobbyHarness, duel

BLUE_TOKEN = f"{'blue-1':-<16}"


def test_a_connection_follows_only_its_latest_finished_matches():
    harness, fleet = LobbyHarness(scenarios={"brief": replace(load_scenario("duel"), turn_limit=1)}), Peer()
    for _ in range(MAX_FOLLOWED + 3):
        made = harness.send(fleet, "create", scenario="brief")
        harness.send(fleet, "watch", match=made["match"])
        harness.send(fleet, "start", match=made["match"], token=made["token"])
        harness.answer_order_requests()
    assert (len(harness.lobby.finished.followers), fleet.matches) == (MAX_FOLLOWED, set())
    harness.drop(fleet)
    assert harness.lobby.finished.followers == {}


def test_a_finished_match_is_listed_and_its_replay_needs_its_password():
    harness = LobbyHarness(create={"password": "tally-ho"})
    with pytest.raises(Refusal, match="not over"):
        harness.replay("tally-ho")
    harness.start()
    harness.play_out()
    [listed] = harness.send(Peer(), "list", finished=True)["matches"]
    assert listed["reason"] == harness.replay("tally-ho").result.reason
    with pytest.raises(Refusal, match="wrong password"):
        harness.replay("tally")


def test_a_finished_match_leaves_memory_and_still_gives_its_result():
    harness, late = LobbyHarness(), Peer()
    harness.seated("blue-1")
    harness.start()
    harness.play_out()
    harness.ask(late, "resume", seat="blue-1", token=BLUE_TOKEN)
    assert [message["type"] for message in harness.received[late]] == ["roster", "snapshot", "result"]
    assert (harness.lobby.matches, late.matches) == ({}, set())


def test_leaving_a_finished_match_stops_its_messages_and_keeps_the_seats_token():
    harness, blue, red = duel()
    harness.play_out()
    for seat in ("red-1", "green-1", "blue-1"):
        assert harness.ask(blue, "leave", seat=seat)["type"] == "left"
    harness.ask(red, "chat", seat="red-1", text="gone?")
    assert (harness.got(blue, "said"), blue.finished, red.finished) == ([], [], [harness.id])
    assert harness.got(harness.resumed("blue-1"), "said")[0]["text"] == "gone?"
