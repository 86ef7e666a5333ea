"""Runs a Dask scheduler, a Dask worker or `furball` so that it can use no address but 127.0.0.1.

By default Dask listens on every interface, serves HTTP even with the dashboard off, and finds its own
address by aiming a socket at a public host.
"""

import asyncio
import os
import sys
from typing import Any

HOST = "127.0.0.1"
OFF_LOOPBACK_STATUS = 99


def keep_to_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook runs before the call, so a stray one is never made."""
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else HOST
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host != HOST:
        print(f"strayed: {event} {host!r}", file=sys.stderr, flush=True)
        os._exit(OFF_LOOPBACK_STATUS)


async def serve(role: str, *address: str) -> None:
    from distributed import Scheduler, Worker
    from distributed.node import ServerNode

    setattr(ServerNode, "start_http_server", lambda *_, **__: None)  # noqa: B010
    where: dict[str, Any] = {"host": HOST, "port": 0, "protocol": "tcp", "dashboard": False}
    node = Scheduler(**where) if role == "scheduler" else Worker(*address, nthreads=1, **where)
    async with node:
        print(node.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)  # until its parent ends, however it does
        os._exit(0)


if __name__ == "__main__":
    sys.addaudithook(keep_to_loopback)
    if sys.argv[1] == "furball":
        from furball_cli import main

        sys.exit(main(sys.argv[2:]))
    asyncio.run(serve(*sys.argv[1:]))
