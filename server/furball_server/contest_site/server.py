"""Serves a contest's site on a socket."""

import asyncio
import logging
import socket
from contextlib import suppress

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from starlette.concurrency import run_in_threadpool
from structlog.typing import FilteringBoundLogger

from furball import FurballError, Replay
from furball.dice_secret import secret_from_seed
from furball_agents.contest import Contest
from furball_server.contest_site.links import SignInLinks
from furball_server.contest_site.replay_work import ReplayWork
from furball_server.contest_site.routes import PATHS, make_app
from furball_server.contest_site.visit import Site, SiteSettings, site_templates
from furball_server.journal.data_folder import error_text
from furball_server.settings import ServerError

PAGE_THREADS = 4  # they share the interpreter with the threads that hand out games
STOP_SECONDS = 2
PROBLEM_CHECK_SECONDS = 5
LIBRARY_LOGGERS = ("uvicorn", "furball_agents.contest")


class SiteServer(uvicorn.Server):
    """`run([socket])` serves until a signal comes or `should_exit` is set.

    It keeps no log of requests, and believes `X-Forwarded-Proto` only from this machine.
    """

    def __init__(self, contest: Contest, settings: SiteSettings, log: FilteringBoundLogger) -> None:
        self.site = Site(contest, settings, SignInLinks(contest.folder), ReplayWork(), log, PATHS)
        config = uvicorn.Config(
            make_app(self.site),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level=logging.ERROR,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        super().__init__(config)

    def warm_up(self) -> None:
        """Load the templates, the rules and the replay viewer, so that no visitor waits for them."""
        from furball.game import Game, straight_on  # these load numba
        from furball.replay.resimulate import replay_from_orders

        for name in site_templates().list_templates():
            site_templates().get_template(name)
        scenario, secret = self.site.contest.scenarios[0], secret_from_seed(0)
        game = Game(scenario, secret=secret)
        orders = {seat: straight_on(game.view(seat)) for seat in game.awaiting}
        game.step(orders)
        replay = replay_from_orders(scenario, secret, [orders], () if game.result else game.teams[:1])
        self.site.settings.replay_page(Replay(replay), None)

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        current_default_thread_limiter().total_tokens = PAGE_THREADS
        logging_problems = asyncio.create_task(self._log_problems())
        forwarder, loggers = _ErrorForwarder(self.site.log), list(map(logging.getLogger, LIBRARY_LOGGERS))
        for logger in loggers:
            logger.addHandler(forwarder)
        try:
            await super().serve(sockets)
        finally:
            for logger in loggers:
                logger.removeHandler(forwarder)
            logging_problems.cancel()

    async def _log_problems(self) -> None:
        logged: list[str] = []
        while True:
            with suppress(FurballError):  # each page that fails for the same cause logs it
                problems = (await run_in_threadpool(self.site.contest.status)).problems
                for problem in problems:
                    if problem not in logged:
                        self.site.log.warning("games held up", why=problem)
                logged = problems
            await asyncio.sleep(PROBLEM_CHECK_SECONDS)


class _ErrorForwarder(logging.Handler):
    """Writes a standard logger's errors to the site's log, which escapes what users wrote."""

    def __init__(self, log: FilteringBoundLogger) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        self._log.error("trouble", what=record.getMessage(), exc_info=record.exc_info)


def listen(host: str, port: int) -> socket.socket:
    """Open the site's socket. Visitors who come before the site is served wait in its queue."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        why = error_text(error).partition(" (while")[0]
        raise ServerError(
            f"cannot listen on {host} port {port}: {why}; try another --port or --host"
        ) from error
