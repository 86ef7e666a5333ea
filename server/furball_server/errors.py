"""The `error` that answers a refused message."""

from typing import Any

from msgspec import ValidationError

from furball.plain import from_plain
from furball.protocol import Error, Refusal
from furball.protocol.base import RequestId, Word

ECHOED: dict[str, Any] = {"id": RequestId, "match": Word, "seat": Word}


def error_reply(data: object, refusal: Refusal) -> Error:
    """It repeats whichever of `id`, `match` and `seat` were sound, even if the rest was not."""
    fields = data if isinstance(data, dict) else {}
    echoed = {name: _sound(fields.get(name), kind) for name, kind in ECHOED.items()}
    return Error(code=refusal.code, message=str(refusal), rule=refusal.rule, **echoed)


def _sound(value: object, kind: Any) -> Any:
    try:
        return from_plain(value, kind)
    except (ValidationError, RecursionError):
        return None
