import asyncio
import json
import threading

import msgpack
import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from furball.game import straight_on
from furball_clients import connect
from tests.server.sockets import StraightPilot, open_socket, running_server, until


async def ask(ws, **message):
    await ws.send(json.dumps(message))
    return json.loads(await ws.recv())


async def duel_against(server, fill, **terms):
    async with connect(server.url) as client:
        created = await client.create("duel", fill=fill, **terms)
        seat = await client.join(created.match, "blue-1")
        await client.start(created)
        await seat.fly(StraightPilot())
        return seat


async def test_bad_frames_get_errors_and_disturb_neither_the_connection_nor_a_match():
    async with running_server() as server, open_socket(server.url) as ws:
        match = asyncio.create_task(duel_against(server, "pursuit"))
        for frame, code in [
            ("{", "bad-frame"),
            (b"\x81\xff", "bad-frame"),
            ("[" * 20_000, "bad-frame"),
            ("null", "bad-message"),
            ('{"type":"barrel-roll"}', "unknown-type"),
            ('{"type":"join","match":"1-none"}', "unknown-match"),
        ]:
            await ws.send(frame)
            assert json.loads(await ws.recv())["code"] == code
        assert (await ask(ws, type="join", id=9, match=5))["id"] == 9
        assert (await ask(ws, type="hello"))["version"] == 1
        assert (await match).result.turns > 1


async def test_frames_are_text_or_binary_by_subprotocol_and_arrays_only_on_request():
    async with running_server() as server, open_socket(server.url) as plain:
        await plain.send('[{"type":"list","id":1},{"type":"list","id":2}]')
        frames = [await plain.recv(), await plain.recv()]
        assert [(type(frame), json.loads(frame)["id"]) for frame in frames] == [(str, 1), (str, 2)]
        async with open_socket(server.url, subprotocols=["furball.v1.msgpack"]) as packed:
            await packed.send(msgpack.packb([{"type": "hello", "batch": True}, {"type": "list"}]))
            assert [one["type"] for one in msgpack.unpackb(await packed.recv())] == ["welcome", "matches"]


async def test_an_oversized_frame_another_version_and_another_path_are_turned_away():
    async with running_server() as server:
        async with open_socket(server.url) as ws:
            await ws.send(" " * 70_000)
            with pytest.raises(ConnectionClosedError, match="1009"):
                await ws.recv()
        with pytest.raises(InvalidStatus, match="400"):
            await open_socket(server.url, subprotocols=["furball.v9.json"])
        with pytest.raises(InvalidStatus, match="404"):
            await open_socket(server.url + "x")


async def test_a_pilot_that_hangs_or_raises_thinks_off_the_loop_and_the_match_goes_on():
    release, threads = threading.Event(), set()

    class FailingPilot:
        def order(self, view):
            threads.add(threading.current_thread())
            if view.turn == 1:
                raise SystemExit
            return release.wait(30) if view.turn > 2 else 1 / 0

    async with running_server(pilots={"failing": FailingPilot}, pilot_seconds=0.05) as server:
        seat = await duel_against(server, "failing")
    release.set()
    assert seat.result.turns > 3
    assert threads and threading.current_thread() not in threads


async def test_an_operators_pilot_is_started_asked_and_finished():
    calls = []

    class RecordingPilot:
        def start(self, seat, seed):
            calls.append(seat)

        def order(self, view):
            calls.append(view.turn)
            return straight_on(view)

        def finish(self, result):
            calls.append(result)

    async with running_server(pilots={"recording": RecordingPilot}, default_pilot="recording") as server:
        seat = await duel_against(server, None)
        await until(lambda: calls[-1] == seat.result)
    assert calls == ["red-1", *range(1, len(calls) - 1), seat.result]


async def test_the_server_stops_though_a_socket_never_shook_hands():
    async with running_server() as server:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        async with open_socket(server.url) as ws:
            await ask(ws, type="list")
    assert await reader.read() == b""
    writer.close()
