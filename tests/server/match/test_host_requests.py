"""What the creator may do, and what happens when the creator has gone."""

import pytest

from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, duel, token_of

DAY = 24 * 3600


@pytest.mark.parametrize("paused", [False, True])
def test_a_creator_who_vanishes_strands_nobody(paused):
    harness = LobbyHarness()
    guest = harness.seated("blue-1")
    if paused:
        harness.start()
        harness.command("pause")
    harness.wait(DAY)
    harness.drop(harness.creator)
    assert harness.got(guest, "roster")[-1]["starts_in_ms"] == 300_000
    harness.wait(300)
    roster = harness.got(guest, "roster")[-1]
    assert (roster["state"], "paused" in roster) == ("playing", False)


def test_a_creator_who_resumes_its_seat_is_back():
    harness = LobbyHarness("dogfight")
    harness.ask(harness.creator, "join", seat="blue-1", token=token_of("blue-1"))
    harness.seated("red-1")
    harness.restart()
    harness.resumed("blue-1")
    harness.wait(DAY)
    assert harness.match.state == "waiting"


def test_only_the_creator_fills_kicks_and_pauses():
    harness, _, red = duel()
    for kind in ("fill", "kick", "pause"):
        refused = harness.ask(red, kind, token=token_of("red-1"), seat="blue-1", pilot="random")
        assert refused["code"] == "wrong-token"
    assert harness.command("fill", seat="red-1", pilot="bot.py:Bot")["code"] == "unknown-pilot"
    harness.command("fill", seat="red-1", pilot="random")
    harness.command("kick", seat="red-1")
    assert (harness.got(red, "left")[0]["reason"], red.matches) == ("kicked", set())
    assert [(request.seat, request.pilot) for request in harness.order_requests] == [("red-1", "random")]
    assert harness.ask(red, "resume", seat="red-1", token=token_of("red-1"))["code"] == "wrong-token"


def test_only_the_creator_starts_a_match_and_then_nobody_joins():
    harness = LobbyHarness()
    assert harness.ask(Peer(), "start", token="guess")["code"] == "wrong-token"
    assert [harness.start()["type"] for _ in range(2)] == ["started", "started"]
    assert [request.seat for request in harness.order_requests] == ["blue-1", "red-1"]
    assert harness.ask(Peer(), "join")["code"] == "already-started"
