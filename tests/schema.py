"""Checking messages against the published schema."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

SCHEMA_FILE = Path(__file__).parents[1] / "docs/protocol.schema.json"


@cache
def validator(name=None, closed=False):
    """Of one definition, or of a frame. Closed, it also refuses fields that the schema does not describe."""
    schema = json.loads(SCHEMA_FILE.read_text("utf-8"))
    for definition in schema["$defs"].values():
        if closed and "properties" in definition:
            definition["additionalProperties"] = False
    return Draft202012Validator({"$defs": schema["$defs"], "$ref": f"#/$defs/{name}"} if name else schema)
