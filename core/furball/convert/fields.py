"""One table for each record: which of its fields holds each field of the plain data, and in what units.

Both directions of conversion follow from these tables. A field with the same name and value on both sides
needs no entry. A plain field with no place in the record, and no entry, fails on import.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import IntEnum
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

from furball import cards, order, view
from furball.convert.record_bytes import RecordReader
from furball.convert.unit_index import UnitIndex
from furball.limits import CM_PER_M, FACINGS, MAX_LEVEL
from furball.patch import Document
from furball.rules import enums, state
from furball.rules.enums import NONE, code_of, words
from furball.rules.g_forces import MILLI
from furball.rules.orders import ANY_RANGE_CM
from furball.scenario import model

Convert = Callable[[Any, UnitIndex], Any]


class FieldMapping(NamedTuple):
    name: str  # in the plain data
    column: str  # in the record; `card.hp` is "card_hp"
    to_plain: Convert | None = None  # a result of None leaves the field out
    to_record: Convert | None = None
    read_only: bool = False  # the record gets it from elsewhere, such as a card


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
        # Takes the values of these fields, in their order, from all that `reader.unpack` gives.
        self.pick = itemgetter(*(reader.columns.index(field.column) for field in self.fields))
        self._reads = [(field.name, field.to_plain) for field in self.fields if field.to_plain]
        self._writes = [(one.name, one.column, one.to_record) for one in self.fields if not one.read_only]

    def to_plain(self, picked: Sequence[Any], units: UnitIndex) -> Document:
        """Convert the values that `pick` took from a record."""
        data = dict(zip(self.names, picked, strict=True))
        for name, convert in self._reads:
            if (value := convert(data[name], units)) is None:
                del data[name]
            else:
                data[name] = value
        return data

    def read(self, memory: bytes | memoryview, offset: int, units: UnitIndex) -> Document:
        """Convert the record at a byte offset to plain data."""
        return self.to_plain(self.pick(self.reader.unpack(memory, offset)), units)

    def to_record(self, plain: object, units: UnitIndex) -> dict[str, Any]:
        """Convert a plain struct to the values of the record's fields, by name."""
        return {
            column: convert(getattr(plain, name), units) if convert else getattr(plain, name)
            for name, column, convert in self._writes
        }


def _same_named(info: msgspec.structs.FieldInfo) -> FieldMapping:
    """At its default the field is left out, so that adding it changes nothing in matches already stored."""
    if info.required or info.default is None:
        return FieldMapping(info.name, info.name)
    return FieldMapping(info.name, info.name, lambda value, _: None if value == info.default else value)


def _metres(*names: str) -> Iterable[FieldMapping]:
    for name in names:
        column = name.removesuffix("_m") + "_cm"
        yield FieldMapping(
            name, column, lambda cm, _: cm / CM_PER_M, lambda metres, _: round(metres * CM_PER_M)
        )


def _word(name: str, enum: type[IntEnum]) -> FieldMapping:
    return FieldMapping(name, name, lambda code, _: words(enum)[code], lambda word, _: code_of(enum, word))


def _optional_word(name: str, enum: type[IntEnum]) -> FieldMapping:
    """The enum's zero stands for None."""
    known = words(enum)
    return FieldMapping(
        name,
        name,
        lambda code, _: known[code] if code else None,
        lambda word, _: code_of(enum, word) if word else 0,
    )


def _seat(name: str) -> FieldMapping:
    """An unknown seat counts as none."""
    return FieldMapping(
        name,
        name,
        lambda index, units: None if index == NONE else units.seats[index],
        lambda seat, units: units.seat_indices.get(seat, NONE),
    )


_TEAM = FieldMapping("team", "team", lambda index, units: units.teams[index], read_only=True)

ORDER = FieldTable(
    order.Order,
    RecordReader(state.Order),
    _seat("target"),
    FieldMapping(
        "open_fire_m",
        "open_fire_cm",
        lambda cm, _: None if cm == ANY_RANGE_CM else cm // CM_PER_M,
        lambda metres, _: ANY_RANGE_CM if metres is None else metres * CM_PER_M,
    ),
    _optional_word("aim", enums.HitLocation),
    FieldMapping(
        "strafe",
        "strafe",
        lambda index, units: None if index == NONE else units.ground[index],
        lambda unit, units: units.ground_indices.get(unit, NONE),
    ),
    by_hand=("legs", "bursts", "missile"),
)

# Only an aircraft's own team is shown these.
TEAM_ONLY_LISTS = ("rounds", "missiles", "crew_hp", "crew_aboard")
TEAM_ONLY_NUMBERS = ("flares", "blackout_turns", "fall_turns", "recovery_penalty")

AIRCRAFT = FieldTable(
    view.AircraftView,
    RecordReader(state.Aircraft, until="guns"),
    _TEAM,
    FieldMapping("card", "card_index", lambda index, units: units.aircraft_cards[index], read_only=True),
    FieldMapping(
        "crew", "crew_card_card_index", lambda index, units: units.crew_cards[index], read_only=True
    ),
    FieldMapping("min_speed", "card_min_speed", read_only=True),
    *_metres("x_m", "y_m"),
    FieldMapping("facing", "facing", to_record=lambda facing, _: facing % FACINGS),  # the rules index by it
    FieldMapping(
        "gees", "milligees", lambda milligees, _: milligees / MILLI, lambda gees, _: round(gees * MILLI)
    ),
    FieldMapping("blacked_out", "blackout_turns", lambda turns, _: turns > 0),
    _optional_word("lost", enums.LossCause),
    _seat("edge_over"),
    by_hand=TEAM_ONLY_LISTS + TEAM_ONLY_NUMBERS,
)
GROUND = FieldTable(
    view.GroundView,
    RecordReader(state.GroundUnit),
    _TEAM,
    FieldMapping("card", "card_index", lambda index, units: units.ground_cards[index], read_only=True),
    *_metres("x_m", "y_m"),
    _optional_word("lost", enums.LossCause),
)
MISSILE = FieldTable(
    view.MissileView,
    RecordReader(state.Missile),
    *(
        FieldMapping(
            name, name, lambda index, units: units.seats[index], lambda seat, units: units.seat_index(seat)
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
