import asyncio
import json
import threading
import time
from contextlib import contextmanager

import pytest

from furball.replay.reading import Replay
from furball.replay.verify import verify_replay
from furball_server import host as hosts
from furball_server.journal import keeper, writer
from tests.server.raw import Caller, calling, get, raw, serving, token, until


@pytest.fixture
def quick_ticks(monkeypatch):
    monkeypatch.setattr(keeper, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(keeper, "STALLED_TICKS", 10**6)


@contextmanager
def stalled(server):
    """The disk takes no commit until the block ends."""
    journal, gate = server._host.journal, threading.Event()
    commit = journal.commit
    journal.commit = lambda plan: gate.wait(30) and commit(plan)
    try:
        yield
    finally:
        del journal.commit
        gate.set()


@contextmanager
def full(server):
    """No file of this process can grow, or be written past its start."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    wal = server._host.journal.folder / "journal.sqlite-wal"
    resource.setrlimit(resource.RLIMIT_FSIZE, (wal.stat().st_size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


async def silent(caller):
    """Nothing has come by the time that a ping is answered."""
    await (await caller.ws.ping())
    return not len(caller.ws.recv_messages.frames)


async def test_a_message_waits_for_the_rows_that_it_tells_of_and_for_no_others():
    async with serving() as server, calling(server) as player, calling(server) as other:
        match, elsewhere = await player.duel(), await other.duel()
        with stalled(server):
            await player.order(match, "blue-1")
            await player.send("hello")
            await until(lambda: server._host.writer.writing)
            await player.order(match, "red-1")
            await other.ask("peek", "peeked", match=elsewhere, seat="red-1", token=token("red-1"))
            await other.send("watch", match=match)
            assert await silent(player) and await silent(other)
        kinds = [(await player.hear("accepted", "welcome", "delta"))["type"] for _ in range(5)]
        assert kinds == ["accepted", "welcome", "accepted", "delta", "delta"]
        assert (await other.hear("snapshot"))["turn"] == 2


@pytest.mark.parametrize("over", [False, True])
async def test_a_burst_of_chat_is_stored_once_and_stops_no_clock(monkeypatch, over):
    monkeypatch.setattr(keeper, "MAX_WAITING_BYTES", 200_000)
    async with serving() as server, calling(server) as talker:
        created = await talker.ask("create", "created", scenario="duel", fill="pursuit")
        match = created["match"]
        await talker.ask("watch", "roster", match=match)
        if over:
            await talker.send("start", match=match, token=created["token"])
            await talker.hear("result")
        with stalled(server):
            await talker.ws.send(json.dumps([{"type": "chat", "match": match, "text": "hi"}] * 200))
            await until(lambda: server._host.writer.writing)
            assert (len(server._host.writer.writing.rows), server._host.healthy) == (1, True)
        while (await talker.hear("said"))["number"] < 200:
            pass
        async with calling(server) as latecomer:
            await latecomer.send("watch", match=match)
            assert (await latecomer.hear("said"))["number"] == 191


async def test_neither_a_replay_nor_a_listing_shows_an_ending_that_is_not_committed(monkeypatch):
    monkeypatch.setattr(hosts, "SETTLE_SECONDS", 0.05)
    async with serving() as server, calling(server) as creator, calling(server) as other:
        created = await creator.ask("create", "created", scenario="duel")
        match = created["match"]
        with stalled(server):
            await creator.send("start", match=match, token=created["token"])
            await until(lambda: match not in server._host.lobby.matches)
            await other.send("list", finished=True)
            assert (await get(server, f"/replays/{match}"))[0] == 503 and await silent(other)
        assert [info["match"] for info in (await other.hear("matches"))["matches"]] == [match]
        assert (await get(server, f"/replays/{match}"))[0] == 200


async def test_a_full_disk_stops_the_clock_loses_nothing_and_mends_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    async with serving(data=tmp_path) as server, calling(server) as player, calling(server) as other:
        host = server._host
        match = await player.duel(turn_seconds=600)
        hurried = await other.duel(["blue-1"], turn_seconds=600)
        with full(server):
            order = await player.order(match, "blue-1")
            await until(lambda: not host.healthy)
            stopped_at = host.now()
            assert (await get(server, "/healthz"))[0] == 503
            await other.order(hurried, "blue-1", id=7)
            refusal = await other.hear("error")
            assert (refusal["code"], refusal["id"]) == ("unavailable", 7)
            await other.ask("hello", "welcome")
            await asyncio.sleep(0.05)
            assert host.now() == stopped_at and await silent(player)
        await player.hear("accepted")
        assert (await get(server, "/healthz"))[0] == 200 and host.now() > stopped_at
        await other.play_turn(hurried, ["blue-1"])
    async with serving(data=tmp_path) as server, calling(server) as player:
        assert (await player.resume(match, "blue-1"))["order"] == order
        await player.resume(match, "red-1")
        await player.play_out(match)
        verify_replay(Replay((await get(server, f"/replays/{match}"))[1]))


async def test_deadlines_and_pilots_wait_while_too_much_waits_for_the_disk(monkeypatch):
    async with serving() as server, calling(server) as player:
        host = server._host
        match = await player.duel(["blue-1"], turn_seconds=0.05)
        with stalled(server), monkeypatch.context() as patch:
            patch.setattr(keeper, "MAX_WAITING_BYTES", 1)
            await until(lambda: not host.healthy)
            waiting_bytes, turn = host.writer.waiting_bytes, host.lobby.matches[match].turn.number
            await asyncio.sleep(0.2)
            assert (host.writer.waiting_bytes, host.lobby.matches[match].turn.number) == (waiting_bytes, turn)
        assert (await player.hear("result"))["turns"] > turn


async def test_a_disk_that_hangs_fails_the_health_check_and_cannot_hold_up_the_exit(monkeypatch):
    monkeypatch.setattr(keeper, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(hosts, "DRAIN_SECONDS", 0.01)
    monkeypatch.setattr(hosts, "WRITER_EXIT_SECONDS", 0.01)
    gate = threading.Event()
    async with serving() as server, calling(server) as player:
        server._host.journal.commit = lambda plan: gate.wait(30)
        await player.send("create")
        await until(lambda: not server._host.healthy)
    assert server._host.writer._thread.is_alive()
    gate.set()


async def test_the_end_commits_and_answers_what_it_has_taken(tmp_path):
    async with serving(data=tmp_path) as server:
        player = Caller(await raw(server))
        match = await player.duel()
        journal = server._host.journal
        journal.commit = lambda plan, commit=journal.commit: time.sleep(0.1) or commit(plan)
        order = await player.order(match, "blue-1")
        await until(lambda: server._host.writer.writing)
    await player.hear("accepted")
    async with serving(data=tmp_path) as server, calling(server) as player:
        assert (await player.resume(match, "blue-1"))["order"] == order


async def test_the_clock_is_stored_while_nothing_happens_and_goes_on_from_there(tmp_path, quick_ticks):
    async with serving(data=tmp_path) as server, calling(server) as player:
        host = server._host
        await player.duel()
        idle_from, stored = host.now(), host.journal.archive._database
        await until(lambda: stored.execute("SELECT max(at) FROM log").fetchone()[0] > idle_from)
    await asyncio.sleep(0.05)
    async with serving(data=tmp_path) as server:
        assert server._host.journal.clock == host.now() <= server._host.now()


async def test_finished_matches_are_kept_for_ever_or_for_as_long_as_is_set(tmp_path, quick_ticks):
    async with serving(data=tmp_path) as server, calling(server) as player:
        old, new = await player.duel(), await player.duel()
        for match in (old, new):
            await player.play_out(match)
            await player.hear("result")
        archive = server._host.journal.archive
        archive._database.execute("UPDATE finished SET ended = ended - 3 * 86400 WHERE match = ?", (old,))
        await asyncio.sleep(0.05)
        assert archive.listing(None, 9)[1] == 2
    async with serving(data=tmp_path, keep_days=2) as server:
        await until(lambda: server._host.journal.archive.listing(None, 9)[1] == 1)
        assert [(await get(server, f"/replays/{match}"))[0] for match in (old, new)] == [404, 200]
