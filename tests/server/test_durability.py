"""No message leaves before its commit, and nothing is lost when the disk is slow or full."""

import json
import sqlite3
import threading
import time
from contextlib import closing, contextmanager

import pytest

from furball.replay.reader import Replay
from furball.replay.resimulate import verify_replay
from furball_server.journal import monitor, writer
from furball_server.runtime import runtime as runtime_module
from tests.server.sockets import (
    RawClient,
    http_get,
    open_socket,
    raw_client,
    running_server,
    stalled_disk,
    token,
    until,
)


@pytest.fixture
def quick_ticks(monkeypatch):
    monkeypatch.setattr(monitor, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(monitor, "STALLED_TICKS", 10**6)


@contextmanager
def full_disk(server):
    """No file of this process can grow, or be written past its start."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    wal = server.runtime.journal.folder / "journal.sqlite-wal"
    resource.setrlimit(resource.RLIMIT_FSIZE, (wal.stat().st_size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


async def until_more(count, more):
    """Wait until `count()` has risen by so many."""
    wanted = count() + more
    await until(lambda: count() >= wanted)


def count_commit_attempts(journal):
    """Return a list that grows with each commit that the writer tries."""
    attempts, commit = [], journal.commit
    journal.commit = lambda statements: attempts.append(None) or commit(statements)
    return attempts


async def test_a_message_waits_for_the_rows_that_it_tells_of_and_for_no_others():
    async with running_server() as server, raw_client(server) as player, raw_client(server) as other:
        match, elsewhere = await player.duel(), await other.duel()
        with stalled_disk(server):
            await player.order(match, "blue-1")
            await player.send("hello")
            await until(lambda: server.runtime.writer.writing)
            await player.order(match, "red-1")
            await other.ask("peek", "peeked", match=elsewhere, seat="red-1", token=token("red-1"))
            await other.send("watch", match=match)
            assert await player.is_silent() and await other.is_silent()
        kinds = [(await player.receive("accepted", "welcome", "delta"))["type"] for _ in range(5)]
        assert kinds == ["accepted", "welcome", "accepted", "delta", "delta"]
        assert (await other.receive("snapshot"))["turn"] == 2


@pytest.mark.parametrize("over", [False, True])
async def test_a_burst_of_chat_is_stored_once_and_stops_no_clock(over):
    async with running_server() as server, raw_client(server) as talker:
        created = await talker.ask("create", "created", scenario="duel", fill="pursuit")
        match = created["match"]
        await talker.ask("watch", "roster", match=match)
        if over:
            await talker.send("start", match=match, token=created["token"])
            await talker.receive("result")
        with stalled_disk(server):
            await talker.ws.send(json.dumps([{"type": "chat", "match": match, "text": "hi"}] * 200))
            await until(lambda: server.runtime.writer.writing)
            assert (len(server.runtime.writer.writing.rows), server.runtime.healthy) == (1, True)
        while (await talker.receive("said"))["number"] < 200:
            pass
        async with raw_client(server) as latecomer:
            await latecomer.send("watch", match=match)
            assert (await latecomer.receive("said"))["number"] == 191


async def test_neither_a_replay_nor_a_listing_shows_an_ending_that_is_not_committed(monkeypatch):
    monkeypatch.setattr(runtime_module, "COMMIT_WAIT_SECONDS", 0.05)
    async with running_server() as server, raw_client(server) as creator, raw_client(server) as other:
        created = await creator.ask("create", "created", scenario="duel")
        match = created["match"]
        with stalled_disk(server):
            await creator.send("start", match=match, token=created["token"])
            await until(lambda: match not in server.runtime.lobby.matches)
            await other.send("list", finished=True)
            assert (
                await http_get(server.port, f"/replays/{match}")
            ).status == 503 and await other.is_silent()
        assert [info["match"] for info in (await other.receive("matches"))["matches"]] == [match]
        assert (await http_get(server.port, f"/replays/{match}")).status == 200


async def test_a_full_disk_stops_the_clock_loses_nothing_and_mends_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    async with (
        running_server(data=tmp_path) as server,
        raw_client(server) as player,
        raw_client(server) as other,
    ):
        runtime = server.runtime
        match = await player.duel(turn_seconds=600)
        hurried = await other.duel(["blue-1"], turn_seconds=600)
        attempts = count_commit_attempts(runtime.journal)
        with full_disk(server):
            order = await player.order(match, "blue-1")
            await until(lambda: not runtime.healthy)
            stopped_at = runtime.clock.now()
            assert (await http_get(server.port, "/healthz")).status == 503
            await other.order(hurried, "blue-1", id=7)
            refusal = await other.receive("error")
            assert (refusal["code"], refusal["id"]) == ("unavailable", 7)
            await other.ask("hello", "welcome")
            await until_more(lambda: len(attempts), 3)
            assert runtime.clock.now() == stopped_at and await player.is_silent()
        await player.receive("accepted")
        assert (await http_get(server.port, "/healthz")).status == 200 and runtime.clock.now() > stopped_at
        await other.play_turn(hurried, ["blue-1"])
    async with running_server(data=tmp_path) as server, raw_client(server) as player:
        assert (await player.resume(match, "blue-1"))["order"] == order
        await player.resume(match, "red-1")
        await player.play_out(match)
        verify_replay(Replay((await http_get(server.port, f"/replays/{match}")).body))


async def test_deadlines_and_pilots_wait_while_the_disk_hangs(monkeypatch):
    monkeypatch.setattr(monitor, "TICK_SECONDS", 0.05)
    async with running_server() as server, raw_client(server) as player:
        runtime = server.runtime
        match = await player.duel(["blue-1"], turn_seconds=0.05)
        with stalled_disk(server), monkeypatch.context() as patch:
            patch.setattr(monitor, "STALLED_TICKS", 1)
            await until(lambda: not runtime.healthy)
            waiting_bytes, turn = runtime.writer.waiting_bytes, runtime.lobby.matches[match].turn.number
            await until(lambda: match not in runtime.clock.timers)  # its deadline's timer has fired
            assert (runtime.writer.waiting_bytes, runtime.lobby.matches[match].turn.number) == (
                waiting_bytes,
                turn,
            )
        assert (await player.receive("result"))["turns"] > turn


async def test_a_disk_that_hangs_fails_the_health_check_and_cannot_hold_up_the_exit(monkeypatch):
    monkeypatch.setattr(monitor, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(runtime_module, "DRAIN_SECONDS", 0.01)
    monkeypatch.setattr(runtime_module, "WRITER_EXIT_SECONDS", 0.01)
    gate = threading.Event()
    async with running_server() as server, raw_client(server) as player:
        server.runtime.journal.commit = lambda statements: gate.wait(30)
        await player.send("create")
        await until(lambda: not server.runtime.healthy)
    assert server.runtime.journal.stuck
    gate.set()


async def test_the_end_commits_and_answers_what_it_has_taken(tmp_path):
    async with running_server(data=tmp_path) as server:
        player = RawClient(await open_socket(server.url))
        match = await player.duel()
        journal = server.runtime.journal
        journal.commit = lambda statements, commit=journal.commit: time.sleep(0.1) or commit(statements)
        order = await player.order(match, "blue-1")
        await until(lambda: server.runtime.writer.writing)
    await player.receive("accepted")
    async with running_server(data=tmp_path) as server, raw_client(server) as player:
        assert (await player.resume(match, "blue-1"))["order"] == order


async def test_the_clock_is_stored_while_nothing_happens_and_goes_on_from_there(tmp_path, quick_ticks):
    async with running_server(data=tmp_path) as server, raw_client(server) as player:
        runtime = server.runtime
        await player.duel()
        idle_from = runtime.clock.now()
        with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as stored:
            await until(lambda: stored.execute("SELECT max(at) FROM log").fetchone()[0] > idle_from)
    async with running_server(data=tmp_path) as server:
        assert server.runtime.journal.clock == runtime.clock.now() <= server.runtime.clock.now()
