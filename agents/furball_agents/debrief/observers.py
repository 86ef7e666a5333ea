"""Compiled code that observes one position from every team's side, for the result head to judge."""

from enum import IntEnum

from furball.jit import compiled, long_entry_point
from furball.rules.censor import censor
from furball.rules.enums import NONE, EndReason
from furball.rules.record import Array, Record
from furball.rules.state import Battle
from furball.rules.unit_condition import can_be_flown, in_play
from furball_agents.encoding.layout import EncodedRecords
from furball_agents.encoding.observations import observe
from furball_agents.encoding.radio_observations import observe_radio

HALF_AGE_TURNS = 10


class Stage(Record):
    """How far a fight has gone, whoever leads. Each field is from 0 to 1."""

    damage: float  # the share of all units' hit points that is gone
    age: float  # a half after `HALF_AGE_TURNS`
    out_of_control: float  # the share of the aircraft in play


class Observer(IntEnum):
    """Who observed a position for a team. The result head has learnt only from seats that owe an order."""

    TEAM_OUT = 0
    NOBODY = 1  # it has no aircraft, or the match is over
    IDLE_SEAT = 2
    AWAITED_SEAT = 3


@compiled
def observing_seat(battle: Battle, team: int) -> int:
    """Return the team's first seat that owes an order, or else one that is in play, or NONE."""
    found = NONE
    for seat in range(battle.aircraft_count):
        if battle.aircraft[seat].team == team and in_play(battle.aircraft[seat]):
            if battle.awaiting >> seat & 1:
                return seat
            found = seat
    return found


@compiled
def write_stage(stage: Stage, battle: Battle) -> None:
    hp = full_hp = flying = out_of_control = 0
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        full_hp += aircraft.card.hp
        if in_play(aircraft):
            hp, flying = hp + aircraft.hp, flying + 1
            out_of_control += not can_be_flown(aircraft)
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        hp, full_hp = hp + (unit.hp if in_play(unit) else 0), full_hp + unit.full_hp
    stage.damage, stage.out_of_control = 1 - hp / full_hp, out_of_control / max(flying, 1)
    stage.age = (battle.turn - 1) / (battle.turn - 1 + HALF_AGE_TURNS)


@long_entry_point
def observe_teams(
    battles: Array[Battle],
    index: int,
    position: int,
    observers: Array[Array[int]],
    stages: Array[Stage],
    records: EncodedRecords,
    censored: Array[Battle],
) -> None:
    """Fill one position's stage, its `observers` by team, and its rows of `records`. Pass zeroed observers.

    Battle `index` is the position, and battle 0 is the same or a turn earlier: its teams share a draw.
    """
    battle = battles[index]
    write_stage(stages[position], battle)
    for team in range(battle.team_count):
        if battle.reason != EndReason.UNDECIDED:
            if battle.winner == team or (battle.winner == NONE and not battles[0].teams[team].out):
                observers[position][team] = Observer.NOBODY.value
        elif not battle.teams[team].out:
            seat, row = observing_seat(battle, team), position * battle.team_count + team
            observers[position][team] = Observer.NOBODY.value
            if seat != NONE:
                observers[position][team] = Observer.IDLE_SEAT.value + (battle.awaiting >> seat & 1)
                censor(censored[0], battle, team)
                observe(censored, seat, row, records.observations, records.masks, records.goals)
                observe_radio(censored, seat, row, records)
