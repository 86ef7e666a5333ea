"""A hash that identifies a scenario, with its cards."""

import hashlib

import msgspec

from furball import Scenario


def scenario_digest(scenario: Scenario) -> str:
    """Return a SHA-256 that is the same for equal scenarios, however they were written, stored or sent."""
    return hashlib.sha256(msgspec.json.encode(_canonical(scenario), order="sorted")).hexdigest()


def _canonical(value: object) -> object:
    """Return plain data without the fields that equal their defaults.

    msgspec's `omit_defaults` would leave out only the default object itself.
    """
    if isinstance(value, msgspec.Struct):
        given = ((field, getattr(value, field.name)) for field in msgspec.structs.fields(value))
        return {field.name: _canonical(held) for field, held in given if held != _default(field)}
    if isinstance(value, dict):
        return {key: _canonical(held) for key, held in value.items()}
    return [_canonical(held) for held in value] if isinstance(value, list | tuple) else value


def _default(field: msgspec.structs.FieldInfo) -> object:
    return field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
