"""A server from start to stop: it wires the listener, the door and the host together."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from structlog.typing import FilteringBoundLogger

from furball_server.access import AccessFile
from furball_server.callers import is_sheltered
from furball_server.doorkeeper import Doorkeeper
from furball_server.host import Host, hosting
from furball_server.ladder.rater import keep_rating
from furball_server.listener import Listener, make_room_for
from furball_server.logs import make_log
from furball_server.metrics import Tally
from furball_server.reception import Reception
from furball_server.routes import route
from furball_server.settings import ACCESS_FILE, Settings
from furball_server.site import Site

TOKEN_WAIT_SECONDS = 0.05  # the event loop's, for a command that is changing the access tokens


@dataclass(frozen=True)
class Server:
    url: str
    port: int
    _host: Host
    _reception: Reception

    @property
    def page_url(self) -> str:
        """Where a browser finds the client, if `Settings.web_folder` gave one."""
        return f"http{self.url.removeprefix('ws').removesuffix('ws')}"


@asynccontextmanager
async def running(settings: Settings | None = None) -> AsyncIterator[Server]:
    """Host matches for as long as the block runs. It is entered once the rules are compiled."""
    settings = settings or Settings()
    log, tally, site = make_log(settings.log), Tally(), Site(settings.web_folder)
    async with AsyncExitStack() as stack:  # it unwinds as: stop reading, drain the journal, close sockets
        data = settings.data or Path(stack.enter_context(TemporaryDirectory(prefix="furball-")))
        settings = _counted(_fitted(replace(settings, data=data), log), tally)
        tokens = AccessFile(settings.access_file or data / ACCESS_FILE, TOKEN_WAIT_SECONDS)
        doorkeeper = Doorkeeper(tokens, log)
        listener = Listener(settings, log)
        await listener.bind()
        stack.push_async_callback(listener.close)
        host = await stack.enter_async_context(hosting(settings, log, doorkeeper.admit))
        host.lobby.book.revoked = doorkeeper.revoked_names
        stack.callback(asyncio.create_task(keep_rating(host.lobby.book, log)).cancel)
        reception = Reception(settings, host, doorkeeper, tally, log)
        stack.callback(setattr, reception.tray, "stopping", True)
        stack.callback(asyncio.create_task(reception.make_rounds()).cancel)
        await listener.start(reception.attend, partial(route, reception, site))
        server = Server(_url(settings, listener.port), listener.port, host, reception)
        log.info("listening", url=server.url, node=settings.node, data=str(data))
        if not (settings.open or is_sheltered(settings) or any(grant.digest for grant in doorkeeper.grants)):
            log.warning("nobody can create a match", fix="furball token add NAME, or serve with --open")
        yield server


def _fitted(settings: Settings, log: FilteringBoundLogger) -> Settings:
    room = make_room_for(settings.max_connections)
    if room < settings.max_connections:
        log.warning("too few descriptors", max_connections=room, fix="raise the hard limit (ulimit -Hn)")
    return replace(settings, max_connections=room)


def _counted(settings: Settings, tally: Tally) -> Settings:
    def on_log(what: str, fields: Mapping[str, object]) -> None:
        tally.events[what] += 1
        if settings.on_log:
            settings.on_log(what, fields)

    return replace(settings, on_log=on_log)


def _url(settings: Settings, port: int) -> str:
    address = f"[{settings.host}]" if ":" in settings.host else settings.host
    return f"{'wss' if settings.tls_cert else 'ws'}://{address}:{port}/ws"
