"""What an operator can choose."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from furball import FurballError, Pilot, Scenario
from furball.protocol.requests import WEEK_SECONDS

MIN_TURN_SECONDS = 0.05
MAX_PORT = 65_535

PilotFactory = Callable[[], Pilot]


class ServerError(FurballError):
    """The server cannot start as it was asked to."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """docs/hosting.md explains each. `scenarios` and `pilots` add to the built-in ones."""

    host: str = "127.0.0.1"
    port: int = 8765
    node: str = "1"
    scenarios: Mapping[str, Scenario] = field(default_factory=dict)
    pilots: Mapping[str, PilotFactory] = field(default_factory=dict)
    default_pilot: str | None = None
    seed: int | None = None
    turn_seconds: float = 60.0
    pilot_seconds: float = 10.0
    idle_seconds: float = 3600.0
    linger_seconds: float = 300.0
    max_matches: int = 10_000
    backlog_bytes: int = 4 * 1024 * 1024
    log: bool = True
    on_log: Callable[[str, Mapping[str, object]], None] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.port <= MAX_PORT:
            raise ServerError(f"port {self.port} is not from 0 to {MAX_PORT}")
        if not self.host:
            raise ServerError("the host is empty: give 127.0.0.1, or 0.0.0.0 for every address")
        if problem := clock_problem(self.turn_seconds):
            raise ServerError(problem)


def clock_problem(turn_seconds: float) -> str | None:
    if turn_seconds == 0 or MIN_TURN_SECONDS <= turn_seconds <= WEEK_SECONDS:
        return None
    return f"a turn of {turn_seconds:g} seconds: give {MIN_TURN_SECONDS} to {WEEK_SECONDS}, or 0 for no clock"
