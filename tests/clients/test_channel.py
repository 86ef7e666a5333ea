import asyncio
import socket

import pytest
from websockets.asyncio.server import serve

from furball.protocol import Limits
from furball_clients import Disconnected, Refusal, connect
from furball_clients.channel import SendRateLimiter
from tests.clients.helpers import CIRCLE, FLEE, start_duel
from tests.clients.relay import relaying


async def test_requests_that_are_ready_together_share_a_frame(server):
    async with relaying(server) as relay, connect(relay.url, codec="json") as client:
        seats = [seat for _ in range(5) for seat in await start_duel(client)]
        await asyncio.gather(*(seat.order(FLEE) for seat in seats))
    assert relay.frames[-1] == ["order"] * 10


async def test_an_order_on_a_socket_that_has_gone_silent_is_sent_on_a_new_one(server, monkeypatch):
    monkeypatch.setattr("furball_clients.channel.ANSWER_SECONDS", 0)
    monkeypatch.setattr("furball_clients.channel.PROBE_SECONDS", 0.3)
    async with relaying(server) as relay, connect(relay.url, codec="json") as client:
        blue, _ = await start_duel(client)
        relay.clients[0].transport.pause_reading()
        async with asyncio.timeout(15):  # keepalive takes longer
            await blue.order(CIRCLE)
        assert (blue.pending, len(relay.clients) > 1) == (CIRCLE, True)
        relay.clients[0].transport.abort()


async def test_a_burst_is_cut_to_the_servers_rate():
    limits = Limits(
        frame_bytes=1, frame_messages=1, messages_per_second=100, backlog_bytes=1, matches=1,
        min_turn_seconds=1, max_turn_seconds=1,
    )  # fmt: skip
    assert await SendRateLimiter().take(500, limits) == 100
    assert await SendRateLimiter().take(500, None) == 500


async def test_a_request_too_big_for_a_frame_is_refused_here(server):
    async with connect(server.url) as client:
        blue, _ = await start_duel(client)
        with pytest.raises(Refusal, match="the server allows"):
            await blue.say("x" * 70_000)
        await blue.order(CIRCLE)


async def test_loopback_ignores_a_proxy(server, monkeypatch):
    with socket.socket() as unused_port:
        unused_port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ws_proxy", f"http://127.0.0.1:{unused_port.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        async with connect(server.url) as client:
            assert "duel" in client.welcome.scenarios


async def test_an_unreadable_reply_is_reported():
    async def send_nonsense(peer):
        await peer.recv()
        await peer.send("hello there")
        await peer.wait_closed()

    async with serve(send_nonsense, "127.0.0.1", 0) as other_server:
        with pytest.raises(Disconnected, match="cannot read"):
            async with connect(f"127.0.0.1:{other_server.sockets[0].getsockname()[1]}"):
                pass
