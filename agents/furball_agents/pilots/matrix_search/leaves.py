"""Playing each pair of orders for one turn, and observing the positions that result: the leaves."""

from numpy import uint64

from furball.jit import compiled, copy_record, long_entry_point
from furball.rules.censor import censor
from furball.rules.enums import NONE, EndReason
from furball.rules.record import Array, Record
from furball.rules.setup import copy_battle
from furball.rules.state import Battle, EventLog, Order
from furball.rules.turn import resolve_turn
from furball.rules.unit_condition import in_play
from furball_agents.encoding.layout import EncodedRecords
from furball_agents.encoding.observations import observe
from furball_agents.encoding.radio_observations import observe_radio


class Leaf(Record):
    """How to score a position for the searching team. One of the two is 0."""

    outcome: int  # 1 if it has won, and -1 if it has lost
    sign: int  # 1 if the observation is its own, and -1 if it is its only enemy's


@compiled
def first_awaited(battle: Battle, seat: int, is_enemy: bool) -> int:
    """Return the first seat from `seat` on that owes an order, in its team or in the others, or NONE."""
    for step in range(battle.aircraft_count):
        other = (seat + step) % battle.aircraft_count
        is_in_other_team = battle.aircraft[other].team != battle.aircraft[seat].team
        if battle.awaiting >> other & 1 and is_in_other_team == is_enemy:
            return other
    return NONE


@compiled
def choose_observer(battle: Battle, seat: int, prefers_enemy: bool) -> int:
    """Return the seat whose observation is to score a position.

    A result head has learnt only from seats that owe an order. An enemy's will do if only two teams are left.
    """
    teams_in = 0
    for team in range(battle.team_count):
        teams_in += not battle.teams[team].out
    friend = first_awaited(battle, seat, False)
    enemy = first_awaited(battle, seat, True) if teams_in == 2 else NONE
    if enemy != NONE and (prefers_enemy or friend == NONE):
        return enemy
    if friend != NONE:
        return friend
    for other in range(battle.aircraft_count):
        if battle.aircraft[other].team == battle.aircraft[seat].team and in_play(battle.aircraft[other]):
            return other
    return seat


@long_entry_point
def play_leaves(
    seen: Array[Battle],
    seat: int,
    seed: int,
    candidates: Array[Order],
    guesses: Array[Array[Order]],
    leaves: Array[Array[Array[Leaf]]],
    records: EncodedRecords,
    futures: Array[Battle],
    censored: Array[Battle],
    no_log: EventLog,
) -> None:
    """Fill `leaves`, by candidate, guess and set of dice, and the rows of `records` in the same order.

    A guess has an order for each seat, of which this one's is overwritten. All candidates get the same dice.
    Every other set is scored from the enemy's side, so that the two sides' errors partly cancel.
    """
    future, team, row = futures[0], seen[0].aircraft[seat].team, 0
    for candidate in range(len(candidates)):
        playout = 0
        for guess in range(len(guesses)):
            copy_record(guesses[guess][seat], candidates[candidate])
            for dice in range(len(leaves[candidate][guess])):
                copy_battle(future, seen[0])
                future.secret.low, future.secret.high = uint64(seed), uint64(playout)
                resolve_turn(futures, 0, guesses[guess], no_log)
                leaf = leaves[candidate][guess][dice]
                leaf.outcome = leaf.sign = 0
                if future.reason != EndReason.UNDECIDED:
                    leaf.outcome = 0 if future.winner == NONE else 1 if future.winner == team else -1
                elif future.teams[team].out:
                    leaf.outcome = -1
                else:
                    observer = choose_observer(future, seat, dice % 2 == 1)
                    leaf.sign = 1 if future.aircraft[observer].team == team else -1
                    censor(censored[0], future, future.aircraft[observer].team)
                    observe(censored, observer, row, records.observations, records.masks, records.goals)
                    observe_radio(censored, observer, row, records)
                playout, row = playout + 1, row + 1
