"""The servers under test, each in a process of its own."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from furball import FurballError

FIRST_SEED = 0
LOG_TAIL_CHARACTERS = 500


class BenchError(FurballError):
    """The benchmark could not run as it should, so it has no figure."""


class ServerProcess:
    def __init__(self, url: str, pid: int) -> None:
        self.url = url
        self._process = psutil.Process(pid)

    def cpu_seconds(self) -> float:
        """Of all its threads, in the kernel too."""
        times = self._process.cpu_times()
        return times.user + times.system

    def resident_bytes(self) -> int:
        return int(self._process.memory_info().rss)


@contextmanager
def bare_server() -> Iterator[ServerProcess]:
    with TemporaryDirectory() as folder, _started(["furball_cli.bench.serving.bare"], Path(folder)) as server:
        yield server


@contextmanager
def furball_server() -> Iterator[ServerProcess]:
    """`furball serve` as it ships, but with known dice, and no limit on the rate of messages."""
    with TemporaryDirectory() as folder:
        arguments = ["furball_cli", "serve", "--host", "127.0.0.1", "--port", "0", "--data", f"{folder}/data"]
        arguments += ["--seed", str(FIRST_SEED), "--messages-per-second", "0"]
        with _started(arguments, Path(folder)) as server:
            yield server


@contextmanager
def _started(arguments: list[str], folder: Path) -> Iterator[ServerProcess]:
    log = folder / "log"
    command = [sys.executable, "-m", *arguments]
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
            process.kill()  # its data is thrown away
