"""Writing what `Furball-v1` adds to a seat's observation: its command and its leader."""

from furball.jit import clear_record, compiled, copy_record, entry_point, inlined
from furball.limits import CM_PER_LEVEL, CM_PER_M, CM_PER_POINT, MAX_AIRCRAFT
from furball.rules.enums import NONE, CommandKind
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle
from furball.rules.unit_condition import can_be_flown
from furball_agents.encoding.layout import (
    ENEMY_SLOTS,
    GROUND_SLOTS,
    ActionGoals,
    Assignment,
    ClimbChoice,
    EncodedRecords,
    Observation,
    RadioFeatures,
)
from furball_agents.encoding.masks import write_mask
from furball_agents.encoding.obedience import write_assignment
from furball_agents.encoding.observations import describe_aircraft, describe_ground_unit, locate
from furball_agents.pilots.scripted.tactician.commands import expected_flight
from furball_agents.pilots.scripted.tactician.tracks import end_of
from furball_agents.steering import distance_cm


@entry_point
def observe_radio(censored: Array[Battle], seat: int, row: int, records: EncodedRecords) -> None:
    """Add a seat's command to the row that `observe` has just written.

    The enemy that the command names takes the first slot of its kind, and no other can be the target.
    """
    seen, assignment, features = censored[0], records.assignments[row], records.radio[row]
    me, observation, goals = seen.aircraft[seat], records.observations[row], records.goals[row]
    write_assignment(assignment, seen, me)
    clear_record(features)
    if assignment.kind == CommandKind.NO_COMMAND:
        return
    describe_command(features, assignment, seen, me)
    mask, forms_up = records.masks[row], assignment.kind == CommandKind.FORM_UP
    if assignment.leader_cm != NONE and (forms_up or assignment.kind == CommandKind.COVER):
        x_cm, y_cm, level = expected_position(seen, seen.aircraft[assignment.leader])
        locate(features.station, me, x_cm, y_cm, level * CM_PER_LEVEL)
        if forms_up:
            goals.station_level = level
            goals.station_points = distance_cm(me, x_cm, y_cm) // CM_PER_POINT
            mask.climb[ClimbChoice.TO_TARGET.value] = can_be_flown(me)
    if assignment.target >= MAX_AIRCRAFT:
        put_ground_unit_first(observation, goals, seen, me, assignment.target - MAX_AIRCRAFT)
        write_mask(mask, observation, goals, seen, me)
        for slot in range(1, GROUND_SLOTS):
            mask.strafe[1 + slot] = False
    elif assignment.target != NONE:
        put_enemy_first(observation, goals, seen, me, assignment.target)
        for slot in range(1, ENEMY_SLOTS):
            mask.target[slot] = False


@inlined
def describe_command(features: RadioFeatures, assignment: Assignment, seen: Battle, me: Aircraft) -> None:
    features.command[assignment.kind - 1] = 1.0
    features.has_target = assignment.target != NONE
    if assignment.leader_cm != NONE:
        describe_aircraft(features.leader, me, seen.aircraft[assignment.leader])


@compiled
def expected_position(seen: Battle, leader: Aircraft) -> tuple[int, int, int]:
    """Return the x and y, in centimetres, and the level at which a leader is likely to end the turn."""
    track, level = expected_flight(seen, leader)
    x_m, y_m = end_of(track)
    return int(x_m * CM_PER_M), int(y_m * CM_PER_M), level


@inlined
def put_enemy_first(
    observation: Observation, goals: ActionGoals, seen: Battle, me: Aircraft, enemy: int
) -> None:
    """Describe an enemy in slot 0. Those that were before it move down by one."""
    last = 0
    while last < ENEMY_SLOTS - 1 and goals.enemies[last] != enemy:
        last += 1
    for slot in range(last, 0, -1):
        copy_record(observation.enemies[slot], observation.enemies[slot - 1])
        goals.enemies[slot] = goals.enemies[slot - 1]
    clear_record(observation.enemies[0])
    describe_aircraft(observation.enemies[0], me, seen.aircraft[enemy])
    goals.enemies[0] = enemy


@inlined
def put_ground_unit_first(
    observation: Observation, goals: ActionGoals, seen: Battle, me: Aircraft, unit: int
) -> None:
    """Describe a ground unit in slot 0, and the one that was there in the other slot."""
    if goals.ground[0] != unit:
        copy_record(observation.ground[1], observation.ground[0])
        clear_record(observation.ground[0])
        describe_ground_unit(observation.ground[0], me, seen.ground[unit])
        goals.ground[0], goals.ground[1] = unit, goals.ground[0]
