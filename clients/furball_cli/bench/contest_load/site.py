"""A contest in a temporary folder, its server's process, and its entrants' requests."""

import io
import json
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import psutil
import tomli_w

from furball_agents.contest import Contest
from furball_agents.precompile import compile_all
from furball_agents.tournament.config import make_config
from furball_cli.bench import loopback
from furball_cli.bench.server_process import LOG_TAIL_CHARACTERS, BenchError
from furball_server.contest_site.links import ORGANISER, SignInLinks, entrant_holder

ON_LOOPBACK = (sys.executable, "-m", loopback.__name__)
BOT = Path(__file__).with_name("quick_bot.py")
POLL_SECONDS = 0.2
PATIENCE_SECONDS = 300
EXIT_SECONDS = 10

Report = dict[str, dict[str, float]]


def bot_zip(blunder_chance: float, *, hang_turn: int = 0, build: str = "") -> bytes:
    manifest = {"run": f"python3 -S bot.py {blunder_chance} {hang_turn}", "build": build}
    with ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("bot.toml", tomli_w.dumps(manifest))
        archive.writestr("bot.py", BOT.read_bytes())
    return saved.getvalue()


def holds_within(condition: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def wait_for(what: str, condition: Callable[[], object]) -> None:
    if not holds_within(condition):
        raise BenchError(f"waited {PATIENCE_SECONDS} s for {what}")


def kill_and_list_descendants(process: psutil.Process) -> list[psutil.Process]:
    """Kill one process with SIGKILL, and return those that it had started."""
    descendants = []
    with suppress(psutil.NoSuchProcess):
        process.suspend()  # so that it starts no more
        descendants = process.children(recursive=True)
        process.kill()
    return descendants


def still_running(processes: list[psutil.Process]) -> list[psutil.Process]:
    running = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            running += [process] * (process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return running


class Site:
    """A contest of duels. `contest` is its store, opened beside the server as the organiser's commands do."""

    def __init__(self, file: Path, contest: Contest, entrant_count: int) -> None:
        self._file, self.contest = file, contest
        self.entrants = [contest.add_entrant(f"Entrant {number + 1}").id for number in range(entrant_count)]
        tokens = SignInLinks(contest.folder).tokens([ORGANISER, *map(entrant_holder, self.entrants)])
        self._tokens = dict(zip([None, *self.entrants], tokens, strict=True))
        self._port = 0
        self.orphans: list[psutil.Process] = []  # what each server had started when it was killed

    @contextmanager
    def served(self, *flags: str) -> Iterator[None]:
        """Run the server until the block ends, and then kill it with SIGKILL."""
        command = [*ON_LOOPBACK, "furball", "contest", "serve", str(self._file), "--port", "0", *flags]
        log = self._file.with_name("log")
        with (
            log.open("wb") as errors,
            psutil.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as server,
        ):
            try:
                if not (port := server.stdout.readline().rpartition(":")[2].strip()).isdecimal():
                    raise BenchError(f"the contest did not start: {log.read_text()[-LOG_TAIL_CHARACTERS:]}")
                self._port = int(port)
                yield
            finally:
                self.orphans += kill_and_list_descendants(server)

    def wait_for_orphans(self) -> None:
        holds_within(lambda: not still_running(self.orphans), EXIT_SECONDS)

    def request(self, path: str, entrant: int | None = None, body: bytes | None = None) -> bytes:
        """Make a request as an entrant, or else as the organiser."""
        connection = HTTPConnection(loopback.HOST, self._port, timeout=PATIENCE_SECONDS)
        headers = {"Authorization": f"Bearer {self._tokens[entrant]}", "Content-Type": "application/zip"}
        try:
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        if response.status != HTTPStatus.OK:
            raise BenchError(f"{path} answered {response.status}: {answer[:LOG_TAIL_CHARACTERS]!r}")
        return answer

    def upload(self, entrant: int, data: bytes) -> int:
        """Upload a zip file, and return its version's number."""
        return int(json.loads(self.request(f"/api/entrants/{entrant}/versions", entrant, data))["number"])

    def version(self, entrant: int, number: int) -> Any:
        return json.loads(self.request(f"/api/entrants/{entrant}/versions/{number}", entrant))


@contextmanager
def new_site(entrant_count: int, **settings: object) -> Iterator[Site]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped too
    compile_all()
    with TemporaryDirectory(prefix="furball-", ignore_cleanup_errors=True) as folder:
        file = Path(folder, "cup.toml")
        file.write_text(tomli_w.dumps({"scenarios": "duel", "uploads_per_hour": 10_000} | settings))
        with Contest(make_config({}, file)) as contest:
            site = Site(file, contest, entrant_count)
            try:
                yield site
            finally:
                site.wait_for_orphans()  # they may still write to the folder
