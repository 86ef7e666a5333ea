"""The reward terms. Each is the change in a running total, so an episode's terms add up to how it ended."""

from typing import NamedTuple

from furball.jit import inlined
from furball.rules.enums import NONE, EndReason
from furball.rules.record import Array, Float32, dtype_of
from furball.rules.state import Aircraft, Battle
from furball.rules.unit_condition import in_play
from furball.rules.victory import SCORE_FOR_FULL_HP, SCORE_FOR_SURVIVING, WINNING_LEAD
from furball_agents.encoding.layout import RewardTerms

FRESH_AIRCRAFT_SCORE = SCORE_FOR_SURVIVING + SCORE_FOR_FULL_HP
TERM_COUNT = len(dtype_of(RewardTerms).names or ())
RADIO_TERMS = ("obedience", "leader_damage")  # they follow the others, where there are commands


class RewardArrays(NamedTuple):
    """The weight of each term, and a row of the rest for each learner."""

    weights: Array[float]
    total_records: Array[RewardTerms]
    totals: Array[Array[Float32]]  # the same memory as `total_records`
    terms: Array[Array[Float32]]  # the changes in the last step, by term and then by learner
    rewards: Array[float]


@inlined
def control_lead(battle: Battle, team: int) -> int:
    """The team's lead in control points over the best other team."""
    best = 0
    for other in range(battle.team_count):
        if other != team:
            best = max(best, battle.teams[other].control_points)
    return battle.teams[team].control_points - best


@inlined
def damage_of(aircraft: Aircraft) -> float:
    """The share of its hit points that an aircraft has lost, or 1 if it is lost."""
    return 1.0 - aircraft.hp / aircraft.card.hp if in_play(aircraft) else 1.0


@inlined
def write_damage_totals(totals: RewardTerms, battle: Battle, team: int) -> None:
    """Write the damage dealt and taken, in whole units. A lost unit counts as 1, whatever the cause."""
    dealt = taken = 0.0
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        damage = damage_of(aircraft)
        dealt, taken = (dealt, taken + damage) if aircraft.team == team else (dealt + damage, taken)
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        damage = 1.0 - unit.hp / unit.full_hp if in_play(unit) else 1.0
        dealt, taken = (dealt, taken + damage) if unit.team == team else (dealt + damage, taken)
    totals.damage_dealt, totals.damage_taken = dealt, taken


@inlined
def write_reward_totals(totals: RewardTerms, battle: Battle, me: Aircraft) -> None:
    """Write the running total of each reward term for one aircraft's seat."""
    team, best = battle.teams[me.team], 0
    for other in range(battle.team_count):
        if other != me.team:
            best = max(best, battle.teams[other].score)
    decided = battle.reason != EndReason.UNDECIDED
    if decided and battle.winner == me.team:
        totals.result = 1.0
    else:
        totals.result = -1.0 if decided and battle.winner != NONE else 0.0
    totals.score = (team.score - best) / (FRESH_AIRCRAFT_SCORE * team.aircraft_count)
    totals.control, totals.lost = control_lead(battle, me.team) / WINNING_LEAD, not in_play(me)
    write_damage_totals(totals, battle, me.team)


@inlined
def take_reward(arrays: RewardArrays, row: int, battle: Battle, me: Aircraft, is_new_match: bool) -> None:
    """Write each term's change since the row's last reward, and their weighted sum.

    A new match has no change to pay, and only sets the totals from which the first is counted.
    """
    totals, terms, reward = arrays.totals[row], arrays.terms, 0.0
    for term in range(0 if is_new_match else TERM_COUNT):
        terms[term][row] = totals[term]
    write_reward_totals(arrays.total_records[row], battle, me)
    if not is_new_match:
        for term in range(TERM_COUNT):
            terms[term][row] = totals[term] - terms[term][row]
            reward += arrays.weights[term] * terms[term][row]
        arrays.rewards[row] = reward


@inlined
def clear_reward(arrays: RewardArrays, row: int) -> None:
    arrays.rewards[row] = 0.0
    for term in range(len(arrays.weights)):
        arrays.terms[term][row] = 0.0
