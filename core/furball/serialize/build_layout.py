"""Makes a scenario's `Layout`, from the field tables and the names of its teams, units and cards."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import Any, Literal

import msgspec
import numpy as np

from furball.convert import fields
from furball.convert.from_scenario import set_fields
from furball.convert.record_bytes import sparse_record
from furball.convert.unit_index import Names
from furball.errors import ScenarioError
from furball.rules import enums
from furball.rules.enums import EventKind
from furball.serialize.layout import MAX_TEXT_BYTES, MAX_WORDS, Form, Key, Layout

Encoding = Literal["json", "msgpack"]

TABLES = {
    "aircraft": fields.AIRCRAFT,
    "team_only": fields.TEAM_ONLY,
    "ground": fields.GROUND,
    "missile": fields.MISSILE,
    "team": fields.TEAM,
}
ENUMS: dict[str, type[IntEnum]] = {
    "reasons": enums.EndReason,
    "kinds": EventKind,
    "roles": enums.TermRole,
    "sources": enums.TermSource,
    "outcomes": enums.RollOutcome,
    "difficulties": enums.Difficulty,
    "commands": enums.CommandKind,
    "inabilities": enums.Unable,
}
DETAILS: dict[EventKind, type[IntEnum]] = {
    EventKind.FLIGHT: enums.FlightMode,
    EventKind.REVEALED: enums.RevealCause,
    EventKind.BURST: enums.HitLocation,
    EventKind.CRITICAL: enums.HitLocation,
    EventKind.DAMAGE: enums.HitLocation,
    EventKind.MISSILE_LAUNCH: enums.Seeker,
    EventKind.WOUND: enums.WoundCause,
    EventKind.WRECK: enums.WreckKind,
    EventKind.LOST: enums.LossCause,
}


@lru_cache(maxsize=128)
def build_layout(names: Names, encoding: Encoding) -> Any:
    """Return an array of one layout, which its users share."""
    layouts, words = sparse_record(Layout), WordList()
    layout = layouts[0]
    words.place([key.name.lower() for key in Key])
    set_fields(layout, {name: words.place(fields.enum_words(enum)) for name, enum in ENUMS.items()})
    set_fields(
        layout, {name: words.place(getattr(names, name)) for name in ("units", "teams", "missile_cards")}
    )
    for kind, enum in DETAILS.items():
        layout["details"][kind] = words.place(fields.enum_words(enum))
    for name, table in TABLES.items():
        layout[name]["count"] = len(table.fields)
        layout[name]["columns"][: len(table.fields)] = [
            _column(table, one, names, words) for one in table.fields
        ]
    texts = [msgspec.json.encode(word)[1:-1] if encoding == "json" else word.encode() for word in words.all]
    text = np.frombuffer(b"".join(texts), np.uint8)
    if len(texts) > MAX_WORDS or len(text) > MAX_TEXT_BYTES:
        raise ScenarioError("the scenario has more or longer names than a view can hold")
    layout["is_json"] = encoding == "json"
    layout["starts"][1 : len(texts) + 1] = list(accumulate(map(len, texts)))
    layout["text"][: len(text)] = text
    return layouts


class WordList:
    """Numbers the words of a layout."""

    def __init__(self) -> None:
        self.all: list[str] = []
        self._firsts: dict[tuple[str, ...], int] = {}

    def place(self, words: Sequence[str]) -> int:
        """Return the number of the first of these words. The rest follow it."""
        run = tuple(words)
        if run not in self._firsts:
            self._firsts[run] = len(self.all)
            self.all += run
        return self._firsts[run]


def _column(table: fields.FieldTable, field: fields.FieldMapping, names: Names, words: WordList) -> Any:
    """Return the values of a `Column`, in its order."""
    offset, stored_type = table.reader.places[field.column]
    is_byte, first_word = stored_type == np.bool_, words.place(field.words(names)) if field.words else 0
    if field.words:
        form = Form.WORD
    elif field.is_flag or is_byte:
        form = Form.FLAG
    else:
        form = Form.INTEGER if field.divisor == 1 else Form.DECIMAL
    key, is_optional = words.place([field.name]), field.absent is not None
    return key, offset, is_byte, form, field.divisor, first_word, is_optional, field.absent or 0
