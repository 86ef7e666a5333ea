"""A whole match as numbers, with nothing hidden but the dice to come. It is for a critic, never a policy."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from furball import Scenario
from furball.convert.from_scenario import load_start
from furball.jit import inlined, long_entry_point
from furball.limits import CM_PER_POINT, MAX_TEAMS
from furball.rules.geometry import EAST_CM, NORTH_CM
from furball.rules.record import Array, Record, dtype_of, new_records
from furball.rules.state import Aircraft, Battle, Unit
from furball.rules.unit_condition import in_play
from furball.rules.victory import WINNING_LEAD
from furball_agents.encoding.arrays import Floats, flatten
from furball_agents.encoding.layout import OwnFeatures, Value
from furball_agents.encoding.observations import DISTANCE_CM, FEW, LEVELS, TURNS, describe_own, squash
from furball_agents.errors import EnvError


class MatchState(Record):
    turns_left: Value
    control_points: Annotated[Array[Value], MAX_TEAMS]


class UnitState(Record):
    in_play: Value
    team: Annotated[Array[Value], MAX_TEAMS]
    seen_by: Annotated[Array[Value], MAX_TEAMS]
    east: Value
    north: Value


class AircraftState(Record):
    unit: UnitState
    own: OwnFeatures
    facing_east: Value
    facing_north: Value
    blackout_turns: Value
    in_zone: Value
    chasing_missiles: Value


class GroundState(Record):
    unit: UnitState
    level: Value
    hp: Value
    objective: Value


class StateLayout(NamedTuple):
    """How many units a state has room for."""

    aircraft: int
    ground: int

    @classmethod
    def fitting(cls, scenarios: Sequence[Scenario]) -> "StateLayout":
        indices = [load_start(scenario)[1] for scenario in scenarios]
        return cls(max(len(one.seats) for one in indices), max(len(one.ground) for one in indices))

    @property
    def size(self) -> int:
        counts = ((MatchState, 1), (AircraftState, self.aircraft), (GroundState, self.ground))
        return sum(dtype_of(kind).itemsize * count for kind, count in counts) // np.dtype(np.float32).itemsize

    def describe(self, battles: Any) -> Floats:
        """Return a row for each battle. Raise EnvError if one has more units than there is room for."""
        if battles["aircraft_count"].max() > self.aircraft or battles["ground_count"].max() > self.ground:
            raise EnvError(
                "state() has no room for the units of a scenario that was added later: "
                "make the environment with it, at a weight of 0"
            )
        count = len(battles)
        matches = new_records(MatchState, count)
        aircraft, ground = (
            new_records(AircraftState, count * self.aircraft),
            new_records(GroundState, count * self.ground),
        )
        describe_states(battles, matches, aircraft, ground)
        parts = [
            flatten(part, np.float32).reshape(count, -1) for part in (matches, aircraft, ground) if len(part)
        ]
        return np.concatenate(parts, axis=1)


@inlined
def describe_unit(state: UnitState, unit: Unit) -> None:
    state.in_play, state.team[unit.team] = 1.0, 1.0
    for team in range(MAX_TEAMS):
        state.seen_by[team] = unit.seen_by >> team & 1
    state.east, state.north = squash(float(unit.x_cm), DISTANCE_CM), squash(float(unit.y_cm), DISTANCE_CM)


@inlined
def describe_aircraft_state(state: AircraftState, battle: Battle, aircraft: Aircraft) -> None:
    describe_unit(state.unit, aircraft)
    describe_own(state.own, aircraft)
    state.facing_east = EAST_CM[aircraft.facing] / CM_PER_POINT
    state.facing_north = NORTH_CM[aircraft.facing] / CM_PER_POINT
    state.blackout_turns, state.in_zone = squash(float(aircraft.blackout_turns), FEW), aircraft.in_zone
    chasing = 0
    for index in range(battle.missile_count):
        chasing += battle.missiles[index].target == aircraft.number
    state.chasing_missiles = squash(float(chasing), FEW)


@long_entry_point
def describe_states(
    battles: Array[Battle],
    matches: Array[MatchState],
    aircraft: Array[AircraftState],
    ground: Array[GroundState],
) -> None:
    """Fill zeroed records, of which each battle has an equal share. A unit that is lost stays all zeros."""
    for match in range(len(battles)):
        battle = battles[match]
        matches[match].turns_left = squash(float(battle.options.turn_limit + 1 - battle.turn), TURNS)
        for team in range(battle.team_count):
            matches[match].control_points[team] = squash(
                float(battle.teams[team].control_points), float(WINNING_LEAD)
            )
        for index in range(battle.aircraft_count):
            if in_play(battle.aircraft[index]):
                state = aircraft[match * len(aircraft) // len(battles) + index]
                describe_aircraft_state(state, battle, battle.aircraft[index])
        for index in range(battle.ground_count):
            unit, unit_state = battle.ground[index], ground[match * len(ground) // len(battles) + index]
            if in_play(unit):
                describe_unit(unit_state.unit, unit)
                unit_state.level, unit_state.hp = squash(float(unit.level), LEVELS), unit.hp / unit.full_hp
                unit_state.objective = unit.objective
