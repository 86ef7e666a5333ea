"""The data that passes between the runner, the workers and the store.

The field names of the structs are stored in results.sqlite, so they cannot change.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import UNSET, Struct, UnsetType

from furball import Order, Scenario
from furball.sketch import Sketches
from furball_agents.bots.limits import BotFault, BotLimits
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.ratings import HalfPoints
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.schedule import Chunk, Pairing

# A game's result is stored in these four bytes, with its reason as an index. Add reasons only at the end.
PACKED_RESULT = np.dtype([("half_points", "u1"), ("reason", "u1"), ("turns", "<u2")])
END_REASONS = ("elimination", "objective", "zone", "turn-limit", "forfeit")

FIRST_VERSIONS = "v1"
# The first release stored this hash of the built-in pilots' source files. All of its pilots are version 1.
FIRST_RELEASE_DIGEST = "19af1a4d3208e90edb6bde136c3c314edd8914f5dd01707a74efc6faefb0b1db"


class GameId(NamedTuple):
    """Identifies one game of a tournament. The fields count from 0, and users see them from 1: 2-1-1-17."""

    first: int  # the entrant on side 0
    second: int  # the entrant on side 1
    scenario: int
    pair: int

    @classmethod
    def of(cls, chunk: Chunk, pair: int, index_in_pair: int) -> "GameId":
        return cls(chunk.pairing[index_in_pair], chunk.pairing[1 - index_in_pair], chunk.scenario, pair)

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
    def index_in_pair(self) -> int:
        """0 for the game with the lower-numbered entrant on side 0, and 1 for the other."""
        return int(self.first > self.second)


class GameResult(NamedTuple):
    """How one game of a tournament ended."""

    id: GameId
    winner: int | None  # an entrant's number
    reason: str
    turns: int

    @classmethod
    def unpack(cls, game_id: GameId, packed: tuple[int, int, int]) -> "GameResult":
        half_points, reason, turns = packed
        return cls(game_id, winning_entrant(half_points, game_id.pairing), END_REASONS[reason], turns)


def winning_entrant(half_points: int, entrants: tuple[int, int]) -> int | None:
    """Which of two entrants won, given what the first of them scored."""
    return None if half_points == HalfPoints.DRAW else entrants[0 if half_points == HalfPoints.WIN else 1]


class FaultLog(Struct):
    """The faults, forfeits, standard error and sketches of one side's bots in one game."""

    faults: list[BotFault] = []
    forfeited: list[str] = []  # teams
    stderr: dict[str, str] = {}  # by seat
    packed_sketches: bytes | UnsetType = UNSET  # JSON, compressed with zlib; not stored if there are none

    @property
    def sketches(self) -> Sketches:
        packed = self.packed_sketches
        return {} if packed is UNSET else msgspec.json.decode(zlib.decompress(packed), type=Sketches)

    def add_sketches(self, sketches: Sketches) -> None:
        if sketches:
            self.packed_sketches = zlib.compress(msgspec.json.encode(self.sketches | sketches))


class OrdersAndFaults(NamedTuple):
    """The orders and faults of a game with a bot in it. They are kept since a bot may not repeat itself."""

    fault_logs: list[FaultLog]  # by side
    packed_orders: bytes

    @classmethod
    def pack(cls, fault_logs: list[FaultLog], orders: list[dict[str, Order]]) -> "OrdersAndFaults":
        plain = [{seat: order.to_data() for seat, order in turn.items()} for turn in orders]
        return cls(fault_logs, zlib.compress(msgspec.json.encode(plain), 1))

    @property
    def has_faults(self) -> bool:
        return any(log.faults for log in self.fault_logs)

    def unpack_orders(self) -> list[dict[str, Order]]:
        plain = msgspec.json.decode(zlib.decompress(self.packed_orders))
        return [{seat: Order.from_data(order) for seat, order in turn.items()} for turn in plain]


class ChunkResult(NamedTuple):
    """What a worker returns for a chunk."""

    chunk: Chunk
    packed: Any  # a PACKED_RESULT by pair and index in the pair, with the pairing's first entrant's points
    traces: dict[GameId, OrdersAndFaults]  # empty if neither entrant has a bot
    seconds: float

    def games(self) -> Iterator[GameResult]:
        for pair, both in zip(self.chunk.pairs, self.packed.tolist(), strict=True):
            for index_in_pair, packed in enumerate(both):
                yield GameResult.unpack(GameId.of(self.chunk, pair, index_in_pair), packed)


class StoredEntrant(Struct, kw_only=True):
    """An entrant that plays, as the store identifies it."""

    pilot: str  # its spec, as it was typed
    name: str
    digest: str  # of its commands and files, with the versions of any built-in pilots in it
    challenger: bool = False

    def __post_init__(self) -> None:
        self.digest = migrate_digest(self.digest)


class BrokenEntrant(Struct, kw_only=True):
    """An entrant that failed to load, to build or in its trial, and so plays no games."""

    pilot: str  # its spec, as it was typed
    error: str


class StoredPilots(Struct):
    """The pilots of an entrant with no bot in it. Its games follow from these and the dice."""

    built_in_digest: str  # from `versions_of`
    names: list[str]  # seat by seat; empty for a policy
    policies: list[bytes]  # each policy's file, seat by seat; empty for a built-in pilot


class StoredConfig(Struct, kw_only=True):
    """Everything that decided a stored tournament's games. A later run must agree with it to add more."""

    rules_version: int
    seed: str  # for the games to come
    scenarios: list[Scenario]
    scenario_digests: list[str]
    limits: BotLimits
    pairs: int  # for each pairing and scenario
    gauntlet: bool
    entrants: dict[int, StoredEntrant]  # an entrant keeps its number, so that its games keep their ids
    broken: list[BrokenEntrant] = []
    earlier_seeds: list[str] = []  # random ones that a report showed, oldest first
    seed_given: bool | None = None  # by the user; version 1 of the store did not record it


def versions_of(names: Iterable[str]) -> str:
    """The text that is stored for these built-in pilots. It changes when any one's version does."""
    versions = [BUILT_IN_PILOTS[name].version for name in names]
    return FIRST_VERSIONS if set(versions) <= {1} else "v" + ".".join(map(str, versions))


def migrate_digest(stored: str) -> str:
    """A stored digest, with the first release's hash of the built-in pilots read as version 1."""
    return stored.replace(FIRST_RELEASE_DIGEST, FIRST_VERSIONS)
