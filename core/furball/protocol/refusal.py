"""Why a request is refused. The codes are stable; the messages that go with them are not."""

from enum import StrEnum
from typing import Self

from furball.errors import FurballError, IllegalOrder
from furball.protocol.replies import Error


class ErrorCode(StrEnum):
    BAD_FRAME = "bad-frame"
    BAD_MESSAGE = "bad-message"
    BAD_SCENARIO = "bad-scenario"
    UNKNOWN_TYPE = "unknown-type"
    UNKNOWN_SCENARIO = "unknown-scenario"
    UNKNOWN_PILOT = "unknown-pilot"
    UNKNOWN_MATCH = "unknown-match"
    UNKNOWN_SEAT = "unknown-seat"
    WRONG_NODE = "wrong-node"
    WRONG_PASSWORD = "wrong-password"
    WRONG_TOKEN = "wrong-token"
    WRONG_SEAT = "wrong-seat"
    WRONG_TURN = "wrong-turn"
    SEAT_TAKEN = "seat-taken"
    NOT_STARTED = "not-started"
    ALREADY_STARTED = "already-started"
    MATCH_OVER = "match-over"
    NOT_OVER = "not-over"
    NOT_ALLOWED = "not-allowed"
    KICKED = "kicked"
    NOT_AWAITED = "not-awaited"
    NOT_READY = "not-ready"
    ILLEGAL_ORDER = "illegal-order"
    ILLEGAL_COMMAND = "illegal-command"
    NEEDS_TOKEN = "needs-token"
    NO_LADDER = "no-ladder"
    TOO_FAST = "too-fast"
    UNAVAILABLE = "unavailable"
    SERVER_FULL = "server-full"
    INTERNAL = "internal"


class Refusal(FurballError):
    """A frame or request that is answered with `error`, and changes nothing."""

    def __init__(self, code: str, message: str, rule: str | None = None, retry_ms: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.rule = rule
        self.retry_ms = retry_ms

    @classmethod
    def from_illegal_order(cls, error: IllegalOrder) -> Self:
        return cls(ErrorCode.ILLEGAL_ORDER, str(error), error.rule or None)

    def reply_to(self, request: object) -> Error:
        """Return the `error` that answers a request. It repeats the request's `id`, `match` and `seat`."""
        repeated = {name: getattr(request, name, None) for name in ("id", "match", "seat")}
        return Error(code=self.code, message=str(self), rule=self.rule, retry_ms=self.retry_ms, **repeated)
