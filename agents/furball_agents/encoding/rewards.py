"""Each reward term is the change in a running total, so an episode's terms add up to how it ended."""

from furball.jit import inlined
from furball.rules.codes import NONE, Reason
from furball.rules.condition import in_play
from furball.rules.state import Aircraft, Battle
from furball.rules.victory import SCORE_FOR_FULL_HP, SCORE_FOR_SURVIVING, WINNING_LEAD
from furball_agents.encoding.layout import RewardTerms

FRESH_AIRCRAFT_SCORE = SCORE_FOR_SURVIVING + SCORE_FOR_FULL_HP


@inlined
def control_lead(battle: Battle, team: int) -> int:
    """Over the best other team."""
    best = 0
    for other in range(battle.team_count):
        if other != team:
            best = max(best, battle.teams[other].control_points)
    return battle.teams[team].control_points - best


@inlined
def tally_damage(totals: RewardTerms, battle: Battle, team: int) -> None:
    """In whole units: one that is lost counts as 1, however it went."""
    dealt = taken = 0.0
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        harm = 1.0 - aircraft.hp / aircraft.card.hp if in_play(aircraft) else 1.0
        dealt, taken = (dealt, taken + harm) if aircraft.team == team else (dealt + harm, taken)
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        harm = 1.0 - unit.hp / unit.full_hp if in_play(unit) else 1.0
        dealt, taken = (dealt, taken + harm) if unit.team == team else (dealt + harm, taken)
    totals.damage_dealt, totals.damage_taken = dealt, taken


@inlined
def tally(totals: RewardTerms, battle: Battle, me: Aircraft) -> None:
    team, best = battle.teams[me.team], 0
    for other in range(battle.team_count):
        if other != me.team:
            best = max(best, battle.teams[other].score)
    decided = battle.reason != Reason.UNDECIDED
    if decided and battle.winner == me.team:
        totals.result = 1.0
    else:
        totals.result = -1.0 if decided and battle.winner != NONE else 0.0
    totals.score = (team.score - best) / (FRESH_AIRCRAFT_SCORE * team.aircraft_count)
    totals.control, totals.lost = control_lead(battle, me.team) / WINNING_LEAD, not in_play(me)
    tally_damage(totals, battle, me.team)
