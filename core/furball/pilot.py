"""The one interface between a seat and whatever flies it."""

from typing import Protocol, runtime_checkable

from furball.order import Order
from furball.result import Result
from furball.view import View


@runtime_checkable
class Pilot(Protocol):
    """Flies one seat in one match. It may also have `start`, `sketch`, `finish` and `obeys_commands`."""

    def order(self, view: View) -> Order: ...


def obeys_commands(pilot: object) -> bool:
    """Say whether a pilot, or its factory, declares that it obeys commands.

    Such a pilot is asked for its order again when it gets a command during a turn.
    """
    return bool(getattr(pilot, "obeys_commands", False))


def start_pilot(pilot: Pilot, seat: str, seed: int) -> None:
    """Call a pilot's `start`, if it has one."""
    if start := getattr(pilot, "start", None):
        start(seat, seed)


def finish_pilot(pilot: Pilot, result: Result) -> None:
    """Call a pilot's `finish`, if it has one."""
    if finish := getattr(pilot, "finish", None):
        finish(result)
