"""Who may have a hint, and how often one is worked out."""

import pytest

from furball.protocol import ErrorCode, Refusal
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, deliver, holder


def alone(scenario="duel", **create):
    harness = LobbyHarness(scenario, create)
    peer = harness.seated("blue-1")
    harness.start()
    return harness, peer


def requests_made(harness, peer):
    message = {"type": "hint", "match": harness.id, "seat": "blue-1"}
    return [request for _, request in harness.run(deliver, harness.lobby, peer, message).hint_requests]


def test_hints_are_worked_out_once_a_turn_and_again_after_a_failure():
    harness, peer = alone()
    assert harness.roster(peer)["hints"]
    [request] = requests_made(harness, peer)
    assert requests_made(harness, peer) == []
    assert harness.ask(peer, "hint", seat="blue-1")["retry_ms"]
    request.answer = Refusal(ErrorCode.INTERNAL, "it failed")
    assert harness.ask(peer, "hint", seat="blue-1")["code"] == "internal"
    [request] = requests_made(harness, peer)
    request.answer = []
    assert "retry_ms" not in harness.ask(peer, "hint", seat="blue-1")
    harness.order(peer, "blue-1")
    harness.answer_order_requests()
    assert [request.turn for request in requests_made(harness, peer)] == [2]


def test_a_seat_that_waits_too_long_is_told_so_and_the_work_goes_on():
    harness, peer = alone()
    [request] = requests_made(harness, peer)
    for _ in range(2):
        assert harness.ask(peer, "hint", seat="blue-1")["retry_ms"]
        harness.wait(7)
        assert harness.ask(peer, "hint", seat="blue-1")["retry_ms"]
        harness.wait(2)
        assert harness.ask(peer, "hint", seat="blue-1")["code"] == "not-ready"
    assert requests_made(harness, peer) == []
    request.answer = []
    harness.wait(9)
    assert harness.ask(peer, "hint", seat="blue-1").keys().isdisjoint({"code", "retry_ms"})


def test_only_the_seat_itself_may_ask():
    harness, peer = alone()
    assert harness.ask(peer, "hint", seat="red-1")["code"] == "wrong-seat"
    assert harness.ask(harness.watcher(), "hint", seat="blue-1")["code"] == "wrong-seat"


@pytest.mark.parametrize("other", ["blue-2", "red-1"])
def test_there_are_none_until_another_player_has_left_for_good(other):
    harness = LobbyHarness("dogfight")
    peer, friend = harness.seated("blue-1"), harness.seated(other)
    harness.start()
    harness.drop(friend)
    harness.wait(31)
    assert "another seat is held" in harness.ask(peer, "hint", seat="blue-1")["message"]
    assert "hints" not in harness.roster(peer)
    harness.ask(harness.resumed(other), "leave", seat=other)
    assert harness.roster(peer)["hints"]
    assert harness.ask(peer, "hint", seat="blue-1")["type"] == "hinted"
    assert harness.ask(Peer(), "join", seat=other)["code"] == "already-started"


def test_there_are_none_where_someone_could_join_later():
    harness, peer = alone(late_join=True)
    assert "can still join" in harness.ask(peer, "hint", seat="blue-1")["message"]


def test_there_are_none_on_the_ladder_even_against_a_pilot():
    harness, peer = LobbyHarness(), holder("Ada")
    seated = harness.send(peer, "queue")
    harness.id = seated["match"]
    harness.wait(10)
    assert "rated" in harness.ask(peer, "hint", seat=seated["seat"])["message"]
