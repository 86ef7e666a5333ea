"""The listening socket: binding, TLS, and the limits on sockets that have not finished their handshake."""

import asyncio
import os
import ssl
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from structlog.typing import FilteringBoundLogger
from websockets import CloseCode, ServerProtocol, Subprotocol
from websockets.exceptions import NegotiationError

from furball.protocol import CODECS
from furball_server.logs import websockets_logger
from furball_server.net.client_address import address_key, may_be_proxy
from furball_server.net.client_socket import CLOSE_SECONDS, OPEN_SECONDS, READ_BYTES, ClientSocket
from furball_server.settings import ServerError, Settings

SPARE_SOCKETS = 128  # beyond the limit, so that a full server can still say so and answer /healthz
OTHER_DESCRIPTORS = 128

SocketHandler = Callable[[ClientSocket], Awaitable[None]]


class SocketListener:
    """Owns the port. `bind` is apart from `start`, so a busy port is reported before the rules compile."""

    _server: asyncio.Server
    _on_request: SocketHandler

    def __init__(self, settings: Settings, log: FilteringBoundLogger) -> None:
        self._settings = settings
        self._log = log
        self._parser_log = websockets_logger(log)
        self._read_buffer = memoryview(bytearray(READ_BYTES))
        self._tasks: dict[ClientSocket, asyncio.Task[None]] = {}  # one for every socket
        self._handshaking: dict[ClientSocket, str] = {}  # each with its address
        self._handshaking_counts: Counter[str] = Counter()  # by address

    @property
    def port(self) -> int:
        port: int = next(iter(self._server.sockets)).getsockname()[1]
        return port

    async def bind(self) -> None:
        settings, tls = self._settings, _tls_context(self._settings)
        try:
            self._server = await asyncio.get_running_loop().create_server(
                self._new_socket,
                settings.host,
                settings.port,
                ssl=tls,
                ssl_handshake_timeout=OPEN_SECONDS if tls else None,
                start_serving=False,
                backlog=1024,
            )
        except (OSError, UnicodeError) as error:
            raise self._cannot_listen(error) from error

    async def start(self, on_request: SocketHandler) -> None:
        """Accept connections. `on_request` answers each HTTP request, and so may open a websocket."""
        self._on_request = on_request
        try:
            await self._server.start_serving()
        except OSError as error:
            raise self._cannot_listen(error) from error

    async def close(self) -> None:
        """Close every websocket with code 1012, and abort the sockets that take too long."""
        self._server.close()
        for socket in self._tasks:
            socket.close(CloseCode.SERVICE_RESTART, "the server is stopping; come back")
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=2 * CLOSE_SECONDS)

    def _new_socket(self) -> ClientSocket:
        # No extensions: compression costs nearly half the throughput, and most of a connection's memory.
        protocol = ServerProtocol(
            select_subprotocol=_select_subprotocol,
            max_size=self._settings.frame_bytes,
            logger=self._parser_log,
        )
        return ClientSocket(protocol, self._read_buffer, self._accept)

    def _accept(self, socket: ClientSocket) -> None:
        """Serve a new socket. Drop it if it is past a limit, or silent ones could use up the descriptors."""
        settings, address = self._settings, socket.remote_address
        self._tasks[socket] = asyncio.create_task(self._serve(socket))
        if len(self._tasks) > settings.max_connections + SPARE_SOCKETS:
            socket.transport.abort()
        elif settings.max_connections_per_address and not may_be_proxy(address, settings):
            key = self._handshaking[socket] = address_key(address)
            self._handshaking_counts[key] += 1
            if self._handshaking_counts[key] > max(settings.max_connections_per_address, SPARE_SOCKETS):
                socket.transport.abort()

    async def _serve(self, socket: ClientSocket) -> None:
        try:
            if await socket.read_request():
                await self._respond(socket)
            if socket.is_open:
                self._end_handshake(socket)
            await socket.wait_closed()
        except Exception as error:
            self._log.error("connection failed", exc_info=error)
        finally:
            socket.transport.abort()
            self._end_handshake(socket)
            del self._tasks[socket]

    async def _respond(self, socket: ClientSocket) -> None:
        try:
            await self._on_request(socket)
        except Exception as error:
            self._log.error("HTTP request failed", exc_info=error)
            socket.respond(socket.protocol.reject(500, "the server failed; its log says why\n"))

    def _end_handshake(self, socket: ClientSocket) -> None:
        if key := self._handshaking.pop(socket, None):
            self._handshaking_counts[key] -= 1
            if not self._handshaking_counts[key]:
                del self._handshaking_counts[key]

    def _cannot_listen(self, error: Exception) -> ServerError:
        number = getattr(error, "errno", None) or 0
        if number <= 0:
            why = "this machine has no such address"
        else:  # Windows has its own numbers for sockets' errors, which `strerror` does not know
            why = str(error) if sys.platform == "win32" else os.strerror(number).lower()
        return ServerError(f"cannot listen on {self._settings.host} port {self._settings.port}: {why}")


def raise_descriptor_limit(connections: int) -> int:
    """Raise the limit on file descriptors to fit so many connections. Return how many it then fits."""
    if sys.platform == "win32":
        return connections
    import resource

    spare = SPARE_SOCKETS + OTHER_DESCRIPTORS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return connections
    wanted = connections + spare if hard == resource.RLIM_INFINITY else min(connections + spare, hard)
    if wanted > soft:
        with suppress(ValueError, OSError):  # macOS has a ceiling below its hard limit
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    return min(connections, max(soft - spare, soft // 4))


def _tls_context(settings: Settings) -> ssl.SSLContext | None:
    if settings.tls_cert is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    files = " and ".join(str(path) for path in (settings.tls_cert, settings.tls_key) if path)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")  # never prompt
    except ssl.SSLError as error:
        why = "give a PEM certificate chain and its own key, with no passphrase"
        raise ServerError(f"cannot use {files} for TLS: {why}") from error
    except OSError as error:
        raise ServerError(f"cannot use {files} for TLS: {error.strerror}") from error
    return context


def _select_subprotocol(_: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    chosen = next((name for name in offered if name in CODECS), None)
    if offered and chosen is None:
        raise NegotiationError(f"offer one of {', '.join(CODECS)}")
    return chosen
