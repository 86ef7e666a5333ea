"""Runs the connections that load one server, and pauses them while another server is timed."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

import msgpack
from websockets import Subprotocol
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from furball_cli.bench.server_load.bare_server import ORDER
from furball_cli.bench.server_process import BenchError, ServerProcess

POLL_SECONDS = 0.02
STALL_SECONDS = 60.0


class LoadDriver:
    """Owns one server's client connections and their tasks, and counts the turns that they play."""

    def __init__(self, server: ServerProcess) -> None:
        self.server = server
        self.turns = 0
        self.matches = 0  # finished
        self.active = asyncio.Event()  # while it is clear, nothing is answered
        self._sockets: list[ClientConnection] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._failure: BaseException | None = None

    async def connect(self, query: str = "", subprotocol: str | None = None) -> ClientConnection:
        offered = [Subprotocol(subprotocol)] if subprotocol else None
        try:
            socket = await connect(
                self.server.url + query,
                subprotocols=offered,
                compression=None,
                proxy=None,
                ping_interval=None,
                max_queue=None,  # or a paused client would stop reading, and miss the server's pings
            )
        except OSError as error:
            raise BenchError(f"connection {len(self._sockets) + 1:,} failed: {error}") from error
        self._sockets.append(socket)
        return socket

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.create_task(work))
        self._tasks[-1].add_done_callback(self._keep_failure)

    async def run_for(self, seconds: float) -> None:
        """Let the clients play.

        Raise what went wrong on any connection, since no figure would then be true.
        """
        self.active.set()
        await asyncio.sleep(seconds)
        if isinstance(self._failure, ConnectionClosed):
            raise BenchError(f"the server closed a connection: {self._failure}")
        if self._failure:
            raise self._failure

    async def run_until(self, done: Callable[[], bool]) -> None:
        clock = asyncio.get_running_loop().time
        turns, give_up = self.turns, clock() + STALL_SECONDS
        while not done():
            await self.run_for(POLL_SECONDS)
            if self.turns > turns:
                turns, give_up = self.turns, clock() + STALL_SECONDS
            elif clock() > give_up:
                raise BenchError(f"the server played no turn in {STALL_SECONDS:g} seconds")

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for socket in self._sockets:
            socket.transport.abort()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _keep_failure(self, task: "asyncio.Task[None]") -> None:
        if not task.cancelled():
            self._failure = self._failure or task.exception()


@asynccontextmanager
async def driving(server: ServerProcess) -> AsyncIterator[LoadDriver]:
    load = LoadDriver(server)
    gc.disable()  # a pause in the driver would pass for the server's
    try:
        yield load
    finally:
        gc.enable()
        await load.close()


async def add_bare_duel(load: LoadDriver, number: int) -> None:
    async def play(socket: ClientConnection, counts: bool) -> None:
        order = msgpack.packb(ORDER)
        while True:
            await load.active.wait()
            await socket.send(order)
            await socket.recv()
            load.turns += counts

    for counts in (True, False):
        load.start(play(await load.connect(f"?duel={number}"), counts))
