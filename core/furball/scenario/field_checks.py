"""Checking each field of a scenario against the type and bounds in its annotation, and tidying its text.

msgspec could check these too, but it accepts no other spellings, and its messages are for programmers.
"""

import re
import unicodedata
from functools import cache
from typing import Any

from msgspec import inspect

from furball.scenario.errors import ScenarioFieldError, describe_value
from furball.scenario.model import Scenario, card_id
from furball.text import normalize, spelling_key, suggest
from furball.toml_lines import KeyPath

DESCRIPTION_PATH = ("description",)  # may run over several lines
# In TOML, a setting added at the end of a file lands in its last table.
OPTIONS = set(Scenario.__struct_fields__) - {"format", "name", "description", "zone", "teams", "cards"}
MISPLACED_OPTION_ADVICE = "it is a setting of the whole scenario, so put it above the first [heading]"
# Persian, Indic scripts and emoji are spelt with these invisible joiners.
JOINERS = re.compile(r"(?<=[^\x00-\x7f])[\u200c\u200d](?=[^\x00-\x7f])")
RAW_LENGTH_FACTOR = 10  # text over this many times its limit is refused without normalising, which is slow
MAX_COMPOSED = 4  # normalising makes one character of this many at most


@cache
def scenario_type() -> inspect.Type:
    return inspect.type_info(Scenario)


def clean(value: Any, kind: inspect.Type, path: KeyPath = ()) -> Any:
    """Return `value` with its text normalised, or raise a ScenarioFieldError if it is not a `kind`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    for option in options:
        if _fits(value, option):
            return _clean_inside(value, option, path)
    problem = f"must be {expected(kind)}, not {describe_value(value)}"
    if isinstance(kind, inspect.LiteralType):
        advice = suggest(value, map(str, kind.values))
        problem += f"; {advice}" if advice.endswith("?") else ""  # `problem` already lists the choices
    raise ScenarioFieldError(path, problem)


def expected(kind: Any) -> str:
    """Describe the values that a type allows."""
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
            short = isinstance(value, str) and len(value) <= RAW_LENGTH_FACTOR * most
            short = short and len(" ".join(value.split())) <= MAX_COMPOSED * most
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


def _clean_inside(value: Any, kind: inspect.Type, path: KeyPath) -> Any:
    match kind:
        case inspect.StrType():
            return _clean_text(value, path)
        case inspect.LiteralType():
            return _choice(value, kind)
        case inspect.VarTupleType():
            return [clean(item, kind.item_type, (*path, index)) for index, item in enumerate(value)]
        case inspect.TupleType():
            return [clean(item, kind.item_types[index], (*path, index)) for index, item in enumerate(value)]
        case inspect.DictType():
            return _clean_cards(value, kind, path)
        case inspect.StructType():
            return _clean_table(value, kind, path)
    return value


def _choice(value: object, kind: inspect.LiteralType) -> str | None:
    choices = {spelling_key(str(choice)): str(choice) for choice in kind.values}
    short = isinstance(value, str) and len(value) <= RAW_LENGTH_FACTOR * max(map(len, choices))
    return choices.get(spelling_key(str(value))) if short else None


def _clean_text(text: str, path: KeyPath) -> str:
    for character in JOINERS.sub("", normalize(text) if path == DESCRIPTION_PATH else text.strip()):
        if not character.isprintable() and unicodedata.category(character) != "Zs":
            raise ScenarioFieldError(
                path, f"{describe_value(text)} holds U+{ord(character):04X}, which cannot be printed"
            )
    return normalize(text)


def _clean_cards(table: dict[Any, Any], kind: inspect.DictType, path: KeyPath) -> dict[str, Any]:
    cards: dict[str, Any] = {}
    taken: dict[str, str] = {}
    for key, value in table.items():
        try:
            # Twice, since lower case can be the longer.
            name = clean(card_id(clean(key, kind.key_type)), kind.key_type)
        except ScenarioFieldError as error:
            raise ScenarioFieldError(path, f"a card's id: {error.cause}") from None
        if (first := taken.setdefault(spelling_key(name), key)) != key:
            raise ScenarioFieldError(
                (*path, normalize(key)),
                f"{describe_value(key)} and {describe_value(first)} are the same card's id",
            )
        cards[name] = clean(value, kind.value_type, (*path, name))
    return cards


def _clean_table(table: dict[Any, Any], kind: inspect.StructType, path: KeyPath) -> dict[str, Any]:
    fields = {field.name: field for field in kind.fields}
    for key in table:
        if key not in fields:
            plain = isinstance(key, str) and describe_value(key) == f"'{key}'"
            advice = MISPLACED_OPTION_ADVICE if path and key in OPTIONS else suggest(key, fields)
            raise ScenarioFieldError(
                (*path, key) if plain else path, f"unknown key {describe_value(key)}; {advice}"
            )
    for name, field in fields.items():
        if field.required and name not in table:
            raise ScenarioFieldError(path, f"the key {name!r} is missing; it must be {expected(field.type)}")
    return {key: clean(value, fields[key].type, (*path, key)) for key, value in table.items()}
