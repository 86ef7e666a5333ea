"""Two nodes behind Caddy, with the shipped routing, all on loopback."""

import asyncio
import os
import socket
from contextlib import AsyncExitStack
from pathlib import Path
from subprocess import DEVNULL
from urllib.parse import urlsplit

import pytest

from furball_clients import connect
from furball_server.access import AccessFile
from tests.programs import program
from tests.server.edge.callers import (
    ask,
    dial,
    finished_match,
    get,
    process,
    serve_command,
    turned_away,
    url_of,
)

SHIPPED = Path(__file__).parents[3] / "deploy" / "Caddyfile"
# So that Caddy reaches out to nothing, and listens on nothing else.
OFFLINE = "{\n admin off\n auto_https off\n ocsp_stapling off\n default_bind 127.0.0.1\n}\n"


@pytest.fixture
async def port(tmp_path):
    caddy = program("caddy")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "Caddyfile").write_text(OFFLINE + SHIPPED.read_text())
    variables = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    variables |= {"SITE": f"http://127.0.0.1:{port}", "PATH": os.defpath}
    shared = [
        "--behind-proxy",
        "--access-file",
        tmp_path / "access.sqlite",
        "--max-connections-per-address",
        4,
    ]
    async with AsyncExitStack() as stack:
        for node in (1, 2):
            started = await stack.enter_async_context(serve_command("--node", node, *shared, stderr=DEVNULL))
            variables[f"NODE_{node}"] = urlsplit(await url_of(started)).netloc
        proxy = await stack.enter_async_context(process(caddy, "run", cwd=tmp_path, env=variables))
        while not await is_up(port):
            assert proxy.returncode is None
            await asyncio.sleep(0.05)
        yield port


async def is_up(port):
    try:
        return (await get(port, "/healthz")).status == 200
    except ConnectionError:
        return False


@pytest.mark.slow
async def test_two_nodes_look_like_one_server(port, tmp_path):
    url, token = f"ws://127.0.0.1:{port}/ws", AccessFile(tmp_path / "access.sqlite").add("ann")
    matches = []
    for node, query in (("1", ""), ("2", "?node=2")):
        async with dial(url + query, origin=f"http://127.0.0.1:{port}") as ws:
            assert (await ask(ws, "create"))["code"] == "needs-token"
            assert (await ask(ws, "hello", token=token))["node"] == node
            matches.append(await finished_match(ws))
            waiting = await ask(ws, "create", scenario="duel")

    for match in matches:
        for query in ("", "?node=1", "?node=2"):
            assert (await get(port, f"/replays/{match}{query}")).status == 200
    async with dial(url) as ws:
        assert (await ask(ws, "join", match=waiting["match"]))["code"] == "wrong-node"
    async with connect(f"http://127.0.0.1:{port}/#match={waiting['match']}") as guest:
        assert (await guest.join(guest.invited)).match.startswith("2-")
        assert (await guest.replay(matches[1])).result is not None

    assert (await get(port, "/healthz?node=2")).status == 200
    for path in ("/metrics", "/metrics?node=2", "//metrics", "/replays/../metrics"):
        assert (await get(port, path)).status == 404
    assert (await turned_away(dial(url, origin="https://other.example"))).status_code == 403

    async with AsyncExitStack() as stack:  # a client cannot choose the address that it is counted under
        for number in range(4):
            await stack.enter_async_context(dial(url, forwarded=f"203.0.113.{number}"))
        assert (await turned_away(dial(url, forwarded="203.0.113.9"))).status_code == 429
