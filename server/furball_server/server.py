"""Starts a server, connects its parts, and stops them in order."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from structlog.typing import FilteringBoundLogger

from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_server.auth.authenticator import Authenticator
from furball_server.auth.tokens import AccessFile
from furball_server.effects import Effects
from furball_server.http.routes import HttpRouter
from furball_server.http.static import StaticFiles
from furball_server.journal.store import open_journal
from furball_server.ladder.results import keep_leaderboard_current
from furball_server.lobby.lobby import Lobby
from furball_server.logs import make_logger
from furball_server.net.client_address import is_local_only
from furball_server.net.listener import SocketListener, raise_descriptor_limit
from furball_server.runtime.runtime import Runtime
from furball_server.runtime.session_handler import SessionHandler
from furball_server.settings import ACCESS_FILE, Settings
from furball_server.threads import run_in_thread

TOKEN_WAIT_SECONDS = 0.05  # how long the event loop waits for a command that is changing the access tokens


@dataclass(frozen=True)
class Server:
    """A running server. `runtime` and `sessions` are its live parts, and may change between releases."""

    url: str
    port: int
    runtime: Runtime
    sessions: SessionHandler

    @property
    def page_url(self) -> str:
        """The address of the browser client, if `Settings.web_folder` gave one."""
        return f"http{self.url.removeprefix('ws').removesuffix('ws')}"


@asynccontextmanager
async def running(settings: Settings | None = None) -> AsyncIterator[Server]:
    """Host matches for as long as the block runs. It is entered once the rules are compiled."""
    settings = settings or Settings()
    log, static_files = make_logger(settings.log), StaticFiles(settings.web_folder)
    async with AsyncExitStack() as stack:  # it unwinds as: stop reading, drain the journal, close sockets
        data = settings.data or Path(stack.enter_context(TemporaryDirectory(prefix="furball-")))
        settings = replace(settings, data=data, max_connections=_connection_limit(settings, log))
        access_file = AccessFile(settings.access_file or data / ACCESS_FILE, TOKEN_WAIT_SECONDS)
        authenticator = Authenticator(access_file, [*BUILT_IN_PILOTS, *settings.pilots], log)
        listener = SocketListener(settings, log)
        await listener.bind()
        stack.push_async_callback(listener.close)
        runtime = await stack.enter_async_context(_start_runtime(settings, log))
        sessions, lobby = SessionHandler(settings, runtime, authenticator, log), runtime.lobby
        lobby.authenticate = sessions.authenticate
        lobby.ladder.revoked_names = authenticator.revoked_names
        lobby.revocations.token_players = lambda: authenticator.players
        runtime.check_lobby()  # for tokens that were revoked while the server was down
        stack.callback(asyncio.create_task(keep_leaderboard_current(lobby.ladder, log)).cancel)
        stack.callback(sessions.inbox.close)
        stack.callback(asyncio.create_task(sessions.check_periodically()).cancel)
        await listener.start(HttpRouter(sessions, static_files).serve)
        server = Server(_url(settings, listener.port), listener.port, runtime, sessions)
        log.info("listening", url=server.url, node=settings.node, data=str(data))
        has_tokens = any(token.digest for token in authenticator.tokens)
        if not (settings.open or is_local_only(settings) or has_tokens):
            log.warning("nobody can create a match", fix="furball token add NAME")
        yield server


@asynccontextmanager
async def _start_runtime(settings: Settings, log: FilteringBoundLogger) -> AsyncIterator[Runtime]:
    """Open the journal, compile the rules and restore the live matches. Only then does the clock start."""
    with open_journal(settings.data) as journal:
        runtime = Runtime(Lobby(settings, journal.archive), journal, log)
        try:
            await run_in_thread(
                partial(runtime.ai_seats.warm_up, runtime.lobby.catalogue.pilots_to_warm_up())
            )
            restored = await run_in_thread(partial(_restore_matches, runtime))
            runtime.clock.start()
            runtime.apply(restored)
            yield runtime
        finally:
            await runtime.drain()
            await runtime.analyst.stop()


def _restore_matches(runtime: Runtime) -> Effects:
    effects, stored = Effects(), runtime.journal.live_matches
    stored.reverse()
    while stored:  # popping frees each match's rows as soon as it is restored
        runtime.lobby.restore(stored.pop(), runtime.clock.now(), effects)
    return effects


def _connection_limit(settings: Settings, log: FilteringBoundLogger) -> int:
    """Return `max_connections`, or fewer if the process cannot have that many file descriptors."""
    limit = raise_descriptor_limit(settings.max_connections)
    if limit < settings.max_connections:
        log.warning("too few descriptors", max_connections=limit, fix="raise the hard limit (ulimit -Hn)")
    return limit


def _url(settings: Settings, port: int) -> str:
    address = f"[{settings.host}]" if ":" in settings.host else settings.host
    return f"{'wss' if settings.tls_cert else 'ws'}://{address}:{port}/ws"
