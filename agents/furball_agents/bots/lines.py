"""The line protocol's messages. docs/contest/bots.md is the reference."""

import re
from typing import Any

import msgspec

from furball import IllegalOrder, Result
from furball.protocol.refusal import ErrorCode
from furball_agents.bots.limits import MAX_LINE_BYTES, BotLimits

LINE_PROTOCOL_VERSION = 1
FROM_BOTS = ("ready", "order", "preview")

Message = dict[str, Any]

_decode = msgspec.json.Decoder(Message).decode


class Noise(ValueError):
    """A line that is no message. It says why."""


def read_message(line: bytes) -> Message:
    if len(line) > MAX_LINE_BYTES:
        raise Noise(f"is over {MAX_LINE_BYTES // 1024} KiB")
    start = max(line.find(b"{"), 0)  # debugging text with no newline of its own may come first
    try:
        message = _decode(line[start:])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Noise(f"is not one JSON object{_flaw(line[start:], error)}") from error
    if message.get("type") not in FROM_BOTS:
        raise Noise(f'has no "type" of {", ".join(FROM_BOTS)}')
    return message


def _flaw(text: bytes, error: Exception) -> str:
    if not text.startswith(b"{"):
        return " on one line"
    if text.startswith(b"{'"):
        return ": JSON puts text in double quotes"
    if re.search(rb"[:,\[]\s*-?(NaN|Infinity)", text):
        return ": JSON has no NaN or Infinity"
    return f": {error}".replace("JSON is malformed: ", "")


def start_message(seat: str, seed: int, limits: BotLimits) -> Message:
    clock = clock_fields(limits.turn_seconds, limits.bank_seconds)
    return {"type": "start", "protocol": LINE_PROTOCOL_VERSION, "seat": seat, "seed": seed, **clock}


def turn_message(seat: str, view: Message, events: list[Message], clock: Message) -> Message:
    return {"type": "turn", "turn": view["turn"], "view": {"seat": seat, **view}, "events": events, **clock}


def clock_fields(turn_seconds: float, bank_seconds: float) -> Message:
    return {"deadline_ms": int(turn_seconds * 1000), "bank_ms": int(bank_seconds * 1000)}


def result_message(result: Result) -> Message:
    return {"type": "result", **msgspec.structs.asdict(result)}


def error_message(code: ErrorCode, words: str, rule: str = "") -> Message:
    return {"type": "error", "code": code, "message": words} | ({"rule": rule} if rule else {})


def refusal_of(error: IllegalOrder) -> Message:
    return error_message(ErrorCode.ILLEGAL_ORDER, str(error), error.rule)
