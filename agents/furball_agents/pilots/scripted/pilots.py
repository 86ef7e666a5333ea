"""The scripts as ordinary `Pilot` objects."""

from typing import Any, ClassVar

from furball.convert.censored_battle import CensoredBattle
from furball.convert.scratch import SCRATCH
from furball_agents.pilots.compiled_pilot import CompiledPilot
from furball_agents.pilots.registry import BUILT_IN_PILOTS, PilotFactory
from furball_agents.pilots.scripted.pursuit import fly_pursuit
from furball_agents.pilots.scripted.random import fly_random
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.pilots.scripted.tactician.pilot import fly_tactician


class ScriptedPilot(CompiledPilot):
    fly: ClassVar[Any]  # the compiled function

    def decide(self, battle: CensoredBattle) -> Any:
        self.fly(battle.seen, battle.seat, self.seed, SCRATCH.orders)
        return SCRATCH.orders[battle.seat]


class RandomPilot(ScriptedPilot):
    fly = staticmethod(fly_random)


class PursuitPilot(ScriptedPilot):
    fly = staticmethod(fly_pursuit)


class TacticianPilot(ScriptedPilot):
    fly = staticmethod(fly_tactician)
    obeys_commands = True


def script_of(factory: PilotFactory | None) -> ScriptId:
    """The script by which the batch kernel can fly this pilot, or UNSCRIPTED.

    Only the registry's own factories have one. A user's subclass of one must fly by its own `order`.
    """
    for pilot in BUILT_IN_PILOTS.values():
        if pilot.script and factory is pilot.factory:
            return ScriptId[pilot.script]
    return ScriptId.UNSCRIPTED
