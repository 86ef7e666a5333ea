"""Writing what `Furball-v1` adds to a seat's observation: its command and its leader."""

from furball.jit import clear_record, copy_record, entry_point, inlined
from furball.limits import CM_PER_LEVEL, MAX_AIRCRAFT
from furball.rules.enums import NONE, CommandKind
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle
from furball_agents.encoding.layout import (
    ENEMY_SLOTS,
    GROUND_SLOTS,
    Assignment,
    EncodedRecords,
    Observation,
    RadioFeatures,
    UnitsBySlot,
)
from furball_agents.encoding.masks import write_mask
from furball_agents.encoding.obedience import write_assignment
from furball_agents.encoding.observations import describe_aircraft, describe_ground_unit, locate


@entry_point
def observe_radio(censored: Array[Battle], seat: int, row: int, records: EncodedRecords) -> None:
    """Add a seat's command to the row that `observe` has just written.

    The enemy that the command names takes the first slot of its kind, and no other can be the target.
    """
    seen, assignment, features = censored[0], records.assignments[row], records.radio[row]
    me, observation, slot_units = seen.aircraft[seat], records.observations[row], records.slot_units[row]
    write_assignment(assignment, seen, me)
    clear_record(features)
    if assignment.kind == CommandKind.NO_COMMAND:
        return
    describe_command(features, assignment, seen, me)
    mask = records.masks[row]
    if assignment.target >= MAX_AIRCRAFT:
        put_ground_unit_first(observation, slot_units, seen, me, assignment.target - MAX_AIRCRAFT)
        write_mask(mask, observation, slot_units, seen, me)
        for slot in range(1, GROUND_SLOTS):
            mask.strafe[1 + slot] = False
    elif assignment.target != NONE:
        put_enemy_first(observation, slot_units, seen, me, assignment.target)
        for slot in range(1, ENEMY_SLOTS):
            mask.target[slot] = False


@inlined
def describe_command(features: RadioFeatures, assignment: Assignment, seen: Battle, me: Aircraft) -> None:
    features.command[assignment.kind - 1] = 1.0
    features.has_target = assignment.target != NONE
    if assignment.leader_cm == NONE:
        return
    leader = seen.aircraft[assignment.leader]
    describe_aircraft(features.leader, me, leader)
    nearest = nearest_enemy(seen, leader, ANY_RANGE_CM)
    if nearest != NONE:
        enemy = seen.aircraft[nearest]
        locate(features.leaders_enemy, leader, enemy.x_cm, enemy.y_cm, enemy.level * CM_PER_LEVEL)


@inlined
def put_enemy_first(
    observation: Observation, slot_units: UnitsBySlot, seen: Battle, me: Aircraft, enemy: int
) -> None:
    """Describe an enemy in slot 0. Those that were before it move down by one."""
    last = 0
    while last < ENEMY_SLOTS - 1 and slot_units.enemies[last] != enemy:
        last += 1
    for slot in range(last, 0, -1):
        copy_record(observation.enemies[slot], observation.enemies[slot - 1])
        slot_units.enemies[slot] = slot_units.enemies[slot - 1]
    clear_record(observation.enemies[0])
    describe_aircraft(observation.enemies[0], me, seen.aircraft[enemy])
    slot_units.enemies[0] = enemy


@inlined
def put_ground_unit_first(
    observation: Observation, slot_units: UnitsBySlot, seen: Battle, me: Aircraft, unit: int
) -> None:
    """Describe a ground unit in slot 0, and the one that was there in the other slot."""
    if slot_units.ground[0] != unit:
        copy_record(observation.ground[1], observation.ground[0])
        clear_record(observation.ground[0])
        describe_ground_unit(observation.ground[0], me, seen.ground[unit])
        slot_units.ground[0], slot_units.ground[1] = unit, slot_units.ground[0]
