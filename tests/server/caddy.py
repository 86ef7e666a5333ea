"""Two nodes behind Caddy, with the shipped routing, all on loopback."""

import asyncio
import os
import socket
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL
from urllib.parse import urlsplit

from tests.programs import program
from tests.server.sockets import http_get, process, serve_command, url_of

SHIPPED = Path(__file__).parents[2] / "deploy" / "Caddyfile"
# So that Caddy reaches out to nothing, and listens on nothing else.
OFFLINE = "{\n admin off\n auto_https off\n ocsp_stapling off\n default_bind 127.0.0.1\n}\n"


@asynccontextmanager
async def two_nodes(tmp_path, *flags):
    """The port of the proxy. Access tokens are in `tmp_path / "access.sqlite"`."""
    caddy = program("caddy")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "Caddyfile").write_text(OFFLINE + SHIPPED.read_text())
    variables = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    variables |= {"SITE": f"http://127.0.0.1:{port}", "PATH": os.defpath}
    shared = ["--behind-proxy", "--access-file", tmp_path / "access.sqlite", *flags]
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
        return (await http_get(port, "/healthz")).status == 200
    except ConnectionError:
        return False
