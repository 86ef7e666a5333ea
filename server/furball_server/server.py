"""Opening and closing the listening socket."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from weakref import WeakSet

from structlog.typing import FilteringBoundLogger
from websockets import Request, Response, Subprotocol
from websockets.asyncio.server import Server as Listener
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import NegotiationError

from furball import Game
from furball.game import straight_on
from furball.protocol import CODECS, MAX_FRAME_BYTES
from furball.protocol.replies import REPLAYS_PATH
from furball_server.host import Host
from furball_server.lobby import Lobby
from furball_server.logs import make_log, socket_logger
from furball_server.outbox import Question
from furball_server.replays import serve_replay
from furball_server.settings import ServerError, Settings
from furball_server.threads import off_loop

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
    host = Host(Lobby(settings), log)
    sockets: WeakSet[ServerConnection] = WeakSet()
    listener = await _bind(host, sockets, settings, log)
    try:
        await off_loop(lambda: _warm_up(host))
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
        host.stop()
        await _close(listener, sockets)


async def _bind(
    host: Host, sockets: WeakSet[ServerConnection], settings: Settings, log: FilteringBoundLogger
) -> Listener:
    """Before compiling, so that a busy port is reported at once."""

    class Tracked(ServerConnection):
        """The listener's own set leaves out sockets that never finish the handshake."""

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            sockets.add(self)

    try:
        return await serve(
            host.attend,
            settings.host,
            settings.port,
            select_subprotocol=_select_subprotocol,
            process_request=partial(_route, host.lobby),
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


def _warm_up(host: Host) -> None:
    """Take a throwaway game through all that a match does, so that no real turn waits for the compiler."""
    catalogue = host.lobby.catalogue
    game = Game(catalogue.scenarios["duel"], 0)
    seat = game.seats[0]
    for name, factory in catalogue.pilots.items():
        builtin = name not in host.lobby.settings.pilots  # an operator's own flies only real matches
        if builtin and (name == catalogue.default_pilot or getattr(factory, "instant", False)):
            host.pilots.warm_up(Question("", seat, name, 0, game.view(seat)))
    orders = {seat: straight_on(game.view(seat)) for seat in game.awaiting}
    game.check(seat, orders[seat])
    game.preview(seat, orders[seat])
    game.step(orders)
    for side in (game.teams[0], None):
        game.view_data(side)
        game.event_data(side)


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
