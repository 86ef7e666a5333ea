"""Encodes messages as frames and decodes frames as messages, in msgpack or JSON."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

import msgpack
import msgspec

from furball.plain_data import from_plain
from furball.protocol.base import RequestId, Word
from furball.protocol.refusal import ErrorCode, Refusal
from furball.protocol.replies import Reply
from furball.protocol.requests import Request

PROTOCOL_VERSION = 1
MAX_FRAME_BYTES = 60 * 1024 - 1
MAX_FRAME_MESSAGES = 1_000
ARRAY_OVERHEAD_BYTES = 5
MAX_DETAIL_CHARACTERS = 200
DECODE_ERRORS = (ValueError, TypeError, RecursionError, msgspec.DecodeError)

REQUEST_TYPES: dict[str, type[Request]] = {kind.__struct_config__.tag: kind for kind in get_args(Request)}
REPLY_TYPES: dict[str, type[Reply]] = {kind.__struct_config__.tag: kind for kind in get_args(Reply)}


@dataclass(frozen=True, slots=True)
class InvalidRequest:
    """A message that is no valid request, with whichever of the fields that an `error` repeats were valid."""

    refusal: Refusal
    id: RequestId | None
    match: str | None
    seat: str | None


@dataclass(frozen=True, eq=False)
class Codec:
    """One encoding of the protocol. `encode` always returns bytes: send them as a text frame if `text`."""

    name: Literal["json", "msgpack"]
    text: bool
    encode: Callable[[object], bytes]
    load: Callable[[Any], object]  # to plain data
    load_requests: Callable[[Any], Any]  # straight to one request, or a list of them
    split_array: Callable[[Any], list[msgspec.Raw]]  # an encoded array to its items, still encoded

    @property
    def subprotocol(self) -> str:
        return f"furball.v{PROTOCOL_VERSION}.{self.name}"

    def decode(self, frame: bytes | str) -> list[object]:
        """Return a frame's messages as plain data, not yet checked.

        Raise `Refusal` if the frame is broken.
        """
        try:
            data = self.load(frame)
        except DECODE_ERRORS as error:
            kind = "text" if self.text else "binary"
            problem = f"the frame is not valid {self.name}; {self.subprotocol} takes {kind} frames"
            raise Refusal(ErrorCode.BAD_FRAME, problem) from error
        messages = data if isinstance(data, list) else [data]
        if len(messages) > MAX_FRAME_MESSAGES:
            problem = f"{len(messages)} messages in one frame, {MAX_FRAME_MESSAGES} allowed"
            raise Refusal(ErrorCode.BAD_FRAME, problem)
        return messages

    def decode_requests(self, frame: bytes | str) -> Iterable[Request | InvalidRequest]:
        """Return a client's frame as checked requests. Raise `Refusal` if the whole frame is broken.

        If any is invalid, each is checked only as it is taken, since checking them all can take long.
        """
        try:
            decoded = self.load_requests(frame)
        except DECODE_ERRORS:
            pass  # the slower way below finds which message is wrong, and lets 40.0 count as 40
        else:
            if type(decoded) is not list:
                return [decoded]
            if len(decoded) <= MAX_FRAME_MESSAGES:
                return decoded
        return map(_request_or_invalid, self.decode(frame))

    def frames(self, encoded: Iterable[bytes]) -> Iterator[bytes]:
        """Pack encoded messages, in order, into as few frames as the limits allow."""
        for run in split_by_size(encoded, MAX_FRAME_BYTES - ARRAY_OVERHEAD_BYTES):
            yield run[0] if len(run) == 1 else self.array(run)

    def array(self, encoded: list[bytes]) -> bytes:
        """Join encoded items as one encoded array."""
        return self.encode([msgspec.Raw(item) for item in encoded])


MSGPACK = Codec(
    name="msgpack",
    text=False,
    encode=msgspec.msgpack.Encoder().encode,
    load=msgpack.unpackb,
    load_requests=msgspec.msgpack.Decoder(Request | list[Request]).decode,
    split_array=msgspec.msgpack.Decoder(list[msgspec.Raw]).decode,
)
JSON = Codec(
    name="json",
    text=True,
    encode=msgspec.json.Encoder().encode,
    load=msgspec.json.Decoder().decode,
    load_requests=msgspec.json.Decoder(Request | list[Request]).decode,
    split_array=msgspec.json.Decoder(list[msgspec.Raw]).decode,
)
CODECS = {codec.subprotocol: codec for codec in (MSGPACK, JSON)}


def split_by_size(encoded: Iterable[bytes], room_bytes: int) -> Iterator[list[bytes]]:
    """Split items into runs that each fit `room_bytes` and one frame, counting a separator for each item."""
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


def _request_or_invalid(data: object) -> Request | InvalidRequest:
    try:
        return parse_request(data)
    except Refusal as refusal:
        field = (data if isinstance(data, dict) else {}).get
        request_id, match, seat = field("id"), field("match"), field("seat")
        return InvalidRequest(
            refusal, _if_valid(request_id, RequestId), _if_valid(match, Word), _if_valid(seat, Word)
        )


def _if_valid(value: object, kind: Any) -> Any:
    try:
        return from_plain(value, kind)
    except (msgspec.ValidationError, RecursionError):
        return None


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
