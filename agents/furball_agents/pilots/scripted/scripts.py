"""Scripted pilots by number, for compiled code that flies many seats."""

from enum import IntEnum

from furball.jit import compiled
from furball.rules.censor import censor
from furball.rules.codes import NONE
from furball.rules.record import Array
from furball.rules.state import Battle, Order
from furball_agents.pilots.scripted.pursuit import fly_pursuit
from furball_agents.pilots.scripted.random import fly_random
from furball_agents.pilots.scripted.exploits import fly_hoverer, fly_runner, fly_sitter, throttle_back
from furball_agents.steering import take_controls
from furball_agents.pilots.scripted.tactician.pilot import fly_tactician


class Script(IntEnum):
    UNSCRIPTED = 0  # its order comes from outside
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
    if script == Script.RANDOM:
        fly_random(seen, seat, seed, orders)
    elif script == Script.PURSUIT:
        fly_pursuit(seen, seat, seed, orders)
    elif script == Script.TACTICIAN or script == Script.SLOW_TACTICIAN:
        if script == Script.SLOW_TACTICIAN:
            throttle_back(seen, seat)
        fly_tactician(seen, seat, seed, orders)
    else:
        me = take_controls(seen[0], seat, seed, orders[seat])
        if script == Script.SITTER:
            fly_sitter(seen[0], me, orders[seat])
        elif script == Script.RUNNER:
            fly_runner(seen[0], me, orders[seat])
        else:
            fly_hoverer(seen[0], me, orders[seat])


@compiled
def fly_scripted_seats(
    battle: Battle, scripts: Array[int], seeds: Array[int], seen: Array[Battle], orders: Array[Order]
) -> None:
    """Write the order of each scripted seat that owes one. `seen` is an array of one scratch record."""
    censored_for = NONE
    for seat in range(battle.aircraft_count):
        if scripts[seat] != Script.UNSCRIPTED and battle.awaiting >> seat & 1:
            if battle.aircraft[seat].team != censored_for:
                censored_for = battle.aircraft[seat].team
                censor(seen[0], battle, censored_for)
            fly_script(scripts[seat], seen, seat, seeds[seat], orders)
