"""Keys, types and bounds, read from the structs' own annotations.

msgspec would check these too, but it can neither forgive a spelling nor word a bound for a game master.
"""

import re
import unicodedata
from functools import cache
from typing import Any

from msgspec import inspect

from furball.scenario.errors import Flaw, Place, shown
from furball.scenario.model import Scenario, card_id
from furball.text import normalize, spelling_key, suggest

PROSE = ("description",)  # may run over several lines
# In TOML, a setting added at the end of a file lands in its last table.
TOP_LEVEL_SETTINGS = ("turn_limit", "arena_radius_m", "visibility", "jitter_m", "speed_armour")
MOVE_UP = "it is a setting of the whole scenario, so put it above the first [heading]"
# Persian, Indic scripts and emoji are spelt with these invisible joiners.
JOINERS = re.compile(r"(?<=[^\x00-\x7f])[\u200c\u200d](?=[^\x00-\x7f])")
SLACK = 10  # times its limit that a text may be before tidying, which is slow on a huge one


@cache
def scenario_shape() -> inspect.Type:
    return inspect.type_info(Scenario)


def clean(value: Any, kind: inspect.Type, place: Place = ()) -> Any:
    """`value` with its words in their usual form, or a Flaw."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    for option in options:
        if _fits(value, option):
            return _clean_inside(value, option, place)
    problem = f"must be {expected(kind)}, not {shown(value)}"
    if isinstance(kind, inspect.LiteralType) and (near := suggest(value, map(str, kind.values))).endswith(
        "?"
    ):
        problem += f"; {near}"
    raise Flaw(place, problem)


def expected(kind: Any) -> str:
    """What a value may be, in words."""
    match kind:
        case inspect.UnionType():
            return " or ".join(expected(one) for one in kind.types if not isinstance(one, inspect.NoneType))
        case inspect.IntType() if kind.ge == kind.le:
            return f"the number {kind.ge}"
        case inspect.IntType():
            return f"a whole number from {kind.ge} to {kind.le}"
        case inspect.StrType():
            return f"text of {kind.min_length or 0} to {kind.max_length} characters"
        case inspect.LiteralType():
            return " or ".join(map(repr, kind.values))
        case inspect.VarTupleType():
            return f"a list of {kind.min_length or 0} to {kind.max_length} tables"
        case inspect.TupleType():
            return f"a list of {len(kind.item_types)}, each {expected(kind.item_types[0])}"
        case inspect.DictType():
            return f"a table of at most {kind.max_length} cards"
    return "true or false" if isinstance(kind, inspect.BoolType) else "a table"


def _fits(value: Any, kind: Any) -> bool:
    match kind:
        case inspect.IntType(ge=int(least), le=int(most)):
            return type(value) is int and least <= value <= most
        case inspect.StrType(max_length=int(most)):
            short = isinstance(value, str) and len(value) <= SLACK * most
            return short and (kind.min_length or 0) <= len(normalize(value)) <= most
        case inspect.LiteralType():
            return _choice(value, kind) is not None
        case inspect.VarTupleType(max_length=int(most)):
            return isinstance(value, list | tuple) and (kind.min_length or 0) <= len(value) <= most
        case inspect.TupleType():
            return isinstance(value, list | tuple) and len(value) == len(kind.item_types)
        case inspect.DictType(max_length=int(most)):
            return isinstance(value, dict) and len(value) <= most
        case inspect.StructType():
            return isinstance(value, dict)
        case inspect.BoolType():
            return isinstance(value, bool)
    return isinstance(kind, inspect.NoneType) and value is None


def _clean_inside(value: Any, kind: inspect.Type, place: Place) -> Any:
    match kind:
        case inspect.StrType():
            return _clean_text(value, place)
        case inspect.LiteralType():
            return _choice(value, kind)
        case inspect.VarTupleType():
            return [clean(item, kind.item_type, (*place, index)) for index, item in enumerate(value)]
        case inspect.TupleType():
            return [clean(item, kind.item_types[index], (*place, index)) for index, item in enumerate(value)]
        case inspect.DictType():
            return _clean_cards(value, kind, place)
        case inspect.StructType():
            return _clean_table(value, kind, place)
    return value


def _choice(value: object, kind: inspect.LiteralType) -> str | None:
    choices = {spelling_key(str(choice)): str(choice) for choice in kind.values}
    short = isinstance(value, str) and len(value) <= SLACK * max(map(len, choices))
    return choices.get(spelling_key(str(value))) if short else None


def _clean_text(text: str, place: Place) -> str:
    for character in JOINERS.sub("", normalize(text) if place == PROSE else text.strip()):
        if not character.isprintable() and unicodedata.category(character) != "Zs":
            raise Flaw(place, f"{shown(text)} holds U+{ord(character):04X}, which cannot be printed")
    return normalize(text)


def _clean_cards(table: dict[Any, Any], kind: inspect.DictType, place: Place) -> dict[str, Any]:
    cards: dict[str, Any] = {}
    taken: dict[str, str] = {}
    for key, value in table.items():
        try:
            # Twice, since lower case can be the longer.
            name = clean(card_id(clean(key, kind.key_type)), kind.key_type)
        except Flaw as flaw:
            raise Flaw(place, f"a card's id: {flaw.cause}") from None
        if (first := taken.setdefault(spelling_key(name), key)) != key:
            raise Flaw((*place, normalize(key)), f"{shown(key)} and {shown(first)} are the same card's id")
        cards[name] = clean(value, kind.value_type, (*place, name))
    return cards


def _clean_table(table: dict[Any, Any], kind: inspect.StructType, place: Place) -> dict[str, Any]:
    fields = {field.name: field for field in kind.fields}
    for key in table:
        if key not in fields:
            plain = isinstance(key, str) and shown(key) == f"'{key}'"
            advice = MOVE_UP if place and key in TOP_LEVEL_SETTINGS else suggest(key, fields)
            raise Flaw((*place, key) if plain else place, f"unknown key {shown(key)}; {advice}")
    for name, field in fields.items():
        if field.required and name not in table:
            raise Flaw(place, f"the key {name!r} is missing; it must be {expected(field.type)}")
    return {key: clean(value, fields[key].type, (*place, key)) for key, value in table.items()}
