"""Starting a match, pausing it and resolving its turns."""

from itertools import permutations

from tests.server.lobby_harness import LobbyHarness, duel, token_of

DAY = 24 * 3600


def test_a_pause_stops_the_clock_and_the_turn():
    harness, blue, red = duel()
    harness.wait(10)
    harness.command("pause")
    harness.wait(DAY)
    harness.order(blue, "blue-1")
    harness.command("pause", paused=False)
    assert [clock.get("deadline_ms") for clock in harness.got(red, "clock")] == [None, 20_000]
    harness.command("pause")
    harness.order(red, "red-1")
    assert (harness.game.turn, harness.order_requests) == (1, [])
    harness.command("pause", paused=False)
    assert harness.game.turn == 2


def test_a_full_match_starts_unasked_and_turns_once_everyone_has_ordered():
    harness, blue, red = duel()
    [snapshot] = harness.got(blue, "snapshot")
    assert (snapshot["turn"], snapshot["deadline_ms"], snapshot["view"]["seat"]) == (1, 30_000, "blue-1")
    assert "events" not in snapshot["view"]
    received_by_red = len(harness.received[red])
    assert harness.order(blue, "blue-1")["type"] == "accepted"
    assert len(harness.received[red]) == received_by_red
    harness.order(red, "red-1")
    assert [delta["turn"] for delta in harness.got(blue, "delta")] == [2]
    assert harness.order_requests == []


def test_any_arrival_order_gives_one_turn():
    turns = []
    for seats in list(permutations(["blue-1", "blue-2", "red-1", "red-2"]))[::5]:
        harness = LobbyHarness("dogfight")
        peers = {seat: harness.seated(seat) for seat in seats}
        for seat in seats:
            harness.order(peers[seat], seat)
        [delta] = harness.got(peers["red-1"], "delta")
        turns.append((delta["patch"], delta["events"]))
    assert all(turn == turns[0] for turn in turns)


def test_without_a_clock_a_match_waits():
    harness, blue, _ = duel(create={"turn_seconds": 0})
    harness.wait(1e7)
    assert "deadline_ms" not in harness.got(blue, "snapshot")[0]
    assert (harness.game.turn, harness.order_requests) == (1, [])


def read(harness, peer, seat, reading=True):
    """Start or stop reading how to play, and return the seconds that are then left."""
    harness.ask(peer, "resume", seat=seat, token=token_of(seat), reading=reading)
    return harness.ask(peer, "peek", seat=seat, token=token_of(seat))["deadline_ms"] / 1000


def test_the_deadline_waits_for_the_last_reader_and_then_leaves_a_whole_turn():
    harness, blue, red = duel()
    assert [read(harness, blue, "blue-1"), read(harness, red, "red-1")] == [120, 120]
    harness.wait(40)
    assert [read(harness, blue, "blue-1", False), read(harness, red, "red-1", False)] == [80, 30]
    assert [clock["deadline_ms"] for clock in harness.got(blue, "clock")] == [120_000, 30_000]
    harness.order(blue, "blue-1")
    harness.order(red, "red-1")
    assert read(harness, red, "red-1") == 30 + 50


def test_reading_delays_a_whole_match_by_90_seconds_at_most_even_across_a_restart():
    harness, blue, red = duel()
    harness.order(blue, "blue-1")
    assert read(harness, blue, "blue-1") == 30
    for waited in range(0, 120, 20):
        read(harness, red, "red-1", False)
        assert read(harness, red, "red-1") == 120 - waited
        harness.wait(20)
    harness.answer_order_requests()
    harness.restart()
    assert (harness.game.turn, read(harness, harness.resumed("red-1"), "red-1")) == (2, 30)
