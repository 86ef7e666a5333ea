"""Opening and closing the listening socket."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from weakref import WeakSet

from structlog.typing import FilteringBoundLogger
from websockets import Request, Response, Subprotocol
from websockets.asyncio.server import Server as Listener
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed, NegotiationError

from furball.protocol import CODECS, JSON, MAX_FRAME_BYTES, Refusal
from furball.protocol.replies import REPLAYS_PATH
from furball_server.errors import error_reply
from furball_server.host import Host, hosting
from furball_server.lobby import Lobby
from furball_server.logs import make_log, socket_logger
from furball_server.outbox import Outbox, Peer
from furball_server.replays import serve_replay
from furball_server.settings import ServerError, Settings

CLOSE_SECONDS = 1.0


@dataclass(frozen=True)
class Server:
    url: str
    port: int
    _host: Host


@asynccontextmanager
async def running(settings: Settings | None = None) -> AsyncIterator[Server]:
    """Host matches for as long as the block runs. It is entered once the rules are compiled."""
    settings = settings or Settings()
    log = make_log(settings.log)
    sockets: WeakSet[ServerConnection] = WeakSet()
    listener = await _bind(lambda: host, sockets, settings, log)
    try:
        async with hosting(settings, log, lambda peer, hello: None) as host:
            try:
                await listener.start_serving()
            except OSError as error:
                raise _cannot_listen(settings, error) from error
            port = next(iter(listener.sockets)).getsockname()[1]
            address = f"[{settings.host}]" if ":" in settings.host else settings.host
            server = Server(f"ws://{address}:{port}/ws", port, host)
            log.info("listening", url=server.url)
            yield server
    finally:
        await _close(listener, sockets)


async def _bind(
    host: Callable[[], Host],
    sockets: WeakSet[ServerConnection],
    settings: Settings,
    log: FilteringBoundLogger,
) -> Listener:
    """Before compiling, so that a busy port is reported at once."""

    class Tracked(ServerConnection):
        """The listener's own set leaves out sockets that never finish the handshake."""

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            sockets.add(self)

    try:
        return await serve(
            lambda socket: _attend(host(), socket),
            settings.host,
            settings.port,
            select_subprotocol=_select_subprotocol,
            process_request=lambda socket, request: _route(host().lobby, socket, request),
            compression=None,  # it costs nearly half the throughput, and most of a connection's memory
            max_size=MAX_FRAME_BYTES,
            logger=socket_logger(log),
            create_connection=Tracked,
            start_serving=False,
            backlog=1024,
        )
    except (OSError, UnicodeError) as error:
        raise _cannot_listen(settings, error) from error


def _cannot_listen(settings: Settings, error: Exception) -> ServerError:
    number = getattr(error, "errno", None) or 0
    why = os.strerror(number).lower() if number > 0 else "this machine has no such address"
    return ServerError(f"cannot listen on {settings.host} port {settings.port}: {why}")


async def _attend(host: Host, socket: ServerConnection) -> None:
    peer, codec = Peer(), CODECS.get(socket.subprotocol or "", JSON)
    connection = host.connect(peer, socket, codec)
    try:
        while True:
            frame = await socket.recv(decode=False)
            out, now = Outbox(), host.now()
            try:
                for data in codec.decode(frame):
                    host.receive(peer, data, now, out)
            except Refusal as refusal:
                out.send(peer, error_reply(None, refusal))
            host.carry_out(out)
            if connection.behind:
                await connection.catch_up()
    except ConnectionClosed:
        pass
    finally:
        host.disconnect(peer)


def _select_subprotocol(_: ServerConnection, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    chosen = next((name for name in offered if name in CODECS), None)
    if offered and chosen is None:
        raise NegotiationError(f"offer one of {', '.join(CODECS)}")
    return chosen


def _route(lobby: Lobby, socket: ServerConnection, request: Request) -> Response | None:
    path = request.path.partition("?")[0]
    if path == "/ws":
        return None
    if path.startswith(REPLAYS_PATH):
        return serve_replay(socket, request, lobby.matches.get(path.removeprefix(REPLAYS_PATH)))
    if path == "/healthz":
        return socket.respond(HTTPStatus.OK, "ok\n")
    return socket.respond(HTTPStatus.NOT_FOUND, "Furball's websocket is at /ws\n")


async def _close(listener: Listener, sockets: WeakSet[ServerConnection]) -> None:
    listener.close()
    try:
        await asyncio.wait_for(listener.wait_closed(), CLOSE_SECONDS)
    except TimeoutError:
        for socket in list(sockets):
            socket.transport.abort()
        await listener.wait_closed()
