"""Frames that arrive in one round of the loop are answered together, as if one by one."""

import asyncio
import json
from dataclasses import replace

import pytest
from websockets import ConnectionClosed
from websockets.frames import CONT, PING, TEXT, Frame

from furball.protocol import JSON, Codec
from tests.server.sockets import raw_client, running_server, stalled_disk, token, until


def framed(text, opcode=TEXT, fin=True):
    return Frame(opcode, text.encode(), fin).serialize(mask=True)


async def test_whole_split_and_broken_frames_in_one_read_are_answered_in_order():
    count, frames, expected = 100, [], []
    for number in range(count):
        text = json.dumps({"type": ("list", "hello")[number % 2], "id": number})
        if number % 50 == 45:
            frames += framed(text[:9], fin=False), framed(text[9:], CONT)
        else:
            frames.append(framed("{" if number == 3 else text))
        expected.append(None if number == 3 else number)
    async with running_server() as server, raw_client(server) as client:
        client.ws.transport.write(b"".join(frames))
        answers = [await client.receive("matches", "welcome", "error") for _ in range(count)]
    assert [answer.get("id") for answer in answers] == expected


async def test_an_answer_does_not_wait_for_another_connections_rows_of_the_same_round():
    async with running_server() as server, raw_client(server) as player, raw_client(server) as other:
        match, elsewhere = await player.duel(), await other.duel()
        with stalled_disk(server):
            await player.order(match, "blue-1")  # sending does not yield, so both are read in one round
            await other.ask("peek", "peeked", match=elsewhere, seat="red-1", token=token("red-1"))
            assert await player.is_silent()
        await player.receive("accepted")


async def test_the_last_frame_before_a_hang_up_counts():
    async with running_server() as server, raw_client(server) as leaver, raw_client(server) as other:
        match = await leaver.duel()
        order = await leaver.order(match, "blue-1")
        leaver.ws.transport.close()
        await leaver.ws.wait_closed()
        assert (await other.resume(match, "blue-1"))["order"] == order


def broken(*_):
    raise RuntimeError("a fault of the server's")


class CodecThatCannotBatch(Codec):
    frames = broken


@pytest.mark.parametrize("stage", ["decoding", "answering", "encoding", "writing"])
async def test_a_fault_of_the_servers_cuts_off_one_connection_and_the_rest_of_the_round_is_answered(stage):
    log_lines = []
    async with (
        running_server(on_log=lambda what, _: log_lines.append(what)) as server,
        raw_client(server) as first,
        raw_client(server) as unlucky,
        raw_client(server) as last,
    ):
        matches = {client: await client.duel() for client in (first, unlucky, last)}
        peer = server.runtime.lobby.matches[matches[unlucky]].host.peer
        session, connection = server.sessions.by_peer[peer], server.runtime.connections[peer]
        match stage:
            case "decoding":
                connection.codec = replace(JSON, load_requests=broken)
            case "answering":
                session.messages = None
            case "encoding":
                connection.codec = replace(JSON, encode=broken)
            case "writing":
                connection.codec, peer.wants_batches = CodecThatCannotBatch(**vars(JSON)), True
        orders = {client: await client.order(match, "blue-1") for client, match in matches.items()}
        await first.receive("accepted")
        await last.receive("accepted")
        with pytest.raises(ConnectionClosed):
            await unlucky.receive("accepted")
        await until(lambda: peer not in server.runtime.connections)
        assert log_lines.count("connection failed") == 1
        kept = (await first.resume(matches[unlucky], "blue-1")).get("order")
        assert kept == (orders[unlucky] if stage in ("encoding", "writing") else None)


async def read_by_the_server(server, *reads):
    """Each as one read, which a real socket would not promise."""
    (connection,) = server.runtime.connections.values()
    for data in reads:
        connection.socket.get_buffer(-1)[: len(data)] = data
        connection.socket.buffer_updated(len(data))
        while connection.socket.has_input and not connection.socket.closed:  # noqa: ASYNC110
            await asyncio.sleep(0)


@pytest.mark.parametrize("size", [30, 125, 126, 1_024, 1_025])
async def test_a_frame_is_read_alike_whole_or_cut_anywhere_in_its_header(size):
    frame = framed(json.dumps({"type": "list", "id": size}).ljust(size))
    async with running_server() as server, raw_client(server) as client:
        await client.ask("hello", "welcome")
        for cut in range(10):
            await read_by_the_server(server, frame[:cut], frame[cut:], framed("?", PING), frame)
            assert [(await client.receive("matches"))["id"] for _ in range(2)] == [size, size]


async def test_a_part_of_a_frame_that_looks_like_a_whole_one_is_not_taken_for_it():
    inner = framed(json.dumps({"type": "hello"}))
    header, no_mask = bytes((0x82, 0x80 | len(inner))), bytes(4)
    async with running_server() as server, raw_client(server) as client:
        await client.ask("hello", "welcome")
        await read_by_the_server(server, header + no_mask, inner)
        assert (await client.receive("welcome", "error")).get("code") == "bad-frame"


async def test_a_whole_message_inside_a_fragmented_one_closes_the_connection():
    async with running_server() as server, raw_client(server) as client:
        await client.ask("hello", "welcome")
        await read_by_the_server(server, framed("{", fin=False), framed(json.dumps({"type": "hello"})))
        with pytest.raises(ConnectionClosed, match="expected a continuation frame"):
            await client.receive("welcome")
