"""The flags for bots' limits and sandbox, which `tournament`, `compare` and `bot check` share."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from cyclopts import Group, Parameter
from msgspec.structs import replace

from furball import FurballError
from furball_agents.bots.limits import SandboxUnavailable
from furball_agents.tournament.config import TournamentConfig
from furball_cli.output import tell

T = TypeVar("T")


@Parameter(name="*", group=Group("Bots", sort_key=1))
@dataclass(kw_only=True)
class BotFlags:
    """The flags for bots' limits. One that is None is left to the tournament's file or the default."""

    startup_seconds: float | None = None
    """A bot's time to get ready for a game. Default: 30."""
    turn_seconds: float | None = None
    """Its time for one order. Default: 1."""
    bank_seconds: float | None = None
    """Its extra time over a whole game. Default: 10."""
    memory_mib: int | None = None
    """Its resident memory. Default: 1024."""
    disk_mib: int | None = None
    """How much it may write in the sandbox. Default: 256."""
    processes: int | None = None
    """How many processes it may have at once in the sandbox. Default: 64."""
    stderr_kib: int | None = None
    """How much of its standard error is kept with each game. Default: 16."""
    build_seconds: float | None = None
    """Its time to build. Default: 600."""
    build_mib: int | None = None
    """Its build's memory in the sandbox, and how much the build may write. Default: 4096."""
    build_network: bool | None = None
    """Let builds use the network, to fetch libraries."""
    allow_read: Annotated[list[str] | None, Parameter(negative_iterable=())] = None
    """A file or folder that every bot may read. It may be repeated."""
    sandbox: bool | None = None
    """With --no-sandbox, bots run as you, with your files and network."""
    wrap: str | None = None
    """Another sandbox's command, to put before every build and run in place of bubblewrap."""


def run_with_consent(config: TournamentConfig, run: Callable[[TournamentConfig], T]) -> T:
    """Call `run`. If no sandbox can start, ask a user at a terminal whether to call it again with none."""
    try:
        return run(config)
    except SandboxUnavailable as error:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        print(error, file=sys.stderr)
    tell("Run the bots as you, with your files and network? Type yes to agree.")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise FurballError("no bot was run")
    return run(replace(config, limits=replace(config.limits, sandbox=False)))
