"""One table for each record: which of its fields holds each field of the plain data, and in what units.

Both directions of conversion follow from these tables. A field with the same name and value on both sides
needs no entry. A plain field with no place in the record, and no entry, fails on import.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import IntEnum
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from furball import cards, order, view
from furball.convert.record_bytes import RecordReader
from furball.convert.unit_index import Names, UnitIndex
from furball.limits import CM_PER_M, FACINGS, MAX_LEVEL
from furball.patch import Document
from furball.rules import enums, state
from furball.rules.enums import NONE, code_of, words
from furball.rules.g_forces import MILLI
from furball.scenario import model

Convert = Callable[[Any, UnitIndex], Any]


class FieldMapping(NamedTuple):
    name: str  # in the plain data
    column: str  # in the record; `card.hp` is "card_hp"
    # At most one of these three says how the stored number becomes the plain value.
    divisor: int = 1  # a power of ten
    words: Callable[[Names], Sequence[str]] | None = None  # the word for each number
    is_flag: bool = False  # it is true if the number is above 0
    absent: int | None = None  # the stored number at which the field is left out
    to_record: Convert | None = None
    read_only: bool = False  # the record gets it from elsewhere, such as a card

    def to_plain(self, stored: Any, names: Names) -> Any:
        """Convert a stored number that is not `absent`."""
        if self.words:
            return self.words(names)[stored]
        return stored > 0 if self.is_flag else stored if self.divisor == 1 else stored / self.divisor


class FieldTable:
    """Converts between one plain struct and one record type.

    `fields` are those that need converting. `by_hand` are those that the caller converts, such as lists.
    """

    def __init__(
        self,
        plain: type[msgspec.Struct],
        reader: RecordReader,
        *fields: FieldMapping,
        by_hand: Collection[str] = (),
    ) -> None:
        given = {field.name: field for field in fields}
        self.reader = reader
        self.fields = [
            given.get(info.name) or _same_named(info)
            for info in msgspec.structs.fields(plain)
            if info.name not in by_hand
        ]
        if missing := [field.column for field in self.fields if field.column not in reader.columns]:
            raise TypeError(f"{plain.__name__} has fields that its record lacks: {', '.join(missing)}")
        self.names = [field.name for field in self.fields]
        self._reads = [(reader.columns.index(field.column), field) for field in self.fields]
        self._writes = [(one.name, one.column, one.to_record) for one in self.fields if not one.read_only]

    def to_plain(self, row: Sequence[Any], names: Names) -> Document:
        """Convert the values that `reader` read from a record. `furball.serialize` does so for views."""
        return {
            field.name: field.to_plain(row[index], names)
            for index, field in self._reads
            if row[index] != field.absent
        }

    def to_record(self, plain: object, units: UnitIndex) -> dict[str, Any]:
        """Convert a plain struct to the values of the record's fields, by name."""
        return {
            column: convert(getattr(plain, name), units) if convert else getattr(plain, name)
            for name, column, convert in self._writes
        }


@cache
def enum_words(enum: type[IntEnum]) -> tuple[str, ...]:
    """Return an enum's words, each at the index of its value."""
    return tuple(words(enum).get(value, "") for value in range(max(enum) + 1))


def _same_named(info: msgspec.structs.FieldInfo) -> FieldMapping:
    """At its default the field is left out, so that adding it changes nothing in matches already stored."""
    return FieldMapping(info.name, info.name, absent=info.default if isinstance(info.default, int) else None)


def _scaled(name: str, column: str, divisor: int) -> FieldMapping:
    return FieldMapping(name, column, divisor, to_record=lambda value, _: round(value * divisor))


def _metres(*names: str) -> Iterable[FieldMapping]:
    return (_scaled(name, name.removesuffix("_m") + "_cm", CM_PER_M) for name in names)


def _word(name: str, enum: type[IntEnum], absent: int | None = None) -> FieldMapping:
    return FieldMapping(
        name,
        name,
        words=lambda _: enum_words(enum),
        absent=absent,
        to_record=lambda word, _: code_of(enum, word) if word else absent,
    )


def _seat(name: str) -> FieldMapping:
    """An unknown seat counts as none."""
    return FieldMapping(
        name,
        name,
        words=attrgetter("units"),
        absent=NONE,
        to_record=lambda seat, units: units.seat_indices.get(seat, NONE),
    )


def _read_only_name(name: str, column: str, names: str) -> FieldMapping:
    return FieldMapping(name, column, words=attrgetter(names), read_only=True)


_TEAM = _read_only_name("team", "team", "teams")

ORDER = FieldTable(
    order.Order,
    RecordReader(state.Order),
    _seat("target"),
    _word("aim", enums.HitLocation, absent=0),
    FieldMapping(
        "strafe",
        "strafe",
        words=attrgetter("ground"),
        absent=NONE,
        to_record=lambda unit, units: units.ground_indices.get(unit, NONE),
    ),
    by_hand=("legs", "bursts", "open_fire_m", "missile"),
)

# Only an aircraft's own team is shown these.
STORES_AND_CREW = ("rounds", "missiles", "flares", "crew_hp", "crew_aboard")
TEAM_ONLY_NUMBERS = ("blackout_turns", "fall_turns", "recovery_penalty")

AIRCRAFT = FieldTable(
    view.AircraftView,
    RecordReader(state.Aircraft, until="guns"),
    _TEAM,
    _read_only_name("card", "card_index", "aircraft_cards"),
    _read_only_name("crew", "crew_card_card_index", "crew_cards"),
    FieldMapping("min_speed", "card_min_speed", read_only=True),
    *_metres("x_m", "y_m"),
    FieldMapping("facing", "facing", to_record=lambda facing, _: facing % FACINGS),  # the rules index by it
    _scaled("gees", "milligees", MILLI),
    FieldMapping("blacked_out", "blackout_turns", is_flag=True),
    _word("lost", enums.LossCause, absent=0),
    _seat("edge_over"),
    by_hand=(*STORES_AND_CREW, *TEAM_ONLY_NUMBERS, "command"),
)
TEAM_ONLY = FieldTable(
    view.AircraftView, AIRCRAFT.reader, by_hand=(*AIRCRAFT.names, *STORES_AND_CREW, "command")
)
GROUND = FieldTable(
    view.GroundView,
    RecordReader(state.GroundUnit),
    _TEAM,
    _read_only_name("card", "card_index", "ground_cards"),
    *_metres("x_m", "y_m"),
    _word("lost", enums.LossCause, absent=0),
)
MISSILE = FieldTable(
    view.MissileView,
    RecordReader(state.Missile),
    *(
        FieldMapping(
            name, name, words=attrgetter("units"), to_record=lambda seat, units: units.seat_index(seat)
        )
        for name in ("launcher", "target")
    ),
    *_metres("x_m", "y_m", "altitude_m"),
    by_hand=("team", "card"),
)
TEAM = FieldTable(
    view.TeamView,
    RecordReader(state.Team),
    *(FieldMapping(name, name, read_only=True) for name in ("aircraft_count", "ground_count")),
    by_hand=("index",),
)

# The rest go only into records. A view repeats the scenario's own data.
SCENARIO_OPTIONS = FieldTable(
    model.Scenario,
    RecordReader(state.ScenarioOptions),
    *_metres("arena_radius_m"),
    FieldMapping("speed_armour", "armour_per_25_mph", to_record=lambda word, _: word == "per-25-mph"),
    by_hand=("format", "name", "description", "jitter_m", "zone", "teams", "cards"),
)
ZONE = FieldTable(model.Zone, RecordReader(state.Zone), *_metres("radius_m", "x_m", "y_m"))
AIRCRAFT_CARD = FieldTable(
    cards.AircraftCard,
    RecordReader(state.AircraftCard),
    FieldMapping("ceiling", "ceiling", to_record=lambda level, _: level or MAX_LEVEL),
    FieldMapping("crew", "crew_count"),
    by_hand=("name", "silhouette", "guns", "missiles"),
)
CREW_CARD = FieldTable(cards.CrewCard, RecordReader(state.CrewCard))
MISSILE_CARD = FieldTable(
    cards.MissileCard,
    RecordReader(state.MissileRack),
    _word("seeker", enums.Seeker),
    _word("evasion", enums.Difficulty),
    *_metres("min_range_m", "max_range_m"),
)
