"""A compiled script as an ordinary pilot, which flies from a view."""

from typing import Any, ClassVar

from furball import Order, View
from furball.convert.from_view import ViewReader
from furball.convert.orders import racks_of, read_order
from furball.convert.scratch import SCRATCH
from furball_agents.pilots.registry import BUILT_IN_PILOTS, PilotFactory
from furball_agents.pilots.scripted.pursuit import fly_pursuit
from furball_agents.pilots.scripted.random import fly_random
from furball_agents.pilots.scripted.scripts import Script
from furball_agents.pilots.scripted.tactician.pilot import fly_tactician


class CompiledPilot:
    """The same view and seed give the same order here as in a batch."""

    instant = True  # quick enough to call on an event loop
    script = Script.UNSCRIPTED
    fly: ClassVar[Any]  # its compiled function

    def __init__(self) -> None:
        self._seed = 0
        self._reader: ViewReader | None = None

    def start(self, seat: str, seed: int) -> None:
        self._seed = seed

    def order(self, view: View) -> Order:
        if self._reader is None or not self._reader.fits(view):
            self._reader = ViewReader(view)
        roster, seen = self._reader.roster, self._reader.read(view)
        seat = roster.seat_index(view.seat or "spectator")
        return read_order(self._decide(seen, seat), roster, racks_of(seen, seat, roster))

    def _decide(self, seen: Any, seat: int) -> Any:
        """The record of the order to give."""
        self.fly(seen, seat, self._seed, SCRATCH.orders)
        return SCRATCH.orders[seat]


class RandomPilot(CompiledPilot):
    script, fly = Script.RANDOM, staticmethod(fly_random)


class PursuitPilot(CompiledPilot):
    script, fly = Script.PURSUIT, staticmethod(fly_pursuit)


class TacticianPilot(CompiledPilot):
    script, fly = Script.TACTICIAN, staticmethod(fly_tactician)


def script_of(factory: PilotFactory | None) -> Script:
    for pilot in BUILT_IN_PILOTS.values():
        if pilot.script and factory is pilot.factory:
            return Script[pilot.script]
    return Script.UNSCRIPTED
