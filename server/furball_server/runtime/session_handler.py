"""Serves each websocket: reads its frames into the inbox, and closes it if its access token is revoked."""

import asyncio
from collections.abc import Callable
from functools import partial

from structlog.typing import FilteringBoundLogger
from websockets import CloseCode

from furball.protocol import CODECS, JSON, Hello
from furball_server.auth.authenticator import Authenticator
from furball_server.effects import Peer
from furball_server.net.client_address import client_address
from furball_server.net.client_socket import ClientSocket
from furball_server.net.rate_limit import AddressLimits
from furball_server.net.session import Session
from furball_server.runtime.inbox import Inbox
from furball_server.runtime.runtime import Runtime
from furball_server.settings import Settings

CHECK_SECONDS = 0.5
CHECKS_PER_CLEANUP = 60


class SessionHandler:
    """Holds the `Session` of every open websocket."""

    def __init__(
        self, settings: Settings, runtime: Runtime, authenticator: Authenticator, log: FilteringBoundLogger
    ) -> None:
        self.settings = settings
        self.runtime = runtime
        self.by_peer: dict[Peer, Session] = {}
        self.address_limits = AddressLimits(settings)
        self.inbox = Inbox(runtime)
        self.on_loop_lag: Callable[[float], None] = lambda seconds: None
        self._authenticator = authenticator
        self._log = log

    async def serve(self, socket: ClientSocket) -> None:
        """Read one websocket until it closes."""
        address = client_address(socket.remote_address, socket.request.headers, self.settings)
        peer, inbox = Peer(CODECS.get(socket.protocol.subprotocol or "", JSON)), self.inbox
        session = Session(address, self.address_limits.usage(address.key), self.settings, peer)
        self.by_peer[peer] = session
        connection = self.runtime.connect(peer, socket)
        offer = partial(inbox.offer, session, connection)
        try:
            while (frame := await socket.next_declined(offer)) is not None:
                await inbox.wait_for_turn(session, connection)
                inbox.put(session, connection.codec, frame)
            if (sent := socket.protocol.close_sent) and sent.code == CloseCode.MESSAGE_TOO_BIG:
                inbox.refusals["frame-too-big"] += 1
        finally:
            inbox.flush()  # its last frames still count
            session.close()
            del self.by_peer[peer]
            self.runtime.disconnect(peer)

    def authenticate(self, peer: Peer, hello: Hello) -> None:
        """Give a peer the name and rights that its `hello` earns, or raise `Refusal`."""
        self.by_peer[peer].set_identity(*self._authenticator.identify(hello))

    async def check_periodically(self) -> None:
        """Call `check_connections` and forget idle addresses, until cancelled."""
        loop = asyncio.get_running_loop()
        while True:
            for _ in range(CHECKS_PER_CLEANUP):
                due = loop.time() + CHECK_SECONDS
                await asyncio.sleep(CHECK_SECONDS)
                self.on_loop_lag(max(loop.time() - due, 0))
                self.check_connections()
            self.address_limits.forget_idle(loop.time())

    def check_connections(self) -> None:
        """Close the connections whose access token is revoked, and those that ping without reading."""
        self._authenticator.refresh()
        valid_tokens = {None, *self._authenticator.tokens}
        for peer, session in self.by_peer.items():
            connection = self.runtime.connections[peer]
            if session.access_token not in valid_tokens and not session.closing:
                session.closing = True
                self._log.info("access revoked", name=peer.name)
                connection.socket.close(CloseCode.POLICY_VIOLATION, "the access token was revoked")
            # websockets answers pings by itself, so `Connection.write` does not see those bytes.
            transport = connection.socket.transport
            if transport.get_write_buffer_size() > connection.backlog_bytes and not connection.behind:
                transport.abort()
