"""A server's settings, and the checks on them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from furball import FurballError, Scenario
from furball.protocol import MAX_FRAME_BYTES
from furball.protocol.requests import WEEK_SECONDS
from furball_agents.pilots.registry import PilotFactory

MIN_TURN_SECONDS = 0.05
MAX_PORT = 65_535
ACCESS_FILE = "access.sqlite"

UNBOUNDED = 10**12
RANGES = {
    "port": (0, MAX_PORT),
    "pilot_seconds": (0.001, WEEK_SECONDS),
    "idle_seconds": (0, UNBOUNDED),
    "keep_days": (0, UNBOUNDED),
    "frame_bytes": (1024, MAX_FRAME_BYTES),
    "messages_per_second": (0, UNBOUNDED),
    "matches_per_minute": (0, UNBOUNDED),
    "guesses_per_minute": (0, UNBOUNDED),
    "max_connections": (1, UNBOUNDED),
    "max_connections_per_address": (0, UNBOUNDED),
    "max_matches": (1, UNBOUNDED),
    "max_matches_per_client": (0, UNBOUNDED),
    "quick_seconds": (0, WEEK_SECONDS),
    "ladder_turn_seconds": (MIN_TURN_SECONDS, WEEK_SECONDS),
    "ladder_bank_seconds": (0, WEEK_SECONDS),
    "ladder_wait_seconds": (0, WEEK_SECONDS),
    "backlog_bytes": (1024, UNBOUNDED),
}


class ServerError(FurballError):
    """The server cannot start as it was asked to."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that an operator can choose, as docs/host/hosting.md explains it.

    `scenarios` and `pilots` add to the built-in ones.
    """

    host: str = "127.0.0.1"
    port: int = 8765
    node: str = "1"
    data: Path | None = None  # None: a temporary folder, gone at exit
    access_file: Path | None = None  # None: ACCESS_FILE in `data`
    web_folder: Path | None = None  # the browser client; None: no pages
    open: bool = False
    behind_proxy: bool = False
    origins: tuple[str, ...] = ()
    tls_cert: Path | None = None
    tls_key: Path | None = None
    scenarios: Mapping[str, Scenario] = field(default_factory=dict)
    pilots: Mapping[str, PilotFactory] = field(default_factory=dict)
    default_pilot: str | None = None
    wingman: str | None = None
    seed: int | None = None
    turn_seconds: float = 60.0
    pilot_seconds: float = 10.0
    idle_seconds: float = 3600.0
    quick_seconds: float = 5.0
    ladder: bool = True
    ladder_scenario: str = "duel"
    ladder_turn_seconds: float = 45.0
    ladder_bank_seconds: float = 120.0
    ladder_wait_seconds: float = 5.0
    keep_days: float = 0  # of finished matches; 0 is for ever
    frame_bytes: int = MAX_FRAME_BYTES
    messages_per_second: int = 2_000
    matches_per_minute: int = 300
    guesses_per_minute: int = 10
    max_connections: int = 10_000
    max_connections_per_address: int = 64
    max_matches: int = 10_000
    max_matches_per_client: int = 100  # open at once; 0 is no limit
    backlog_bytes: int = 4 * 1024 * 1024
    log: bool = True
    on_log: Callable[[str, Mapping[str, object]], None] | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise ServerError(f"{name} {value} is not from {least} to {most}")
        if not re.fullmatch(r"[1-9][0-9]{0,3}", self.node):
            raise ServerError(f"node {self.node!r} is not a number from 1 to 9999")
        if self.tls_key and not self.tls_cert:
            raise ServerError("tls_key needs tls_cert")
        for origin in self.origins:
            if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/\s*]+/?", origin, re.IGNORECASE):
                raise ServerError(f"{origin!r} is not an origin: give one such as https://example.org, or *")
        if not self.host:
            raise ServerError("the host is empty: give 127.0.0.1, or 0.0.0.0 for every address")
        if problem := turn_seconds_error(self.turn_seconds):
            raise ServerError(problem)


def default_data() -> Path:
    """Return the folder in which the commands keep a server's data when given no `--data`."""
    try:
        return platformdirs.user_data_path("furball", appauthor=False)
    except RuntimeError as error:
        raise ServerError("this user has no home folder to keep data in: give --data") from error


def turn_seconds_error(turn_seconds: float) -> str | None:
    """Return why a turn clock is not allowed, or None if it is."""
    if turn_seconds == 0 or MIN_TURN_SECONDS <= turn_seconds <= WEEK_SECONDS:
        return None
    return f"a turn of {turn_seconds:g} seconds: give {MIN_TURN_SECONDS} to {WEEK_SECONDS}, or 0 for no clock"
