import asyncio
import json
from unittest.mock import Mock

import pytest
from websockets import ServerProtocol, State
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


@pytest.mark.parametrize(
    ("unsent_at_ping", "unsent_later", "unread_input", "dropped"),
    [(900, 800, 0, False), (0, 0, 6, False), (900, 900, 6, True), (0, 900, 6, True), (0, 0, 0, True)],
)
async def test_a_late_pong_is_excused_while_the_client_reads_or_the_server_has_yet_to(
    unsent_at_ping, unsent_later, unread_input, dropped
):
    """The test is the clock: it runs each timer itself."""
    head = (
        b"GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    socket = client_socket.ClientSocket(ServerProtocol(), memoryview(head), lambda _: None)
    socket.loop = Mock()
    transport = Mock(**{"is_closing.return_value": False, "get_extra_info.return_value": None})
    socket.connection_made(transport)
    socket.buffer_updated(len(head))
    socket.respond(socket.protocol.accept(socket.request))
    socket.buffer_updated(unread_input)
    for unsent_bytes in (unsent_at_ping, unsent_later):
        transport.get_write_buffer_size.return_value = unsent_bytes
        socket.loop.call_later.call_args.args[1]()
    assert (socket.protocol.state is not State.OPEN) == dropped
