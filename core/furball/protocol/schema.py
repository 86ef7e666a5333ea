"""The protocol as JSON Schema, derived from the message types."""

from typing import Any

import msgspec

from furball.debrief import Debrief
from furball.order import Leg, Order
from furball.protocol.codec import MAX_FRAME_MESSAGES, PROTOCOL_VERSION, REPLY_TYPES, REQUEST_TYPES
from furball.view import View

Schema = dict[str, Any]

DEFINITIONS = "#/$defs/"
NULL = {"type": "null"}
SENT_BY_CLIENTS = [*REQUEST_TYPES.values(), Order, Leg]


def json_schema() -> Schema:
    """Return the schema of a frame.

    `$defs` has `Request`, `Reply`, each message, `Order`, `View`, `Event` and `Debrief`.
    """
    kinds = [*SENT_BY_CLIENTS, *REPLY_TYPES.values(), View, Debrief]
    _, definitions = msgspec.json.schema_components(kinds, ref_template=DEFINITIONS + "{name}")
    del definitions["View"]["properties"]["events"]  # they travel beside it
    for name in definitions.keys() - {kind.__name__ for kind in SENT_BY_CLIENTS}:
        _forbid_nulls(definitions[name])
    for union, messages in (("Request", REQUEST_TYPES), ("Reply", REPLY_TYPES)):
        definitions[union] = {"anyOf": [_ref(kind.__name__) for kind in messages.values()]}
        for kind in messages.values():
            _describe_maps(definitions[kind.__name__]["properties"])
    _patch_of(_ref("View"), definitions)
    message = [_ref("Request"), _ref("Reply")]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A frame of Furball's protocol, version {PROTOCOL_VERSION}",
        "anyOf": [*message, {"type": "array", "items": {"anyOf": message}, "maxItems": MAX_FRAME_MESSAGES}],
        "$defs": dict(sorted(definitions.items())),
    }


def _ref(name: str) -> Schema:
    return {"$ref": DEFINITIONS + name}


def _forbid_nulls(definition: Schema) -> None:
    """Make a definition's optional fields non-nullable, since the server leaves out those with no value."""
    fields = definition.get("properties", {})
    for name, field in fields.items():
        if field.get("default", ...) is None:
            choices = [choice for choice in field["anyOf"] if choice != NULL]
            fields[name] = choices[0] if len(choices) == 1 else {"anyOf": choices}


def _describe_maps(fields: dict[str, Schema]) -> None:
    """Give their real types to the fields that messages hold as plain maps, to pass them on unconverted."""
    described = {
        "order": _ref("Order"),
        "view": _ref("View"),
        "patch": _ref("ViewPatch"),
        "events": {"type": "array", "items": _ref("Event")},
    }
    for name in described.keys() & fields.keys():
        if fields[name].get("type") != "boolean":  # as `events` is in `hello`
            fields[name] = described[name]


def _patch_of(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """Return the schema of a merge patch to `schema`: any of its fields, or null for an optional one."""
    if "$ref" in schema:
        name = schema["$ref"].removeprefix(DEFINITIONS)
        whole = definitions[name]
        fields = {key: _patch_of(field, definitions) for key, field in whole["properties"].items()}
        for key in fields.keys() - set(whole["required"]):
            fields[key] = {"anyOf": [fields[key], NULL]}
        definitions[f"{name}Patch"] = {"title": f"{name}Patch", "type": "object", "properties": fields}
        return _ref(f"{name}Patch")
    if "additionalProperties" in schema:
        value = _patch_of(schema["additionalProperties"], definitions)
        return {"type": "object", "additionalProperties": {"anyOf": [value, NULL]}}
    return {key: value for key, value in schema.items() if key != "default"}
