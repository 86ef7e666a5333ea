"""Frames to messages and back, in msgpack or JSON."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, get_args

import msgpack
import msgspec

from furball.plain import from_plain
from furball.protocol.refusal import ErrorCode, Refusal
from furball.protocol.replies import Reply
from furball.protocol.requests import Request

PROTOCOL_VERSION = 1
MAX_FRAME_BYTES = 60 * 1024 - 1
MAX_FRAME_MESSAGES = 1_000
ARRAY_OVERHEAD_BYTES = 5
MAX_DETAIL_CHARACTERS = 200

REQUEST_TYPES: dict[str, type[Request]] = {kind.__struct_config__.tag: kind for kind in get_args(Request)}
REPLY_TYPES: dict[str, type[Reply]] = {kind.__struct_config__.tag: kind for kind in get_args(Reply)}


@dataclass(frozen=True, eq=False)
class Codec:
    """`encode` always gives bytes: send them as a text frame if `text`."""

    name: str
    text: bool
    encode: Callable[[object], bytes]
    load: Callable[[Any], object]

    @property
    def subprotocol(self) -> str:
        return f"furball.v{PROTOCOL_VERSION}.{self.name}"

    def decode(self, frame: bytes | str) -> list[object]:
        """The frame's messages, as plain data that is not yet checked."""
        try:
            data = self.load(frame)
        except (ValueError, TypeError, RecursionError, msgspec.DecodeError) as error:
            kind = "text" if self.text else "binary"
            problem = f"the frame is not valid {self.name}; {self.subprotocol} takes {kind} frames"
            raise Refusal(ErrorCode.BAD_FRAME, problem) from error
        messages = data if isinstance(data, list) else [data]
        if len(messages) > MAX_FRAME_MESSAGES:
            problem = f"{len(messages)} messages in one frame, {MAX_FRAME_MESSAGES} allowed"
            raise Refusal(ErrorCode.BAD_FRAME, problem)
        return messages

    def frames(self, encoded: Iterable[bytes]) -> Iterator[bytes]:
        """Encoded messages, in order, in as few frames as the limits allow."""
        for run in runs(encoded, MAX_FRAME_BYTES - ARRAY_OVERHEAD_BYTES):
            yield run[0] if len(run) == 1 else self.array(run)

    def array(self, encoded: list[bytes]) -> bytes:
        return self.encode([msgspec.Raw(item) for item in encoded])


MSGPACK = Codec("msgpack", False, msgspec.msgpack.Encoder().encode, msgpack.unpackb)
JSON = Codec("json", True, msgspec.json.Encoder().encode, msgspec.json.Decoder().decode)
CODECS = {codec.subprotocol: codec for codec in (MSGPACK, JSON)}


def runs(encoded: Iterable[bytes], room_bytes: int) -> Iterator[list[bytes]]:
    """Consecutive items that fit the room together, with a separator each."""
    run: list[bytes] = []
    used_bytes = 0
    for item in encoded:
        used_bytes += len(item) + 1
        if run and (used_bytes > room_bytes or len(run) == MAX_FRAME_MESSAGES):
            yield run
            run, used_bytes = [], len(item) + 1
        run.append(item)
    if run:
        yield run


def parse_request(data: object) -> Request:
    """Check one message from a client, or raise `Refusal`."""
    tag = _tag(data)
    if tag not in REQUEST_TYPES:
        problem = f"unknown type {tag[:40]!r}: send one of {', '.join(REQUEST_TYPES)}"
        raise Refusal(ErrorCode.UNKNOWN_TYPE, problem)
    request: Request = _convert(data, tag, REQUEST_TYPES[tag])
    return request


def parse_reply(data: object) -> Reply | None:
    """Check one message from a server. None is a type from a later version, to be ignored."""
    tag = _tag(data)
    reply: Reply | None = _convert(data, tag, REPLY_TYPES[tag]) if tag in REPLY_TYPES else None
    return reply


def _tag(data: object) -> str:
    if isinstance(data, dict) and isinstance(tag := data.get("type"), str):
        return tag
    raise Refusal(ErrorCode.BAD_MESSAGE, "a message is a map with a string `type`")


def _convert(data: object, tag: str, kind: type[Any]) -> Any:
    try:
        return from_plain(data, kind)
    except (msgspec.ValidationError, RecursionError) as error:
        problem = f"malformed `{tag}`: {str(error)[:MAX_DETAIL_CHARACTERS]}"
        raise Refusal(ErrorCode.BAD_MESSAGE, problem) from error
