"""Choosing among candidates by successive halving, within a fixed number of simulated turns."""

from numpy import uint64

from furball.jit import clear_record, compiled, copy_record, long_entry_point
from furball.rules.enums import NONE, EndReason
from furball.rules.record import Array
from furball.rules.setup import copy_battle
from furball.rules.state import Battle, EventLog, Order
from furball.rules.turn import resolve_turn
from furball.rules.unit_condition import in_play
from furball_agents.pilots.scripted.pursuit import fly_pursuit
from furball_agents.pilots.scripted.tactician.pilot import fly_tactician
from furball_agents.pilots.search.candidates import Candidate, list_candidates

DEPTH_TURNS = 2
ROUNDS = 3
KEPT_ONE_IN = 3
TACTICIAN_GUESS, PURSUIT_GUESS, PLAYOUT = 0, 1, 2  # the rows of `orders`
ORDER_ROWS = 3
PURSUIT_ONE_IN = 4  # playouts, so that it does not rely on a single guess at the enemy's orders

# On the scale of the score, where a whole aircraft is 100.
WIN_VALUE, BLACKOUT_VALUE, ENGINE_STALL_VALUE, GROUND_UNIT_VALUE = 30, 15, 40, 40


@compiled
def team_advantage(battle: Battle, team: int) -> int:
    """The team's lead in score, adjusted for blackouts, stalled engines, ground units and a win."""
    value = 0
    for other in range(battle.team_count):
        sign = 1 if other == team else -1
        value += sign * (battle.teams[other].score + WIN_VALUE * (battle.winner == other))
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if in_play(aircraft):
            penalty = (
                BLACKOUT_VALUE * (aircraft.blackout_turns > 0) + ENGINE_STALL_VALUE * aircraft.engine_stalled
            )
            value += -penalty if aircraft.team == team else penalty
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        if in_play(unit):
            worth = GROUND_UNIT_VALUE * (unit.full_hp + unit.hp) // (2 * unit.full_hp)
            value += worth if unit.team == team else -worth
    return value


@compiled
def guess_orders(battles: Array[Battle], by_pursuit: bool, orders: Array[Order]) -> None:
    """Write an order for every seat that owes one, as the tactician or as `pursuit` would give it."""
    for seat in range(battles[0].aircraft_count):
        if battles[0].awaiting >> seat & 1:
            if by_pursuit:
                fly_pursuit(battles, seat, 0, orders)
            else:
                fly_tactician(battles, seat, 0, orders)


@compiled
def begin_playout(
    future: Battle, seen: Battle, seat: int, seed: int, playout: int, orders: Array[Array[Order]]
) -> None:
    """Set up one playout. Every candidate gets the same dice in playout n, so that luck cancels out."""
    copy_battle(future, seen)
    future.secret.low, future.secret.high = uint64(seed), uint64(playout)
    for other in range(seen.aircraft_count):
        enemy = seen.aircraft[other].team != seen.aircraft[seat].team
        guess = PURSUIT_GUESS if enemy and playout % PURSUIT_ONE_IN == 1 else TACTICIAN_GUESS
        copy_record(orders[PLAYOUT][other], orders[guess][other])


@compiled
def play_out(futures: Array[Battle], orders: Array[Order], no_log: EventLog) -> int:
    """Play `orders`, then the tactician's for every seat. Return the number of turns played."""
    turns = 0
    while turns < DEPTH_TURNS and futures[0].reason == EndReason.UNDECIDED:
        if turns > 0:
            guess_orders(futures, False, orders)
        resolve_turn(futures, 0, orders, no_log)
        turns += 1
    return turns


@compiled
def best_candidate(candidates: Array[Candidate], count: int, sign: int) -> int:
    """The best candidate not yet dropped, or with a `sign` of -1 the worst.

    Ties favour the earlier candidate, and so the tactician's own order.
    """
    best = NONE
    for index in range(count):
        if not candidates[index].dropped and (
            best == NONE or sign * (candidates[index].value - candidates[best].value) >= (sign > 0)
        ):
            best = index
    return best


@long_entry_point
def fly_search(
    seen: Array[Battle],
    seat: int,
    seed: int,
    budget_turns: int,
    futures: Array[Battle],
    orders: Array[Array[Order]],
    candidates: Array[Candidate],
    no_log: EventLog,
) -> tuple[int, int]:
    """Return the index of the best candidate, and the number of turns simulated to find it."""
    clear_record(seen[0].aircraft[seat].command)  # or it would obey only where that happens to score well
    guess_orders(seen, False, orders[TACTICIAN_GUESS])
    guess_orders(seen, True, orders[PURSUIT_GUESS])
    me = seen[0].aircraft[seat]
    left = count = list_candidates(seen[0], me, orders[TACTICIAN_GUESS][seat], candidates)
    played = simulated = 0
    for _ in range(0 if me.engine_stalled else ROUNDS):
        playouts = budget_turns // (ROUNDS * DEPTH_TURNS * left)
        for playout in range(played, played + playouts):
            for index in range(count):
                if candidates[index].dropped:
                    continue
                begin_playout(futures[0], seen[0], seat, seed, playout, orders)
                copy_record(orders[PLAYOUT][seat], candidates[index].order)
                simulated += play_out(futures, orders[PLAYOUT], no_log)
                candidates[index].value += team_advantage(futures[0], me.team)
        played += playouts
        left = drop_worst(candidates, count, left)
    return best_candidate(candidates, count, 1), simulated


@compiled
def drop_worst(candidates: Array[Candidate], count: int, left: int) -> int:
    """Drop all but the best share of the candidates that are left, and return how many remain."""
    kept = max(left // KEPT_ONE_IN, 1)
    for _ in range(left - kept):
        candidates[best_candidate(candidates, count, -1)].dropped = True
    return kept
