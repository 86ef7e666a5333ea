"""What a seat asks its aircraft to do in one turn, and the preview of that order."""

from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from furball.errors import IllegalOrder
from furball.events import Event, Waypoint
from furball.limits import vertical_points
from furball.plain_data import from_plain, to_plain

# Wide enough that the rules, not the type, explain any sane mistake; narrow enough for 32-bit sums.
Number = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]
Id = Annotated[str, Meta(max_length=64)]
Aim = Literal["engine", "crew"]


class Leg(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Points forward, 30° steps (+ is right) and levels (+ is up), flown mixed evenly together."""

    forward: Number = 0
    turn: Number = 0
    climb: Number = 0

    @property
    def points(self) -> int:
        """The points that the leg costs."""
        return self.forward + abs(self.turn) + vertical_points(self.climb)


class Order(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One turn's order. Left alone, `bursts` is 3, or 0 when `defensive`.

    `target` is the preferred enemy aircraft, for guns and for the `missile` (the id of a missile
    card aboard). `strafe` names a ground unit. `open_fire_m` holds the guns until that range.
    """

    legs: list[Leg]
    maneuver_points: Number = 0
    bursts: Number | None = None
    target: Id | None = None
    open_fire_m: Number | None = None
    aim: Aim | None = None
    defensive: bool = False
    strafe: Id | None = None
    missile: Id | None = None
    flare: bool = False
    bail_out: bool = False

    def to_data(self) -> dict[str, Any]:
        """Return the order as plain data, as it is sent and stored."""
        try:
            data: dict[str, Any] = to_plain(self)
        except TypeError as error:
            raise IllegalOrder(f"malformed order: {error}") from error
        return data

    @staticmethod
    def from_data(data: object) -> "Order":
        """Make an order from plain data, checking its types. `Game.check` says whether it is legal."""
        try:
            return from_plain(data, Order)
        except (msgspec.ValidationError, RecursionError) as error:
            choices = (
                f"; the choices are {' and '.join(get_args(Aim))}" if str(error).endswith("`$.aim`") else ""
            )
            raise IllegalOrder(f"malformed order: {str(error)[:200]}{choices}") from error


class Preview(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An order flown with no enemy in the way, and with its maneuver points won."""

    path: list[Waypoint]  # the start, then the end of each impulse
    speed: int
    mph: int
    gees: float
    strain: int
    blackout_chance: float
    damage_rolls: int
    maneuver_chance: float
    stalls: bool
    crashes: bool
    leaves_arena: bool
    ends_in_zone: bool
    held_fire: list[Event] = []  # on request: the weapons that will not fire if every enemy flies straight on
