"""Bad clients on real sockets: slow readers, racing reconnects, churn and noise."""

import asyncio
import gc
import json
import socket
import threading

import msgpack
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode

from furball.game import straight_on
from furball.protocol.codec import REQUEST_TYPES
from furball_server import connection
from furball_server.match import Match
from tests.server.raw import Caller, calling, raw, serving, token, until

BURST = json.dumps([{"type": "hello"}] * 300)


@pytest.mark.parametrize("size", [0, 125, 126, 65_535, 65_536])
def test_frames_are_those_that_websockets_would_write(size):
    for text, opcode in ((True, Opcode.TEXT), (False, Opcode.BINARY)):
        frame = Frame(opcode, b"x" * size).serialize(mask=False)
        assert connection.framed([b"x" * size] * 2, text) == frame * 2


async def narrow(server):
    """A client, and its server's side, with so little buffer between them that a backlog shows soon."""
    before = set(server._host.connections)
    own = socket.socket()
    own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
    own.connect(("127.0.0.1", server.port))
    caller = Caller(await raw(server, sock=own))
    await caller.ask("hello", "welcome")
    (peer,) = set(server._host.connections) - before
    far = server._host.connections[peer]
    far.socket.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 8192)
    return caller, far


async def test_a_reader_that_stops_is_cut_off_and_delays_nobody(monkeypatch):
    monkeypatch.setattr(connection, "STALLED_SECONDS", 0.3)
    async with serving(backlog_bytes=20_000) as server, calling(server) as healthy:
        match = await healthy.duel()
        stalled, far = await narrow(server)
        await stalled.ask("watch", "snapshot", match=match)
        stalled.ws.transport.pause_reading()
        await stalled.ws.send(BURST)
        await healthy.play_out(match)
        await until(lambda: far not in server._host.connections.values())
        stalled.ws.transport.abort()


async def test_a_reader_that_falls_ever_further_behind_is_cut_off_at_twice_its_backlog(monkeypatch):
    monkeypatch.setattr(connection, "STALLED_SECONDS", 1_000)
    async with serving(backlog_bytes=5_000) as server, calling(server) as healthy:
        stalled, far = await narrow(server)
        stalled.ws.transport.pause_reading()
        most_bytes = 0
        while not far.socket.transport.is_closing():
            await stalled.send("watch", match=(match := await healthy.duel()))
            while healthy.seats[match, "red-1"][1].get("awaiting"):
                await healthy.play_turn(match)
                most_bytes = max(most_bytes, far.socket.transport.get_write_buffer_size())
        assert 5_000 < most_bytes < 20_000
        stalled.ws.transport.abort()


async def test_a_healthy_reader_that_is_catching_up_is_not_cut_off():
    async with serving(backlog_bytes=20_000) as server:
        reader, far = await narrow(server)
        reader.ws.transport.pause_reading()
        for _ in range(3):
            await reader.ws.send(BURST)
        await until(lambda: far.behind)
        assert far.socket.transport.get_write_buffer_size() > 10 * 20_000
        reader.ws.transport.resume_reading()
        for _ in range(900):
            await reader.hear("welcome")
        await reader.ask("list", "matches")
        await reader.ws.close()


async def test_a_seat_that_drops_at_every_message_boundary_flies_one_unbroken_match():
    async with serving() as server, calling(server) as red:
        match = await red.duel()
        for turn, messages_read in enumerate([0, 1, 2, 3] * 2, 1):
            blue = Caller(await raw(server))
            assert (await blue.resume(match, "blue-1"))["turn"] == turn
            await red.order(match, "red-1")
            await red.hear("accepted")
            await blue.order(match, "blue-1")
            for kind in ["accepted", "delta"][:messages_read]:
                await blue.hear(kind)
            if messages_read == 3:
                await blue.ws.close()
            assert (await red.hear("delta"))["turn"] == turn + 1
            blue.ws.transport.abort()


async def test_a_wrong_token_changes_nothing_and_an_old_sockets_late_close_unseats_nobody():
    async with serving() as server, calling(server) as old, calling(server) as new:
        match = await old.duel(["blue-1"])
        refusal = await new.ask("resume", "error", match=match, seat="blue-1", token=token("red-1"))
        assert refusal["code"] == "wrong-token"
        await old.play_turn(match, ["blue-1"])
        await new.resume(match, "blue-1")
        assert (await old.hear("left"))["reason"] == "replaced"
        await old.order(match, "blue-1")
        assert (await old.hear("error"))["code"] == "wrong-seat"
        await old.ws.close()
        await until(lambda: len(server._host.connections) == 1)
        await new.play_out(match, ["blue-1"])
        rosters = [message for message in new.heard if message["type"] == "roster"]
        assert rosters and all(roster["seats"]["blue-1"]["connected"] for roster in rosters)


async def test_of_sockets_that_race_for_a_seat_exactly_one_keeps_it():
    async with serving() as server, calling(server) as first:
        match = await first.duel()
        racers = [Caller(await raw(server)) for _ in range(5)]
        await asyncio.gather(*(racer.resume(match, "blue-1") for racer in racers))
        answers = []
        for racer in racers:
            await racer.order(match, "blue-1")
            answers.append((await racer.hear("accepted", "error"))["type"])
            await racer.ws.close()
        assert sorted(answers) == ["accepted", "error", "error", "error", "error"]


class Pondering:
    """Not instant, so it thinks on a thread."""

    def order(self, view):
        return straight_on(view)


async def leave_by_every_exit(server):
    async with calling(server) as player, calling(server) as watcher:
        await player.ask("create", "created", turn_seconds=0)  # never started
        match = await player.duel(["blue-1"], fill="pondering")
        await watcher.ask("watch", "snapshot", match=match)
        await player.play_out(match, ["blue-1"])
        await player.ask("leave", "left", match=await player.duel(["blue-1"], turn_seconds=0))
        await player.duel([])  # pilots alone
        await player.duel(turn_seconds=0.05)  # left to its clock
        await player.duel(turn_seconds=0)  # abandoned
        player.ws.transport.abort()


def holdings():
    gc.collect()
    process = psutil.Process()
    return {
        "matches": sum(type(thing) is Match for thing in gc.get_objects()),
        "tasks": len(asyncio.all_tasks()),
        "timers": sum(not timer.cancelled() for timer in asyncio.get_running_loop()._scheduled),
        "threads": threading.active_count(),
        "descriptors": process.num_fds(),
    }


async def back_to(baseline):
    for _ in range(20):
        if not (grown := {name: count for name, count in holdings().items() if count > baseline[name]}):
            break
        await asyncio.sleep(0.1)
    assert not grown, baseline


@pytest.mark.slow
async def test_after_churn_through_every_exit_nothing_is_left_behind():
    without_a_server = holdings()
    async with serving(pilots={"pondering": Pondering}, default_pilot="random", idle_seconds=0.05) as server:
        host, baseline = server._host, holdings()
        await asyncio.gather(*(leave_by_every_exit(server) for _ in range(3)))
        await until(lambda: not (host.lobby.matches or host.connections or host.writer.waiting_bytes))
        await back_to(baseline)
        journal = host.journal
        assert not (
            host.clock.timers or host.pilots._cockpits or journal._log._live or journal.archive.coming
        )
    await back_to(without_a_server)


SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(max_size=8)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4
)
FIELDS = sorted({name for kind in REQUEST_TYPES.values() for name in kind.__struct_fields__})
MESSAGES = st.builds(
    lambda kind, fields: {"type": kind} | fields,
    st.sampled_from(sorted(REQUEST_TYPES)),
    st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=3),
)
FRAMES = (
    st.binary(max_size=40)
    | st.text(max_size=20)
    | MESSAGES.map(json.dumps)
    | MESSAGES.map(msgpack.packb)
    | st.builds(lambda frame, cut: frame[:cut], MESSAGES.map(msgpack.packb), st.integers(0, 20))
)


async def test_arbitrary_bytes_never_raise_past_the_handler_or_disturb_a_match(capfd):
    loop, notes = asyncio.get_running_loop(), []

    async def send(frames, noise):
        for codec, encode in (("json", json.dumps), ("msgpack", msgpack.packb)):
            async with raw(server, subprotocols=[f"furball.v1.{codec}"]) as ws, asyncio.timeout(20):
                for frame in [*frames, encode({"type": "list", "id": "the-last-one"})]:
                    await ws.send(frame)
                while b"the-last-one" not in (answer := await ws.recv(decode=False)):
                    assert b"internal" not in answer
                ws.transport.write(noise)  # no frame at all
                ws.transport.close()

    @given(st.lists(FRAMES, max_size=6), st.binary(max_size=20))
    def check(frames, noise):
        asyncio.run_coroutine_threadsafe(send(frames, noise), loop).result()

    async with serving(log=True, on_log=lambda what, fields: notes.append(fields)) as server:
        async with calling(server) as player:
            match = await player.duel()
            await asyncio.to_thread(check)
            await player.play_out(match)
        await until(lambda: not server._host.connections)
    assert notes and not any("exc_info" in fields for fields in notes)
    assert "handler failed" not in capfd.readouterr().err
