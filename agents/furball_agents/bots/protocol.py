"""The line protocol: parses a bot's lines, and builds the messages that are sent to it."""

import os
import re
from typing import Any, BinaryIO

import msgspec

from furball import IllegalOrder, Order, Result
from furball.protocol.refusal import ErrorCode
from furball_agents.bots.limits import MAX_LINE_BYTES, BotLimits

LINE_PROTOCOL_VERSION = 1
FEATURES = ("sketch", "simulate")  # the types of message that the first Furball with this version lacked
TYPES_FROM_BOTS = ("ready", "order", "preview", *FEATURES)
SKETCH_TYPE = re.compile(rb"""type["']?\s*:\s*["']sketch["']""")

Message = dict[str, Any]

_decode = msgspec.json.Decoder(Message).decode


class IgnoredLine(ValueError):
    """A bot's line is not a message that can be used now. The text says why."""


def parse_message(line: bytes) -> Message:
    """Decode one line from a bot, or raise IgnoredLine."""
    if len(line) > MAX_LINE_BYTES:
        raise IgnoredLine(f"is over {MAX_LINE_BYTES // 1024} KiB")
    start = max(line.find(b"{"), 0)  # debugging text with no newline of its own may come first
    try:
        message = _decode(line[start:])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise IgnoredLine(f"is not one JSON object{_json_hint(line[start:], error)}") from error
    if message.get("type") not in TYPES_FROM_BOTS:
        raise IgnoredLine(f'has no "type" of {", ".join(TYPES_FROM_BOTS)}')
    return message


def _json_hint(text: bytes, error: Exception) -> str:
    if not text.startswith(b"{"):
        return " on one line"
    if text.startswith(b"{'"):
        return ": JSON puts text in double quotes"
    if re.search(rb"[:,\[]\s*-?(NaN|Infinity)", text):
        return ": JSON has no NaN or Infinity"
    return f": {error}".replace("JSON is malformed: ", "")


def looks_like_sketch(line: bytes) -> bool:
    """Say whether a line, which may be malformed, was meant as a sketch and holds no order."""
    return bool(SKETCH_TYPE.search(line)) and b'"legs"' not in line


def parse_order(message: Message) -> Order:
    """The order in an `order` or `preview` message. Raises IllegalOrder if it is missing or malformed."""
    if "order" not in message:
        raise IllegalOrder('the message needs an "order", such as {"legs": [{"forward": 40}]}')
    return Order.from_data(message["order"])


def start_message(seat: str, seed: int, limits: BotLimits) -> Message:
    clock = clock_fields(limits.turn_seconds, limits.bank_seconds)
    offered = {"protocol": LINE_PROTOCOL_VERSION, "features": FEATURES}
    return {"type": "start", **offered, "seat": seat, "seed": seed, **clock}


def turn_message(seat: str, view: Message, events: list[Message], clock: Message) -> Message:
    return {"type": "turn", "turn": view["turn"], "view": {"seat": seat, **view}, "events": events, **clock}


def clock_fields(turn_seconds: float, bank_seconds: float) -> Message:
    return {"deadline_ms": int(turn_seconds * 1000), "bank_ms": int(bank_seconds * 1000)}


def result_message(result: Result) -> Message:
    return {"type": "result", **msgspec.structs.asdict(result)}


def error_message(code: str, text: str, rule: str | None = None) -> Message:
    return {"type": "error", "code": code, "message": text} | ({"rule": rule} if rule else {})


def illegal_order_message(error: IllegalOrder) -> Message:
    return error_message(ErrorCode.ILLEGAL_ORDER, str(error), error.rule)


def detach_stdio() -> tuple[BinaryIO, BinaryIO]:
    """In a child process, take standard input and output for messages alone, and return them.

    Afterwards whatever the process prints goes to standard error, and `input` reads nothing.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes
