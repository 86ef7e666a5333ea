"""Serves each websocket: reads its frames into the inbox, and closes it if its access token is revoked."""

import asyncio
from collections.abc import Callable
from functools import partial

from structlog.typing import FilteringBoundLogger
from websockets import CloseCode

from furball.protocol import CODECS, JSON, Hello
from furball_server.auth.authenticator import Authenticator
from furball_server.effects import Peer
from furball_server.net.client_address import ClientAddress
from furball_server.net.client_socket import ClientSocket
from furball_server.net.connection import Connection
from furball_server.net.rate_limit import AddressLimits
from furball_server.net.session import Session
from furball_server.runtime.inbox import Inbox, RequestReader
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

    def start(self, socket: ClientSocket, address: ClientAddress) -> None:
        """Begin to read a websocket that has just opened."""
        peer = Peer(CODECS.get(socket.protocol.subprotocol or "", JSON))
        session = Session(address, self.address_limits.usage(address.key), self.settings, peer)
        self.by_peer[peer] = session
        connection = self.runtime.connect(peer, socket, self.runtime.accounts.of(session.client))
        reader = RequestReader(self.inbox, session, connection, partial(self._end, session, connection))
        socket.on_input = connection.on_room = reader.wake
        reader.wake()

    def authenticate(self, peer: Peer, hello: Hello) -> None:
        """Give a peer the name and rights that its `hello` earns, or raise `Refusal`."""
        session = self.by_peer[peer]
        session.set_identity(*self._authenticator.identify(hello, trusted=session.address.trusted), hello.key)
        self.runtime.connections[peer].move_to(self.runtime.accounts.of(session.client))

    async def check_periodically(self) -> None:
        """Call `check_connections` and forget idle clients, until cancelled."""
        loop = asyncio.get_running_loop()
        while True:
            for _ in range(CHECKS_PER_CLEANUP):
                due = loop.time() + CHECK_SECONDS
                await asyncio.sleep(CHECK_SECONDS)
                self.on_loop_lag(max(loop.time() - due, 0))
                self.check_connections()
            self.address_limits.forget_idle(loop.time())
            self.inbox.room_limits.forget_idle(loop.time())
            self.runtime.accounts.forget_idle()

    def check_connections(self) -> None:
        """Close the connections that have ever shown a token that is now revoked, and end what it gave."""
        self._authenticator.refresh()
        valid_players = self._authenticator.players.valid
        for peer, session in self.by_peer.items():
            if not peer.token_players <= valid_players and not session.closing:
                session.closing = True
                self._log.info("access revoked", name=peer.name)
                self.runtime.connections[peer].socket.close(
                    CloseCode.POLICY_VIOLATION, "the access token was revoked"
                )
        self.runtime.check_lobby()

    def _end(self, session: Session, connection: Connection) -> None:
        if (sent := connection.socket.protocol.close_sent) and sent.code == CloseCode.MESSAGE_TOO_BIG:
            self.inbox.refusals["frame-too-big"] += 1
        connection.on_room = None  # it refers back to the connection
        session.close()
        del self.by_peer[session.peer]
        self.runtime.disconnect(session.peer)
