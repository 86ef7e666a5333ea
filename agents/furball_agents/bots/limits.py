"""The limits that a bot runs under, and the faults that it can make."""

import math
import shlex
from enum import StrEnum

from msgspec import Struct

from furball import FurballError

FAULTS_TO_FORFEIT = 3  # by one seat in one game
MAX_SECONDS = 24 * 60 * 60
MAX_CAP = 1_000_000
MAX_LINE_BYTES = 64 * 1024
MAX_UNREAD_BYTES = 4 * 1024 * 1024
# These may differ when a tournament resumes, since it may move to a machine with another sandbox.
SANDBOX_FIELDS = ("wrap", "sandbox", "disk_mib", "processes", "build_mib", "build_network", "allow_read")


class BotLimits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The time, memory and disk that a bot may use, and the sandbox that it runs in."""

    startup_seconds: float = 30  # from `start` to `ready`, in each game
    turn_seconds: float = 1
    bank_seconds: float = 10  # time past `turn_seconds` comes out of this, in each game
    memory_mib: int = 1024  # resident, summed over the bot and every process that it starts
    stderr_kib: int = 16  # kept for each seat and game
    build_seconds: float = 600
    wrap: str = ""  # a command to put before every build and run; `{folder}` in it is the bot's folder
    sandbox: bool = True  # bubblewrap, unless `wrap` replaces it. The fields below apply only there.
    disk_mib: int = 256  # what one process may write, in all its folders together
    processes: int = 64  # at once
    build_mib: int = 4096  # a build's memory, and also what it may write
    build_network: bool = False
    allow_read: tuple[str, ...] = ()  # files and folders that every bot may read

    @property
    def uses_bubblewrap(self) -> bool:
        return self.sandbox and not self.wrap

    def __post_init__(self) -> None:
        for name in ("disk_mib", "processes", "build_mib"):
            if not 1 <= getattr(self, name) <= MAX_CAP:
                raise FurballError(f"{name} must be from 1 to {MAX_CAP:,}, not {getattr(self, name)}")
        for name in ("startup_seconds", "turn_seconds", "memory_mib", "build_seconds"):
            if not 0 < getattr(self, name) < math.inf:
                raise FurballError(f"{name} must be more than 0, not {getattr(self, name)}")
        for name in ("bank_seconds", "stderr_kib"):
            if not 0 <= getattr(self, name) < math.inf:
                raise FurballError(f"{name} must be 0 or more, not {getattr(self, name)}")
        for name in ("startup_seconds", "turn_seconds", "bank_seconds", "build_seconds"):
            if getattr(self, name) > MAX_SECONDS:
                raise FurballError(f"{name} must be at most {MAX_SECONDS}, not {getattr(self, name)}")
        try:
            shlex.split(self.wrap)
        except ValueError as error:
            raise FurballError(f"wrap is not a command: {str(error).lower()}") from error


class SandboxUnavailable(FurballError):
    """Bots need the sandbox, and it cannot start on this machine."""


class FaultKind(StrEnum):
    CRASH = "crash"
    TIMEOUT = "timeout"
    ILLEGAL_ORDER = "illegal-order"
    MEMORY = "memory"


class BotFault(Struct, frozen=True, kw_only=True):
    """One failure of a bot to get ready or to give a legal order. Tournaments store these."""

    seat: str
    team: str
    turn: int  # 0 for the start of the game
    kind: FaultKind
    message: str

    def describe(self) -> str:
        when = f"on turn {self.turn}" if self.turn else "at the start"
        return f"{self.seat}, {self.kind.value} {when}: {self.message}"
