"""Long downloads. The lobby is made to give a replay that is larger than any socket's buffers."""

import asyncio
import gzip
import random
import socket
import weakref

import pytest

from furball_server.http import replays
from furball_server.net import client_socket, listener
from tests.server.sockets import http_get, running_server, until

HOME, AWAY = "203.0.113.7", "203.0.113.8"
BODY = random.Random(0).randbytes(1024) * 8 * 1024


class Copy(bytearray):
    """Bytes that a test can count the copies of."""


@pytest.fixture
async def server():
    async with running_server() as started:
        yield started


@pytest.fixture
def copies(server):
    """The copies of a replay that the server has loaded and still holds, by the number of the load."""
    held, loads = weakref.WeakValueDictionary(), iter(range(1000))
    server.runtime.lobby.replay = lambda *_: held.setdefault(next(loads), Copy(BODY))
    return held


async def slow_download(server, match):
    own = socket.socket()
    own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)
    own.connect(("127.0.0.1", server.port))
    reader, writer = await asyncio.open_connection(sock=own)
    writer.write(f"GET /replays/{match} HTTP/1.1\r\nX-Forwarded-For: {HOME}\r\n\r\n".encode())
    return reader, writer


async def test_slow_readers_share_one_copy_and_get_all_of_it(server, copies):
    downloads = [await slow_download(server, "1-a") for _ in range(3)]
    for reader, _ in downloads:
        assert f"Content-Length: {len(BODY)}".encode() in await reader.readuntil(b"\r\n\r\n")
    assert len(copies) == 1
    assert await downloads[0][0].read() == BODY
    for _, writer in downloads:
        writer.transport.abort()
    await until(lambda: not copies)


async def test_an_address_holds_a_few_replays_and_a_few_more_requests_and_delays_no_other(
    server, copies, monkeypatch
):
    monkeypatch.setattr(replays, "MAX_REPLAYS", 1)
    monkeypatch.setattr(replays, "MAX_DOWNLOADS", 2)
    first, first_writer = await slow_download(server, "1-a")
    await first.readline()
    second, second_writer = await slow_download(server, "1-b")
    assert (await http_get(server.port, "/replays/1-c", "HEAD", X_Forwarded_For=AWAY)).status == 200
    assert (await http_get(server.port, "/replays/1-c", X_Forwarded_For=HOME)).status == 429
    assert list(copies) == [0]
    first_writer.transport.abort()
    assert await second.readline() == b"HTTP/1.1 200 OK\r\n"
    second_writer.transport.abort()


async def test_a_browser_gets_one_gzip_member_or_is_told_that_the_replay_is_damaged(server):
    whole = gzip.compress(b"one\n") + gzip.compress(b"two\n")
    server.runtime.lobby.replay = lambda match, _: whole if match == "1-whole" else whole[:-9]
    served, damaged = [
        await http_get(server.port, f"/replays/1-{name}", Accept="application/jsonl")
        for name in ("whole", "cut")
    ]
    assert (gzip.decompress(served.body), served.body.count(b"\x1f\x8b")) == (b"one\ntwo\n", 1)
    assert damaged.status == 404 and b"damaged" in damaged.body


async def test_a_download_that_waits_for_another_outlasts_the_time_for_a_handshake(
    server, copies, monkeypatch
):
    monkeypatch.setattr(replays, "MAX_REPLAYS", 1)
    first, first_writer = await slow_download(server, "1-a")
    await first.readline()
    monkeypatch.setattr(client_socket, "OPEN_SECONDS", 0.5)
    second, second_writer = await slow_download(server, "1-b")
    silent, silent_writer = await asyncio.open_connection("127.0.0.1", server.port)
    assert await silent.read() == b""  # so that time has passed
    first_writer.transport.abort()
    assert (await second.read()).endswith(BODY)
    second_writer.close()
    silent_writer.close()


async def test_a_slow_reader_is_seen_to_go_on_long_before_it_has_read_a_megabyte(server, copies, monkeypatch):
    parts, write_part = [], client_socket.ClientSocket.write_part

    def counted(own, part):
        parts.append((own, len(part)))
        write_part(own, part)

    monkeypatch.setattr(client_socket.ClientSocket, "write_part", counted)
    reader, writer = await slow_download(server, "1-a")
    await until(lambda: parts and parts[0][0].transport.get_write_buffer_size())
    assert sum(size for _, size in parts) < 1024 * 1024
    stalled_at = len(parts)
    await reader.readexactly(512 * 1024)
    await until(lambda: len(parts) > stalled_at)
    writer.transport.abort()


def test_an_address_is_told_of_its_limit_on_downloads_before_its_sockets_are_dropped():
    assert replays.MAX_DOWNLOADS < listener.SPARE_SOCKETS
