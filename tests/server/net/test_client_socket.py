import asyncio
import json

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError

from furball_server import Settings, running
from furball_server.net import client_socket


@pytest.fixture
async def server():
    async with running(Settings(port=0, log=False, frame_bytes=1024)) as started:
        yield started


async def test_fragments_make_one_message_and_keep_their_place_in_the_order(server):
    async with connect(server.url, proxy=None) as socket:
        await socket.send(['{"type":', "", '"hello",', '"id":1}'])
        await socket.send('{"type":"hello","id":2}')
        assert [json.loads(await socket.recv())["id"] for _ in range(2)] == [1, 2]


async def test_the_frame_limit_counts_all_of_a_messages_fragments(server):
    async with connect(server.url, proxy=None) as socket:
        with pytest.raises(ConnectionClosedError) as closed:
            await socket.send([" " * 600, " " * 600])
            await socket.recv()
    assert closed.value.rcvd.code == 1009


async def test_a_client_that_answers_no_ping_is_dropped(server, monkeypatch):
    monkeypatch.setattr(client_socket, "PING_SECONDS", 0)
    monkeypatch.setattr(client_socket, "CLOSE_SECONDS", 0)
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    writer.write(
        b"GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    received = await reader.read()
    writer.close()
    assert received.startswith(b"HTTP/1.1 101") and received.endswith(b"keepalive ping timeout")


async def test_a_socket_that_sends_no_request_is_dropped(server, monkeypatch):
    monkeypatch.setattr(client_socket, "OPEN_SECONDS", 0)
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    assert await reader.read() == b""
    writer.close()
