"""Starts the servers that the benchmarks measure, each in a process of its own."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from furball import FurballError

FURBALL = (sys.executable, "-m", "furball_cli")
FIRST_SEED = 0
LOG_TAIL_CHARACTERS = 500


class BenchError(FurballError):
    """The benchmark could not run as it should, so it has no figure."""


class ServerProcess:
    """A running server's address, and what its process uses."""

    def __init__(self, url: str, pid: int) -> None:
        self.url = url
        self._process = psutil.Process(pid)

    def cpu_seconds(self) -> float:
        """Return the CPU time of all its threads, in the kernel too."""
        times = self._process.cpu_times()
        return times.user + times.system

    def resident_bytes(self) -> int:
        return int(self._process.memory_info().rss)


@contextmanager
def bare_server() -> Iterator[ServerProcess]:
    command = [sys.executable, "-m", "furball_cli.bench.server_load.bare_server"]
    with TemporaryDirectory() as folder, _run_until_killed(command, Path(folder)) as server:
        yield server


@contextmanager
def furball_server(furball: Sequence[str] = FURBALL) -> Iterator[ServerProcess]:
    """Run `furball serve` on new data, with known dice."""
    with (
        TemporaryDirectory() as folder,
        serve_folder(Path(folder), "--seed", str(FIRST_SEED), furball=furball) as server,
    ):
        yield server


def serve_folder(
    folder: Path, *flags: str, furball: Sequence[str] = FURBALL
) -> AbstractContextManager[ServerProcess]:
    """Run `furball serve` on loopback, with no limit on messages, and its data and log in `folder`."""
    return _run_until_killed(
        [*furball, *_serve_arguments(folder), "--messages-per-second", "0", *flags], folder
    )


def default_server(folder: Path) -> AbstractContextManager[ServerProcess]:
    """Run `furball serve` on loopback as if behind a proxy, with its default limits."""
    return _run_until_killed([*FURBALL, *_serve_arguments(folder), "--behind-proxy"], folder)


def _serve_arguments(folder: Path) -> list[str]:
    return ["serve", "--host", "127.0.0.1", "--port", "0", "--data", str(folder / "data")]


@contextmanager
def _run_until_killed(command: list[str], folder: Path) -> Iterator[ServerProcess]:
    """Start a server and wait until it prints its URL. At the end, kill it with SIGKILL."""
    log = folder / "log"
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            assert process.stdout
            if not (url := re.search(r"ws://\S+", process.stdout.readline())):
                raise BenchError(f"the server did not start: {log.read_text()[-LOG_TAIL_CHARACTERS:]}")
            yield ServerProcess(url[0], process.pid)
        finally:
            process.kill()
