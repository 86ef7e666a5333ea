"""Writing frames, and closing the connections of slow readers."""

import json
import socket
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from websockets.frames import Frame, Opcode

from furball.protocol import JSON
from furball_server.net import connection
from furball_server.net.accounts import BACKLOGS_PER_CLIENT, BACKLOGS_PER_SERVER, Accounts
from tests.server.sockets import RawClient, open_socket, raw_client, running_server, until

BURST = json.dumps([{"type": "hello"}] * 300)


async def small_buffered_client(server):
    """A client, and its server's side, with so little buffer between them that a backlog shows soon."""
    before = set(server.runtime.connections)
    own = socket.socket()
    own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
    own.connect(("127.0.0.1", server.port))
    client = RawClient(await open_socket(server.url, sock=own))
    await client.ask("hello", "welcome")
    (peer,) = set(server.runtime.connections) - before
    server_side = server.runtime.connections[peer]
    server_side.socket.transport.get_extra_info("socket").setsockopt(
        socket.SOL_SOCKET, socket.SO_SNDBUF, 8192
    )
    return client, server_side


@pytest.mark.parametrize("size", [0, 125, 126, 65_535, 65_536])
def test_frames_are_those_that_websockets_would_write(size):
    for text, opcode in ((True, Opcode.TEXT), (False, Opcode.BINARY)):
        frame = Frame(opcode, b"x" * size).serialize(mask=False)
        assert connection.websocket_frames([b"x" * size] * 2, text) == frame * 2


@pytest.mark.parametrize(
    ("unsent_at_each_check", "cut_off"), [([300], True), ([250, 200, 200], True), ([250, 200, 100], False)]
)
def test_a_reader_past_its_backlog_is_cut_off_unless_it_shrinks_between_checks(unsent_at_each_check, cut_off):
    """The test is the clock: it runs each timer itself."""
    timers, transport = (
        [],
        Mock(**{"is_closing.return_value": False, "get_write_buffer_size.return_value": 300}),
    )
    loop = SimpleNamespace(call_later=lambda seconds, *call: timers.append(call))
    fake_socket = SimpleNamespace(transport=transport, loop=loop, is_open=True, closed=False)
    sender = connection.Connection(fake_socket, JSON, 100, Accounts(100).of("reader"))
    sender.hold(2)
    sender.write([b"{}"])
    for unsent_bytes in unsent_at_each_check:
        assert not transport.abort.called
        transport.get_write_buffer_size.return_value = unsent_bytes
        check, *arguments = timers.pop()
        check(*arguments)
    assert (transport.abort.called, timers) == (cut_off, [])


def unread(account, size_bytes):
    """A connection whose transport takes a write and sends none of it."""
    transport = Mock(**{"is_closing.return_value": False, "get_write_buffer_size.return_value": size_bytes})
    made = connection.Connection(Mock(transport=transport, closed=False), JSON, 100, account)
    made.write([])
    return made


@pytest.mark.parametrize(("clients", "allowed"), [(1, BACKLOGS_PER_CLIENT), (99, BACKLOGS_PER_SERVER)])
def test_a_shared_backlog_stops_and_then_cuts_off_only_connections_that_have_a_backlog(clients, allowed):
    accounts = Accounts(100)
    slow = [unread(accounts.of(str(number % clients)), 100) for number in range(allowed)]
    assert not slow[0].behind
    slow += [unread(accounts.of(str((allowed + number) % clients)), 100) for number in range(allowed)]
    slow[0].write([])
    assert slow[0].behind and not slow[0].socket.transport.abort.called
    slow.append(unread(slow[0].account, 1))
    reader = unread(slow[0].account, 0)
    slow[0].write([])
    assert slow[0].socket.transport.abort.called
    assert not (reader.behind or reader.socket.transport.abort.called)
    for one in slow:
        one.move_to(accounts.of("renamed"))
        one.socket.closed = True
        one.count_unsent()
    assert accounts.backlog.size_bytes == reader.account.backlog.size_bytes == 0


async def test_a_reader_that_stops_is_cut_off_and_delays_nobody(monkeypatch):
    monkeypatch.setattr(connection, "STALLED_SECONDS", 0.05)
    async with running_server(backlog_bytes=20_000) as server, raw_client(server) as healthy:
        match = await healthy.duel()
        stalled, server_side = await small_buffered_client(server)
        await stalled.ask("watch", "snapshot", match=match)
        stalled.ws.transport.pause_reading()
        await stalled.ws.send(BURST)
        await healthy.play_out(match)
        await until(lambda: server_side not in server.runtime.connections.values())
        stalled.ws.transport.abort()


async def test_a_reader_that_falls_ever_further_behind_is_cut_off_at_twice_its_backlog(monkeypatch):
    monkeypatch.setattr(connection, "STALLED_SECONDS", 1_000)
    async with running_server(backlog_bytes=5_000) as server, raw_client(server) as healthy:
        stalled, server_side = await small_buffered_client(server)
        stalled.ws.transport.pause_reading()
        most_bytes = 0
        while not server_side.socket.transport.is_closing():
            await stalled.send("watch", match=(match := await healthy.duel()))
            while healthy.seats[match, "red-1"][1].get("awaiting"):
                await healthy.play_turn(match)
                most_bytes = max(most_bytes, server_side.socket.transport.get_write_buffer_size())
        assert 5_000 < most_bytes < 20_000
        stalled.ws.transport.abort()


async def test_a_healthy_reader_that_is_catching_up_is_not_cut_off(monkeypatch):
    monkeypatch.setattr(connection, "STALLED_SECONDS", 1_000)
    async with running_server(backlog_bytes=20_000) as server:
        reader, server_side = await small_buffered_client(server)
        reader.ws.transport.pause_reading()
        for _ in range(3):
            await reader.ws.send(BURST)
        await until(lambda: server_side.behind)
        assert server_side.socket.transport.get_write_buffer_size() < 2 * 20_000
        reader.ws.transport.resume_reading()
        for _ in range(900):
            await reader.receive("welcome")
        await reader.ask("list", "matches")
        await reader.ws.close()
