"""Matches that nobody is connected to: out of memory, and kept for 30 days."""

import pytest

from furball import Game, verify_replay
from furball.protocol import Peek, Refusal
from furball_server.effects import Effects, Peer
from furball_server.lobby import expiry, server_info
from tests.server.lobby_harness import LobbyHarness, deliver, guest, holder
from tests.server.sockets import raw_client, running_server, until

HOUR, DAY = 3600, 24 * 3600


def idle_duel(turn_seconds=0, bank_seconds=0, **settings):
    """In its second turn, for which Ann has ordered."""
    create = {"turn_seconds": turn_seconds, "bank_seconds": bank_seconds, "private": True}
    harness, bob = LobbyHarness("duel", create, holder("ann"), **settings), guest("away", "bob")
    ann = harness.creator
    for peer in (ann, bob):
        harness.ask(peer, "join")
    for peer, seat in ((ann, "blue-1"), (bob, "red-1"), (ann, "blue-1")):
        harness.order(peer, seat)
    harness.drop(ann, bob)
    harness.wait(HOUR)
    assert (harness.lobby.matches, harness.journal.stored) == ({}, {})
    return harness


def test_an_idle_match_is_listed_to_its_players_takes_no_slot_and_comes_back_whole():
    harness = idle_duel(max_matches=1)
    harness.restart()
    harness.wait(29 * DAY)
    other = harness.send(creator := Peer(), "create")["match"]
    assert harness.ask(holder("ann"), "resume")["code"] == "server-full"
    harness.send(creator, "leave", match=other)
    assert harness.mine(holder("ann")) == {harness.id: {"seats": ["blue-1"], "host": True}}
    assert harness.mine(guest("home", "bob")) == {harness.id: {"seats": ["red-1"], "owing": ["red-1"]}}
    with pytest.raises(Refusal, match="not over"):
        harness.replay()
    bob = guest("home", "bob")
    assert harness.ask(bob, "resume")["turn"] == 2
    harness.order(bob, "red-1")
    assert (harness.restart().turn, harness.journal.idle_rows) == (3, {})


@pytest.mark.parametrize(("turn_seconds", "turns"), [(0, 1), (7 * DAY, 3)])
def test_it_is_abandoned_after_30_days_with_its_replay(turn_seconds, turns):
    harness = idle_duel(turn_seconds)
    harness.wait_until(30 * DAY - 1)
    assert (harness.lobby.matches, harness.journal.done) == ({}, {})
    harness.wait_until(36 * DAY)
    verify_replay(replay := harness.replay())
    assert (replay.result.reason, replay.turns, harness.journal.idle_rows) == ("abandoned", turns, {})
    assert list(harness.mine(holder("ann"), finished=True)) == [harness.id]


def test_pilots_fly_three_unattended_turns_and_the_clock_then_waits_for_a_player():
    harness = idle_duel(DAY)
    harness.wait_until(29 * DAY)
    harness.watcher()
    harness.restart()
    watcher = harness.watcher()
    snapshot = harness.ask(holder("ann"), "resume")
    assert (snapshot["turn"], snapshot["deadline_ms"]) == (4, 1000 * DAY)
    assert harness.got(watcher, "clock")[0]["deadline_ms"] == 1000 * DAY
    harness.wait_until(30 * DAY + 1)
    assert harness.game.turn == 5


def test_loading_it_gives_a_late_player_no_more_time():
    harness = idle_duel(DAY, HOUR)
    for seconds in (1, 2):
        harness.wait_until(DAY + HOUR + seconds)
    assert harness.lobby.matches == {}
    assert harness.ask(holder("ann"), "peek")["info"]["turn"] == 3


def test_a_deadline_waits_while_the_server_is_full():
    harness = idle_duel(DAY, max_matches=1)
    other = harness.send(Peer(), "create")["match"]
    assert not harness.lobby.load_due(2 * DAY, Effects())
    assert list(harness.lobby.matches) == [other]


def test_a_strangers_request_neither_keeps_it_in_memory_nor_puts_off_its_end():
    harness = idle_duel()
    harness.wait(29 * DAY)
    assert harness.ask(guest("elsewhere"), "peek")["code"] == "wrong-token"
    harness.wait(60)
    assert harness.journal.idle_rows[harness.id].wake_at == 30 * DAY


def test_it_is_played_again_a_turn_at_a_time_before_the_request_that_needs_it(monkeypatch):
    harness = idle_duel(DAY)
    harness.wait_until(3.5 * DAY)
    request = Peek(match=harness.id)
    assert [harness.lobby.prepare(request, harness.now) for _ in range(4)] == [True] * 3 + [False]
    monkeypatch.delattr(Game, "step")
    assert harness.ask(holder("ann"), "peek")["info"]["turn"] == 4


def test_it_counts_against_whoever_loads_it():
    harness = idle_duel(max_matches_per_client=1)
    harness.send(holder("ann"), "create")
    assert harness.ask(holder("ann"), "resume")["code"] == "server-full"
    assert harness.ask(bob := guest("away", "bob"), "resume")["type"] == "snapshot"
    assert harness.send(bob, "create")["code"] == "server-full"


def test_a_match_that_is_loaded_and_ended_is_not_loaded_again_before_its_rows_are_stored():
    harness, effects = idle_duel(), Effects()
    for _ in range(2):
        deliver(harness.lobby, guest("away", "bob"), {"type": "peek", "match": harness.id}, HOUR, effects)
        if harness.id in harness.lobby.matches:
            harness.lobby.registry.abort(harness.match, "failed", effects)
    assert [message.info.state for _, message in effects.messages] == ["playing", "over"]


def test_a_damaged_idle_match_is_set_aside_with_its_row():
    harness = idle_duel()
    harness.journal.idle_rows[harness.id] = harness.journal.idle_rows[harness.id]._replace(stored=b"\xc1")
    assert "could not be restored" in harness.ask(holder("ann"), "resume")["message"]
    assert harness.journal.damaged == set(harness.journal.idle_rows) == {harness.id}


def test_the_pages_of_a_players_matches_go_on_into_the_idle_ones(monkeypatch):
    monkeypatch.setattr(server_info, "MAX_LISTED", 2)
    harness, made, seen = LobbyHarness(), [], []
    for number in range(6):
        made.append(harness.send(ann := holder("ann"), "create")["match"])
        harness.send(ann, "join", match=made[-1])
        harness.drop(ann)
        harness.wait(HOUR if number < 3 else 0)
    while page := harness.mine(holder("ann"), before=seen[-1] if seen else None):
        seen += page
    assert seen == made[::-1]


async def test_a_server_restarts_without_its_idle_matches_and_they_play_on(tmp_path):
    async with running_server(data=tmp_path, idle_seconds=0) as server:
        async with raw_client(server) as player:
            await player.ask("hello", "welcome", key="k" * 16)
            match = await player.duel(turn_seconds=0)
            await player.play_turn(match)
        await until(lambda: not server.runtime.lobby.matches)
    async with running_server(data=tmp_path) as server, raw_client(server) as player:
        await player.ask("hello", "welcome", key="k" * 16)
        [listed] = (await player.ask("list", "matches", mine=True))["matches"]
        assert (listed["mine"]["owing"], server.runtime.lobby.matches) == (["blue-1", "red-1"], {})
        for seat in listed["mine"]["seats"]:
            assert (await player.resume(match, seat))["turn"] == 2
        await player.play_turn(match)
    async with running_server(data=tmp_path) as server:
        assert server.runtime.lobby.matches[match].turn.number == 3


async def test_a_server_loads_an_idle_match_whose_time_has_come(monkeypatch):
    monkeypatch.setattr(expiry, "LEAST_IN_MEMORY_SECONDS", 0)
    monkeypatch.setattr(expiry, "KEPT_SECONDS", 0.2)
    async with running_server(idle_seconds=0) as server:
        async with raw_client(server) as player:
            match = await player.duel(turn_seconds=0)
            await player.play_turn(match)
        archive = server.runtime.journal.archive
        await until(lambda: archive.idle(match))
        await until(lambda: archive.finished(match))
        assert (archive.finished(match).info.reason, archive.idle(match)) == ("abandoned", None)
