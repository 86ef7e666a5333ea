"""The scripted pilots by number, so that compiled code can choose one for each seat."""

from enum import IntEnum

from furball.jit import compiled
from furball.rules.censor import censor
from furball.rules.enums import NONE
from furball.rules.record import Array
from furball.rules.state import Battle, Order
from furball_agents.pilots.scripted.degenerate_strategies import (
    fly_hoverer,
    fly_runner,
    fly_sitter,
    limit_to_slow_flight,
)
from furball_agents.pilots.scripted.pursuit import fly_pursuit
from furball_agents.pilots.scripted.random import fly_random
from furball_agents.pilots.scripted.tactician.pilot import fly_tactician
from furball_agents.steering import begin_order


class ScriptId(IntEnum):
    """What flies a seat in the batch kernel."""

    UNSCRIPTED = 0  # its orders come from outside the kernel
    RANDOM = 1
    PURSUIT = 2
    TACTICIAN = 3
    # These are for the balance report only.
    SLOW_TACTICIAN = 4
    SITTER = 5
    RUNNER = 6
    HOVERER = 7


@compiled
def fly_script(script: int, seen: Array[Battle], seat: int, seed: int, orders: Array[Order]) -> None:
    """Write one seat's order by this script, from its team's censored battle."""
    if script == ScriptId.RANDOM:
        fly_random(seen, seat, seed, orders)
    elif script == ScriptId.PURSUIT:
        fly_pursuit(seen, seat, seed, orders)
    elif script == ScriptId.TACTICIAN or script == ScriptId.SLOW_TACTICIAN:
        if script == ScriptId.SLOW_TACTICIAN:
            limit_to_slow_flight(seen, seat)
        fly_tactician(seen, seat, seed, orders)
    else:
        me = begin_order(seen[0], seat, seed, orders[seat])
        if script == ScriptId.SITTER:
            fly_sitter(seen[0], me, orders[seat])
        elif script == ScriptId.RUNNER:
            fly_runner(seen[0], me, orders[seat])
        else:
            fly_hoverer(seen[0], me, orders[seat])


@compiled
def fly_scripted_seats(
    battle: Battle, scripts: Array[int], seeds: Array[int], seen: Array[Battle], orders: Array[Order]
) -> None:
    """Write the order of each scripted seat that owes one. `seen` is scratch space for one battle."""
    censored_for = NONE
    for seat in range(battle.aircraft_count):
        if scripts[seat] != ScriptId.UNSCRIPTED and battle.awaiting >> seat & 1:
            if battle.aircraft[seat].team != censored_for:
                censored_for = battle.aircraft[seat].team
                censor(seen[0], battle, censored_for)
            fly_script(scripts[seat], seen, seat, seeds[seat], orders)
