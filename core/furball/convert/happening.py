"""An event with its audience. Each encoding of it is made once, for the replay and for all who hear it."""

from typing import Any

import msgspec
from msgspec import Raw


class Happening(msgspec.Struct, gc=False):
    """Matches share it, so do not edit `data`."""

    audience: int  # bit n is set for the nth team
    impulse: int
    data: dict[str, Any]
    json: Raw | None = None  # until it is first asked for
    msgpack: Raw | None = None

    def to_json(self) -> Raw:
        self.json = Raw(msgspec.json.encode(self.data))
        return self.json

    def to_msgpack(self) -> Raw:
        self.msgpack = Raw(msgspec.msgpack.encode(self.data))
        return self.msgpack


def encoded(happenings: list[Happening], needed: int, *, text: bool) -> list[Raw]:
    """Those that all the `needed` teams heard, in JSON or in msgpack."""
    if text:
        return [one.json or one.to_json() for one in happenings if one.audience & needed == needed]
    return [one.msgpack or one.to_msgpack() for one in happenings if one.audience & needed == needed]


def for_replay(happenings: list[Happening]) -> list[tuple[int, Any]]:
    return [(one.audience, one.json or one.to_json()) for one in happenings]
