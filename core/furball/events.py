"""What happened in a turn, with every roll and what went into it."""

from msgspec import Struct

from furball.plain_data import OmitDefaultsStruct


class Waypoint(Struct, frozen=True, array_like=True):
    x_m: float
    y_m: float
    level: int
    facing: int


class Roll(OmitDefaultsStruct, frozen=True, kw_only=True):
    """Dice as they fell. A test has `at_least` or `at_most`, and an `outcome`."""

    dice: str  # "1d20", "2d6"
    value: int
    modifiers: dict[str, int] = {}  # added to the value
    at_least: int | None = None
    at_most: int | None = None
    basis: dict[str, int] = {}  # the parts of the number to beat; for a task, of its asset
    difficulty: str | None = None  # a task's, after `harder`; past "impossible" it is "hopeless"
    harder: dict[str, int] = {}  # levels added to a task's difficulty
    second: int | None = None  # the d20 that decides whether a bad failure is a catastrophe
    outcome: str | None = None  # "success", "failure" or "catastrophe"

    @property
    def total(self) -> int:
        return self.value + sum(self.modifiers.values())


class Event(OmitDefaultsStruct, frozen=True, kw_only=True):
    """One thing that happened. docs/reference/events.md says which fields each kind has."""

    kind: str
    impulse: int  # 0 before the aircraft move, 1 to 10 as they do, 11 after
    unit: str | None = None
    target: str | None = None
    team: str | None = None
    missile: str | None = None
    crew_member: int | None = None  # 1 is the pilot
    amount: int | None = None
    detail: str | None = None
    roll: Roll | None = None
    path: list[Waypoint] = []
