"""Recalling earlier turns: each seat and watcher gets what it was sent at the time, and no more."""

import pytest
from msgspec.structs import replace

from furball import load_scenario, verify_replay
from furball.protocol import JSON, MAX_FRAME_BYTES, Recalled
from furball_server.effects import Peer
from furball_server.net.send_queue import encode_reply
from tests.server.lobby_harness import LobbyHarness, duel


def sent(harness, peer):
    return [it["events"] for it in harness.received[peer] if it["type"] in ("snapshot", "delta")]


def recalled(harness, peer, turns, **fields):
    return [harness.ask(peer, "recall", turn=turn, **fields)["events"] for turn in range(turns)]


def fly(harness, turns):
    for _ in range(turns):
        harness.wait(30)
        harness.answer_order_requests()


def test_a_seat_and_a_watcher_recall_what_they_were_sent_and_an_all_seeing_one_nothing_early():
    harness = LobbyHarness("dawn-patrol", create={"reveal_after_turns": 3})
    blue, red = harness.seated("blue-1"), harness.seated("red-1")
    live, late = harness.watcher(), harness.watcher(all_seeing=True)
    harness.start()
    assert recalled(harness, late, 1) == sent(harness, live)
    fly(harness, 12)
    turns = harness.game.turn
    assert recalled(harness, blue, turns, seat="blue-1") == sent(harness, blue) != sent(harness, red)
    assert recalled(harness, red, turns, seat="red-1") == sent(harness, red)
    assert recalled(harness, live, turns) == sent(harness, live)
    assert recalled(harness, late, turns) == sent(harness, late)[1:] + sent(harness, live)[-3:]
    assert [it.get("all_seeing") for it in harness.got(late, "snapshot")] == [None, True]

    assert harness.ask(live, "recall", turn=turns)["code"] == "wrong-turn"
    for peer, fields in ((blue, {"seat": "red-1"}), (blue, {}), (live, {"seat": "red-1"}), (Peer(), {})):
        assert harness.ask(peer, "recall", turn=1, **fields)["code"] == "wrong-seat"


def test_after_the_end_a_seat_recalls_its_own_events_and_a_watcher_all():
    harness, blue, _ = duel()
    harness.play_out()
    replay = harness.replay()
    everything = [[event for _, event in entry.events] for entry in (replay.header, *replay.entries)]
    assert recalled(harness, blue, replay.turns + 1, seat="blue-1") == sent(harness, blue) != everything
    assert recalled(harness, harness.watcher(), replay.turns + 1) == everything


@pytest.mark.parametrize("way", [1, -1])
def test_a_team_with_no_seats_counts_in_who_heard_what(way):
    strafe = load_scenario("strafe")
    harness = LobbyHarness("raid", scenarios={"raid": replace(strafe, teams=strafe.teams[::way])})
    blue, watcher = harness.seated("blue-1"), harness.watcher()
    harness.start()
    fly(harness, 4)
    assert recalled(harness, blue, 5, seat="blue-1") == sent(harness, blue) != sent(harness, watcher)
    assert recalled(harness, watcher, 5) == sent(harness, watcher)
    harness.play_out()
    assert recalled(harness, blue, harness.replay().turns + 1, seat="blue-1") == sent(harness, blue)


def test_a_turn_too_big_for_a_frame_is_split():
    events = [{"kind": "x" * 1000}] * 100
    parts = encode_reply(Recalled(match="m", turn=1, events=events), JSON)
    assert max(map(len, parts)) <= MAX_FRAME_BYTES
    assert [event for part in parts for event in JSON.decode(part)[0]["events"]] == events


def test_the_replay_credits_a_late_joiner_from_their_first_turn_even_across_a_restart():
    harness = LobbyHarness(create={"late_join": True, "fill": "pursuit"})
    harness.seated("blue-1")
    harness.start()
    fly(harness, 2)
    joined = harness.game.turn
    harness.seated("red-1", name="Bo")
    fly(harness, 2)
    harness.restart()
    harness.play_out()
    replay = harness.replay()
    assert [replay.pilots_in(turn)["red-1"] for turn in (joined - 1, joined)] == ["pursuit", "Bo"]
    assert replay.credits()["red-1"] == "pursuit, then Bo"
    verify_replay(replay)
