"""What came of one refereed game."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from msgspec import Struct

from furball import Order, Result, Scenario


class FaultKind(StrEnum):
    CRASH = "crash"
    TIMEOUT = "timeout"
    ILLEGAL_ORDER = "illegal-order"
    MEMORY = "memory"


class Fault(Struct, frozen=True, kw_only=True):
    seat: str
    team: str
    turn: int  # 0 at the start
    kind: FaultKind
    message: str


class GameReport(Struct, frozen=True, kw_only=True):
    result: Result
    forfeited: list[str]  # teams
    faults: list[Fault]
    stderr: dict[str, str]  # by seat, of those that wrote any
    orders: list[dict[str, Order]]  # as flown, turn by turn
    slowest_seconds: dict[str, float] = {}  # by seat, of those that are processes


def replay_of(
    scenario: Scenario,
    secret: bytes,
    orders: Sequence[Mapping[str, Order]],
    forfeited: Sequence[str] = (),
    pilots: Mapping[str, str] | None = None,
) -> bytes:
    """The replay's file. Orders are much cheaper to keep, and no bot is asked again."""
    from furball import Game, Recorder  # a tournament's runner needs faults, but not the compiler

    game = Game(scenario, secret=secret)
    recorder = Recorder(game, pilots)
    for turn in orders:
        game.step(turn)
        recorder.record(turn)
    return recorder.forfeit(forfeited)[1] if forfeited else recorder.to_bytes()
