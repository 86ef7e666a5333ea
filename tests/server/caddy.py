"""Caddy with the shipped routing, all on loopback."""

import asyncio
import os
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL, STDOUT
from urllib.parse import urlsplit

from tests.programs import program
from tests.server.sockets import free_port, http_get, process, serve_command, url_of

SHIPPED = Path(__file__).parents[2] / "deploy" / "Caddyfile"
# So that Caddy reaches out to nothing, and listens on nothing else.
OFFLINE = ["admin off", "ocsp_stapling off", "default_bind 127.0.0.1"]
PLAIN_HTTP = ["auto_https off"]
OWN_CERTIFICATES = ["local_certs", "skip_install_trust", "auto_https disable_redirects"]


def caddy(tmp_path, options, shipped=SHIPPED, **variables):
    """Run Caddy with these global options and the Caddyfile's variables. Its log is on `stdout`."""
    (tmp_path / "Caddyfile").write_text("\n".join(["{", *OFFLINE, *options, "}", shipped.read_text()]))
    variables |= dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    return process(program("caddy"), "run", cwd=tmp_path, env=variables | {"PATH": os.defpath}, stderr=STDOUT)


@asynccontextmanager
async def two_nodes(tmp_path, *flags):
    """The port of the proxy. Access tokens are in `tmp_path / "access.sqlite"`."""
    port = free_port()
    variables = {"SITE": f"http://127.0.0.1:{port}"}
    shared = ["--behind-proxy", "--access-file", tmp_path / "access.sqlite", *flags]
    async with AsyncExitStack() as stack:
        for node in (1, 2):
            started = await stack.enter_async_context(serve_command("--node", node, *shared, stderr=DEVNULL))
            variables[f"NODE_{node}"] = urlsplit(await url_of(started)).netloc
        proxy = await stack.enter_async_context(caddy(tmp_path, PLAIN_HTTP, **variables))
        while not await is_up(port):
            assert proxy.returncode is None
            await asyncio.sleep(0.05)
        yield port


async def is_up(port):
    try:
        return (await http_get(port, "/healthz")).status == 200
    except ConnectionError:
        return False
