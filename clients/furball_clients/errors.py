"""How a request can fail."""

from furball import FurballError, IllegalOrder
from furball.protocol import Error, ErrorCode, Refusal
from furball.text import printable

BUSY = (ErrorCode.TOO_FAST, ErrorCode.UNAVAILABLE)  # nothing changed, and asking again later may work
BUSY_WAIT_SECONDS = 0.5


class Disconnected(FurballError):
    """The server cannot be reached, the connection has ended for good, or the server took the seat back."""


class Dropped(Disconnected):
    """One socket has failed, and another may do better."""


class RepeatRefused(Refusal):
    """A request was sent again after a drop. It may be refused only because it had already been done."""


def refusal_of(error: Error) -> FurballError:
    if error.code == ErrorCode.ILLEGAL_ORDER:
        return IllegalOrder(printable(error.message), error.rule or "")
    return Refusal(error.code, printable(error.message), error.rule)
