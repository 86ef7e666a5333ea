"""A debrief and a hint as plain data. `furball_agents.debrief` works them out.

Chances, and changes in them, are shares of 1 with four decimals. A draw counts as part of a win.
"""

from typing import Literal

import msgspec
from msgspec import Struct

from furball.errors import ReplayError
from furball.order import Order, Preview
from furball.result import Result
from furball.text import printable

DEBRIEF_FORMAT = 1

Severity = Literal["slight", "inaccuracy", "mistake", "blunder"]


class Forecast(Struct, frozen=True, kw_only=True):
    """What the rules make of an order, on average over the dice and the others' likely orders."""

    shot_chance: float  # that the aircraft attacks: with guns, a missile or a strafing run
    damage_dealt: float  # hit points
    danger_chance: float  # that it is fired on, or hit by a missile
    damage_taken: float  # hit points, from any cause
    loss_chance: float  # that it is out of the fight by the end of the turn
    edge_chance: float  # that it wins the maneuver contest
    enemy_edge_chance: float  # that an enemy wins it against this aircraft
    point_chance: float  # that its team gains a control point
    enemy_point_chance: float


class AssessedOrder(Struct, frozen=True, kw_only=True):
    """An order, and what the seat could expect of it. A hint is one of these."""

    order: Order
    preview: Preview
    win_chance: float  # the team's after the turn, as the seat could judge it
    forecast: Forecast
    description: str  # "right 60°, climb 2, speed 14"
    shot: str  # a sentence, as is `danger`
    danger: str


class Grade(Struct, frozen=True, kw_only=True):
    """An order beside a better one, judged on what its seat could see."""

    turn: int
    error: float  # the chance of winning that it gave up
    severity: Severity
    flown: AssessedOrder
    better: AssessedOrder | None  # None if the search found none
    reason: str


class Swing(Struct, frozen=True, kw_only=True):
    """Why one team's chance changed. The five parts add up to `total`."""

    total: float
    own_error: float  # never above 0
    enemy_error: float  # never below 0
    guess: float  # how the orders met, beyond what each was worth against likely orders
    dice: float  # the chance after the real dice, less the mean over other dice
    reassessment: float  # the rest: hidden facts, and the estimate correcting itself

    @property
    def flying(self) -> float:
        return self.own_error + self.enemy_error

    @property
    def luck(self) -> float:
        return self.guess + self.dice


class DebriefTurn(Struct, frozen=True, kw_only=True):
    """The position after a turn. Turn 0 is the start, and has no swings and no errors."""

    turn: int
    win_chance: dict[str, float]  # by team; they add up to 1
    swing: dict[str, Swing]  # by team
    errors: dict[str, float]  # by seat, for each order that was graded


class TeamDebrief(Struct, frozen=True, kw_only=True):
    swing: Swing  # over the whole match
    flying: float  # its own errors and the enemy's
    luck: float  # the guess and the dice
    summary: str  # why it won or lost, in a few sentences


class SeatDebrief(Struct, frozen=True, kw_only=True):
    team: str
    pilot: str  # everyone who flew it; may be empty
    orders: int  # how many were graded
    error: float  # their sum
    key_turns: list[Grade]  # up to three, the largest error first. Each has a better order


class Debrief(Struct, frozen=True, kw_only=True):
    """Why a match went as it did."""

    format: int
    result: Result
    turns: list[DebriefTurn]  # the start, then each turn: `turns[n]` goes with `replay.view(n)`
    teams: dict[str, TeamDebrief]
    seats: dict[str, SeatDebrief]
    notes: list[str]  # sentences on what to allow for in this match

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    @staticmethod
    def from_json(data: bytes) -> "Debrief":
        """Read a stored debrief, or raise a ReplayError that says why it cannot be read."""
        try:
            stored = msgspec.json.decode(data, type=_Format).format
            if stored > DEBRIEF_FORMAT:
                raise ReplayError(
                    f"the debrief has format {stored}, and this Furball reads up to {DEBRIEF_FORMAT}"
                )
            return msgspec.json.decode(data, type=Debrief)
        except msgspec.DecodeError as error:
            raise ReplayError(printable(f"the debrief is damaged: {error}")) from error


class _Format(Struct):
    format: int
