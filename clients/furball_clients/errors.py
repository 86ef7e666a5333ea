"""The SDK's errors."""

from furball import FurballError, IllegalCommand, IllegalOrder
from furball.protocol import Error, ErrorCode, Refusal
from furball.text import printable

BUSY = (ErrorCode.TOO_FAST, ErrorCode.UNAVAILABLE)  # nothing changed, and asking again later may work
BUSY_WAIT_SECONDS = 0.5


class Disconnected(FurballError):
    """The server cannot be reached, the connection has ended for good, or the server took the seat back."""


class SocketDropped(Disconnected):
    """One socket has failed. Reconnecting may help."""


class RetryRefused(Refusal):
    """A request that was resent after a drop was refused, perhaps only because the first copy took effect."""


def to_exception(error: Error) -> FurballError:
    """Turn an error reply into the exception to raise."""
    if error.code == ErrorCode.ILLEGAL_ORDER:
        return IllegalOrder(printable(error.message), error.rule or "")
    if error.code == ErrorCode.ILLEGAL_COMMAND:
        return IllegalCommand(printable(error.message))
    return Refusal(error.code, printable(error.message), error.rule)
