"""The orders that the search tries: the tactician's own, and the same weapons with each other safe flight."""

from furball.jit import compiled, copy_record
from furball.limits import MAX_BURSTS, MAX_STEPS
from furball.rules.enums import NONE
from furball.rules.record import Array, Record
from furball.rules.state import Aircraft, Battle, Order
from furball_agents.steering import (
    RISK_FACES,
    fastest_speed,
    least_speed,
    sharpest_turn,
    turn_then_fly,
)

SPEED_CHOICES, LEVEL_CHOICES = 3, 3
SPEED_SPAN = 10  # one more speed is tried for each this many points between slowest and fastest
SIDESTEP_LEVELS = 3
MAX_CANDIDATES = 1 + (2 * MAX_STEPS + 1) * SPEED_CHOICES * LEVEL_CHOICES


class Candidate(Record):
    order: Order
    value: int  # summed over its playouts
    dropped: bool


@compiled
def level_choice(seen: Battle, me: Aircraft, target: int, choice: int) -> int:
    """The level to fly to: the target's for choice 0, then a little above and below the aircraft's own."""
    if choice == 0:
        return seen.aircraft[target].level if target != NONE else me.level
    return me.level + (SIDESTEP_LEVELS if choice == 1 else -SIDESTEP_LEVELS)


@compiled
def add_candidate(candidates: Array[Candidate], count: int, order: Order) -> Order:
    candidate = candidates[count]
    candidate.value, candidate.dropped = 0, False
    copy_record(candidate.order, order)
    return candidate.order


@compiled
def list_candidates(seen: Battle, me: Aircraft, tactician_order: Order, candidates: Array[Candidate]) -> int:
    """Fill `candidates`, with the tactician's order first, and return how many there are."""
    add_candidate(candidates, 0, tactician_order)
    count = 1
    for steps in range(-MAX_STEPS, MAX_STEPS + 1):
        if sharpest_turn(me, steps, RISK_FACES) != steps:
            continue
        slow, fast = least_speed(me, abs(steps)), fastest_speed(me, abs(steps))
        gaps = min(max(fast - slow, 0) // SPEED_SPAN, SPEED_CHOICES - 1)
        for speed_choice in range(gaps + 1):
            forward = slow + (fast - slow) * speed_choice // max(gaps, 1) - abs(steps)
            for choice in range(LEVEL_CHOICES):
                order = add_candidate(candidates, count, tactician_order)
                order.maneuver_points, order.bursts = 0, MAX_BURSTS
                order.defensive = order.flare = False
                turn_then_fly(
                    me, order, steps, forward, level_choice(seen, me, tactician_order.target, choice)
                )
                count += 1
    return count
