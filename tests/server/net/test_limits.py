"""Each limit refuses quickly and clearly, and spares everyone else."""

import asyncio
import json
import subprocess
import sys

import pytest
from websockets import Headers
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.headers import build_authorization_basic

from furball.protocol import JSON, Refusal
from furball_server import Settings
from furball_server.auth.tokens import AccessFile
from furball_server.lobby.lobby import Lobby
from furball_server.net.client_address import client_address
from furball_server.net.listener import SPARE_SOCKETS
from furball_server.net.rate_limit import AddressLimits
from furball_server.net.session import Session
from tests.server.lobby_harness import MemoryJournal
from tests.server.sockets import ask, http_get, open_socket, refused_handshake, running_server

HOME, AWAY = "203.0.113.7", "203.0.113.8"


HANDLERS = Lobby(Settings(), MemoryJournal()).handlers


def session_of(settings, limits=None):
    address = client_address(HOME, Headers(), settings)
    return Session(address, (limits or AddressLimits(settings)).usage(address.key), settings)


def afforded(session, message, now):
    """Return how many of a message a session may send at one moment."""
    [request], count = JSON.decode_requests(json.dumps(message)), 0
    with pytest.raises(Refusal, match="too fast: the limit is"):
        for count in range(10**6):  # noqa: B007
            session.charge_message(now)
            if handler := HANDLERS.get(type(request)):
                session.check_address_limits(request, handler.creates_match, now)
    return count


@pytest.mark.parametrize(
    ("message", "burst", "each_second"),
    [
        ({"type": "preview", "match": "m", "seat": "s", "order": {}}, 10_000, 2_000),
        ({"type": "join", "match": "m", "password": "x"}, 10_000, 2_000),
        ({"type": "create"}, 300, 5),
        ({"type": []}, 10_000, 2_000),
    ],
)
def test_what_the_default_limits_allow(message, burst, each_second):
    session = session_of(Settings())
    assert afforded(session, message, 100) == burst
    assert afforded(session, message, 101) == each_second


def test_an_address_is_remembered_only_while_it_holds_or_owes_something():
    settings = Settings()
    limits = AddressLimits(settings)
    session = session_of(settings, limits)
    afforded(session, {"type": "create"}, 0)
    session.close()
    limits.forget_idle(0)
    assert afforded(session_of(settings, limits), {"type": "create"}, 0) == 0
    limits.usage(AWAY)
    limits.forget_idle(61)
    assert list(limits.by_address) == [HOME]


@pytest.mark.parametrize(
    ("socket_address", "forwarded", "settings", "address"),
    [
        ("127.0.0.1", f"1.2.3.4, {HOME}", {}, HOME),
        ("172.18.0.2", HOME, {"behind_proxy": True}, HOME),
        ("172.18.0.2", HOME, {}, "172.18.0.2"),
        ("1.2.3.4", HOME, {"behind_proxy": True}, "1.2.3.4"),
        ("127.0.0.1", f"1.2.3.4:80, {HOME}:4711", {}, HOME),
        ("127.0.0.1", "[2001:db8::5]:4711", {}, "2001:db8::/64"),
        ("127.0.0.1", "[2001:db8::5]", {}, "2001:db8::/64"),
        ("127.0.0.1", "2001:db8::5:80", {}, "2001:db8::/64"),
        ("127.0.0.1", "[::ffff:1.2.3.4]:80", {}, "1.2.3.4"),
        ("127.0.0.1", "nonsense", {}, "127.0.0.1"),
        ("::ffff:1.2.3.4", None, {}, "1.2.3.4"),
        ("2001:db8::5", None, {}, "2001:db8::/64"),
    ],
)
def test_only_a_proxy_is_believed_about_an_address(socket_address, forwarded, settings, address):
    headers = Headers({"X-Forwarded-For": forwarded} if forwarded else {})
    assert client_address(socket_address, headers, Settings(**settings)).key == address


@pytest.mark.parametrize(("host", "trusted"), [("::1", True), ("localhost", True), ("0.0.0.0", False)])
def test_only_a_loopback_server_trusts_its_own_machine(host, trusted):
    assert client_address("127.0.0.1", Headers(), Settings(host=host)).trusted == trusted


async def test_a_flood_is_refused_by_id_unless_it_is_a_fleets(tmp_path):
    fleet_token = AccessFile(tmp_path / "access.sqlite").add("swarm", fleet=True)
    flood = json.dumps([{"type": "watch", "match": "1-none", "id": number} for number in range(100)])
    async with running_server(data=tmp_path, messages_per_second=10) as server:
        for token, limit, last_code in ((None, 10, "too-fast"), (fleet_token, 0, "unknown-match")):
            async with open_socket(server.url) as ws:
                assert (await ask(ws, "hello", token=token))["limits"].get("messages_per_second", 0) == limit
                await ws.send(flood)
                answers = [json.loads(await ws.recv()) for _ in range(100)]
            assert [answer["id"] for answer in answers] == list(range(100))
            assert (answers[0]["code"], answers[-1]["code"]) == ("unknown-match", last_code)


async def test_wrong_passwords_run_out_for_their_address_over_sockets_and_http():
    async with running_server(guesses_per_minute=3) as server, open_socket(server.url) as creator:
        match = (await ask(creator, "create", password="right"))["match"]

        async def join(password, address):
            async with open_socket(server.url, forwarded=address) as ws:
                return (await ask(ws, "join", match=match, password=password)).get("code")

        async def download(password):
            basic = build_authorization_basic("", password)
            return (
                await http_get(server.port, f"/replays/{match}", X_Forwarded_For=HOME, Authorization=basic)
            ).status

        tries = ["right", "one", "two"]
        assert [await join(password, HOME) for password in tries] == [
            None,
            "wrong-password",
            "wrong-password",
        ]
        assert [await download("three"), await download("right")] == [401, 429]
        assert [await join("right", HOME), await join("right", AWAY)] == ["too-fast", None]


async def test_connections_are_limited_in_all_and_for_each_address_but_loopback_and_fleets(tmp_path):
    fleet_token = AccessFile(tmp_path / "access.sqlite").add("swarm", fleet=True)
    async with running_server(data=tmp_path, max_connections=5, max_connections_per_address=1) as server:
        first = await open_socket(server.url, forwarded=HOME)
        refused = await refused_handshake(open_socket(server.url, forwarded=f"{AWAY}, {HOME}"))
        assert (refused.status_code, refused.body) == (
            429,
            b"your address holds its limit of 1 connections\n",
        )
        await ask(first, "hello", token=fleet_token)
        others = [await open_socket(server.url, forwarded=address) for address in (HOME, AWAY, None, None)]
        refused = await refused_handshake(open_socket(server.url))
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert (await http_get(server.port, "/healthz")).status == 200
        await others.pop(0).close()
        await ask(first, "list")
        others.append(await open_socket(server.url, forwarded=HOME))
        await asyncio.gather(*(ws.close() for ws in (first, *others)))


async def test_silent_sockets_past_the_limit_are_dropped_at_once():
    async with running_server(max_connections=1) as server:
        silent = [await asyncio.open_connection("127.0.0.1", server.port) for _ in range(SPARE_SOCKETS + 2)]
        assert await asyncio.wait_for(silent[-1][0].read(), 5) == b""
        assert not silent[-2][0].at_eof()
        for _, writer in silent:
            writer.close()


async def test_a_frame_past_the_stated_size_closes_the_connection():
    async with running_server(frame_bytes=2000) as server, open_socket(server.url) as ws:
        assert (await ask(ws, "hello"))["limits"]["frame_bytes"] == 2000
        with pytest.raises(ConnectionClosed) as closed:
            await ask(ws, "list", padding="x" * 2000)
        assert closed.value.rcvd.code == 1009


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="no descriptor limit")
def test_the_descriptor_limit_rises_to_fit_as_far_as_it_can():
    script = (
        "from resource import *; from furball_server.net.listener import raise_descriptor_limit\n"
        "setrlimit(RLIMIT_NOFILE, (256, 1000))\n"
        "print(raise_descriptor_limit(500), raise_descriptor_limit(5000), getrlimit(RLIMIT_NOFILE)[0])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "500 744 1000\n"


@pytest.mark.slow
async def test_a_client_that_pings_and_never_reads_is_cut_off():
    pings = Frame(Opcode.PING, b"x" * 125).serialize(mask=True) * 1000
    async with running_server(backlog_bytes=10_000) as server:
        ws = await open_socket(server.url)
        ws.transport.pause_reading()
        async with asyncio.timeout(15):  # sooner than the keepalive would notice
            while server.runtime.connections:
                ws.transport.write(pings)
                await asyncio.sleep(0.01)
        ws.transport.abort()
