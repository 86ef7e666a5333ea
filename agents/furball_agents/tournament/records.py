"""What passes between the runner, its workers and the store."""

import re
import zlib
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from furball import Order, Scenario
from furball_agents.bots.entrants import Entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.report import Fault
from furball_agents.reports import Broken
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.pilot_versions import migrate_digest
from furball_agents.tournament.schedule import Chunk, Pairing

# Both are stored, so they can only grow at the end.
REASONS = ("elimination", "objective", "zone", "turn-limit", "forfeit")
ENDING = np.dtype([("half_points", "u1"), ("reason", "u1"), ("turns", "<u2")])


class GameId(NamedTuple):
    """Shown as 2-1-1-17: the entrants on the first and second side, the scenario and the pair, all from 1."""

    first: int
    second: int
    scenario: int
    number: int

    @classmethod
    def of(cls, chunk: Chunk, number: int, leg: int) -> "GameId":
        return cls(chunk.pairing[leg], chunk.pairing[1 - leg], chunk.scenario, number)

    @classmethod
    def parse(cls, text: str) -> "GameId":
        if not (found := re.fullmatch("-".join(["([0-9]{1,12})"] * 4), text.strip())):
            raise TournamentError(f"{text[:80]!r} is not a game's id, such as 2-1-1-17")
        return cls(*(int(part) - 1 for part in found.groups()))

    def __str__(self) -> str:
        return "-".join(str(part + 1) for part in self)

    @property
    def sides(self) -> tuple[int, int]:
        return self.first, self.second

    @property
    def pairing(self) -> Pairing:
        return min(self.sides), max(self.sides)

    @property
    def leg(self) -> int:
        return int(self.first > self.second)


class Conduct(Struct):
    """How one side's bots behaved in one game."""

    faults: list[Fault] = []
    forfeited: list[str] = []  # teams
    stderr: dict[str, str] = {}  # by seat


class Trace(NamedTuple):
    """What is kept of a game with a bot in it, which might never play the same way again."""

    conduct: list[Conduct]  # by side
    orders: bytes

    @classmethod
    def of(cls, conduct: list[Conduct], orders: list[dict[str, Order]]) -> "Trace":
        plain = [{seat: order.to_data() for seat, order in turn.items()} for turn in orders]
        return cls(conduct, zlib.compress(msgspec.json.encode(plain), 1))

    @classmethod
    def decode(cls, conduct: bytes, orders: bytes) -> "Trace":
        return cls(msgspec.json.decode(conduct, type=list[Conduct]), orders)

    @property
    def is_faulty(self) -> bool:
        return any(side.faults for side in self.conduct)

    def read_orders(self) -> list[dict[str, Order]]:
        plain = msgspec.json.decode(zlib.decompress(self.orders))
        return [{seat: Order.from_data(order) for seat, order in turn.items()} for turn in plain]


class Played(NamedTuple):
    chunk: Chunk
    endings: Any  # an ENDING by pair and leg; the half points are those of the pairing's first entrant
    traces: dict[GameId, Trace]
    seconds: float


class Commission(NamedTuple):
    """All that a worker needs to play any chunk."""

    seed: int
    scenarios: list[Scenario]
    entrants: dict[int, Entrant]
    limits: BotLimits


class Enrolled(Struct, kw_only=True):
    pilot: str  # as it was typed
    name: str
    digest: str
    challenger: bool = False

    def __post_init__(self) -> None:
        self.digest = migrate_digest(self.digest)


class Terms(Struct, kw_only=True):
    """What a folder's results are the results of."""

    rules_version: int
    seed: str
    scenarios: list[Scenario]
    scenario_digests: list[str]
    limits: BotLimits
    pairs: int  # for each pairing and scenario
    gauntlet: bool
    entrants: dict[int, Enrolled]  # an entrant keeps its number, and so its games keep their ids
    broken: list[Broken] = []
