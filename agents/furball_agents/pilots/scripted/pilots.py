"""Compiled pilots as ordinary `Pilot` objects, which fly from views."""

from typing import Any, ClassVar

from furball import Order, View
from furball.convert.from_view import ViewReader
from furball.convert.orders import racks_of, read_order
from furball.convert.scratch import SCRATCH
from furball_agents.pilots.registry import BUILT_IN_PILOTS, PilotFactory
from furball_agents.pilots.scripted.pursuit import fly_pursuit
from furball_agents.pilots.scripted.random import fly_random
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.pilots.scripted.tactician.pilot import fly_tactician


class CompiledPilot:
    """Turns a view into a censored battle for a compiled function, and its answer into an `Order`.

    The same view and seed give the same order here as in the batch kernel.
    """

    instant = True  # quick enough to call on an event loop
    fly: ClassVar[Any]  # the compiled function

    def __init__(self) -> None:
        self.seed = 0
        self._reader: ViewReader | None = None

    def start(self, seat: str, seed: int) -> None:
        self.seed = seed

    def order(self, view: View) -> Order:
        if self._reader is None or not self._reader.fits(view):
            self._reader = ViewReader(view)
        units, seen = self._reader.units, self._reader.read(view)
        seat = units.seat_index(view.seat or "spectator")
        return read_order(self.decide(seen, seat), units, racks_of(seen, seat, units))

    def decide(self, seen: Any, seat: int) -> Any:
        """Return the record of the order to give, from an array of one censored battle."""
        self.fly(seen, seat, self.seed, SCRATCH.orders)
        return SCRATCH.orders[seat]


class RandomPilot(CompiledPilot):
    fly = staticmethod(fly_random)


class PursuitPilot(CompiledPilot):
    fly = staticmethod(fly_pursuit)


class TacticianPilot(CompiledPilot):
    fly = staticmethod(fly_tactician)


def script_of(factory: PilotFactory | None) -> ScriptId:
    """The script by which the batch kernel can fly this pilot, or UNSCRIPTED.

    Only the registry's own factories have one. A user's subclass of one must fly by its own `order`.
    """
    for pilot in BUILT_IN_PILOTS.values():
        if pilot.script and factory is pilot.factory:
            return ScriptId[pilot.script]
    return ScriptId.UNSCRIPTED
