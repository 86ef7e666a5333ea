"""Print the protocol's schema as TypeScript declarations. `make protocol` saves them."""

import json

from furball.protocol.schema import DEFINITIONS, Schema, json_schema

SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def declarations() -> str:
    definitions = json_schema()["$defs"]
    types = [f"export type {name} = {type_of(schema)};\n" for name, schema in definitions.items()]
    return "\n".join(["// Generated from the message types by `make protocol`.\n", *types])


def type_of(schema: Schema) -> str:
    match schema:
        case {"$ref": reference}:
            return str(reference).removeprefix(DEFINITIONS)
        case {"anyOf": choices}:
            return " | ".join(dict.fromkeys(map(type_of, choices)))
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"prefixItems": items}:
            return f"[{', '.join(map(type_of, items))}]"
        case {"items": item}:
            return f"Array<{type_of(item)}>"
        case {"properties": fields}:
            marks = {name: "" if name in schema.get("required", ()) else "?" for name in fields}
            lines = [f"  {name}{marks[name]}: {type_of(field)};" for name, field in fields.items()]
            return "\n".join(["{", *lines, "}"])
        case {"additionalProperties": value}:
            return f"Record<string, {type_of(value)}>"
    return SCALARS[schema["type"]]


if __name__ == "__main__":
    print(declarations(), end="")
