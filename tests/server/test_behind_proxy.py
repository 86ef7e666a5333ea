"""What the shipped Caddyfile makes of two nodes."""

from contextlib import AsyncExitStack

import pytest

from furball_clients import connect
from furball_server.auth.tokens import AccessFile
from tests.server.caddy import two_nodes
from tests.server.sockets import ask, finished_match, http_get, open_socket, refused_handshake


@pytest.fixture
async def port(tmp_path):
    async with two_nodes(tmp_path, "--max-connections-per-address", 4) as port:
        yield port


@pytest.mark.slow
async def test_two_nodes_look_like_one_server(port, tmp_path):
    url, token = f"ws://127.0.0.1:{port}/ws", AccessFile(tmp_path / "access.sqlite").add("ann")
    matches = []
    for node, query in (("1", ""), ("2", "?node=2")):
        async with open_socket(url + query, origin=f"http://127.0.0.1:{port}") as ws:
            assert (await ask(ws, "create"))["code"] == "needs-token"
            assert (await ask(ws, "hello", token=token))["node"] == node
            matches.append(await finished_match(ws))
            waiting = await ask(ws, "create", scenario="duel")

    for match in matches:
        for query in ("", "?node=1", "?node=2"):
            assert (await http_get(port, f"/replays/{match}{query}")).status == 200
    assert (await http_get(port, f"/debriefs/{waiting['match']}")).status == 409  # from node 2, which has it
    async with open_socket(url) as ws:
        assert (await ask(ws, "join", match=waiting["match"]))["code"] == "wrong-node"
    async with connect(f"http://127.0.0.1:{port}/#match={waiting['match']}") as guest:
        assert (await guest.join(guest.invited)).match.startswith("2-")
        assert (await guest.replay(matches[1])).result is not None

    assert (await http_get(port, "/healthz?node=2")).status == 200
    for path in ("/metrics", "/metrics?node=2", "//metrics", "/replays/../metrics"):
        assert (await http_get(port, path)).status == 404
    assert (await refused_handshake(open_socket(url, origin="https://other.example"))).status_code == 403

    async with AsyncExitStack() as stack:  # a client cannot choose the address that it is counted under
        for number in range(4):
            await stack.enter_async_context(open_socket(url, forwarded=f"203.0.113.{number}"))
        assert (await refused_handshake(open_socket(url, forwarded="203.0.113.9"))).status_code == 429
