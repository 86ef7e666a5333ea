"""Conversion between typed structs and the plain maps and lists that are sent and stored."""

from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


class OmitDefaultsStruct(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Base of plain data whose absent fields take their defaults, so that it holds no nulls."""


def to_plain(value: object) -> Any:
    """Convert to maps, lists and scalars. numpy numbers, which pilots often compute, become Python's."""
    return msgspec.to_builtins(value, enc_hook=_from_numpy)


def from_plain(data: object, kind: type[T]) -> T:
    """Validate `data` as `kind`, or raise `msgspec.ValidationError`. 40.0 counts as 40."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError:
        return msgspec.convert(_with_whole_numbers(data), kind)


def _from_numpy(value: Any) -> object:
    if type(value).__module__ == "numpy":
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} is not plain data")


to_json = msgspec.json.Encoder(enc_hook=_from_numpy).encode  # the JSON of `to_plain`, in one step


def _with_whole_numbers(data: object) -> object:
    if isinstance(data, float) and data.is_integer():
        return int(data)
    if isinstance(data, dict):
        return {key: _with_whole_numbers(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_with_whole_numbers(value) for value in data]
    return data
