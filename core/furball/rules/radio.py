"""The radio: standing commands between teammates. No rule reads them, so they change no dice and no result.

Each function here uses only what the aircraft's team knows, so a battle and its censored copy agree.
"""

from furball.jit import compiled, entry_point, inlined
from furball.limits import CM_PER_M, MAX_AIRCRAFT
from furball.rules.enums import NONE, CommandKind, Unable
from furball.rules.geometry import TAN_30, in_cone, range_cm
from furball.rules.guns import linked_guns
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, Unit
from furball.rules.unit_condition import can_be_flown, in_play, is_spotted_enemy

THREAT_RANGE_CM = 700 * CM_PER_M
ALL_BATTERIES = -1  # every bit


@entry_point
def give_command(
    battles: Array[Battle], index: int, leader: int, wingman: int, kind: int, target: int
) -> None:
    """Replace the command of `wingman`, a teammate of `leader`, from the open turn of one battle on.

    `target` is an enemy's unit number, and counts only for ATTACK.
    """
    command = battles[index].aircraft[wingman].command
    command.kind, command.leader, command.turn = kind, leader, battles[index].turn
    command.target = target if kind == CommandKind.ATTACK else NONE


@compiled
def command_in_force(seen: Battle, wingman: Aircraft) -> int:
    """Return the `CommandKind` to fly by: the one given, or ENGAGE while that cannot be obeyed."""
    return wingman.command.kind if why_unable(seen, wingman) == Unable.ABLE else CommandKind.ENGAGE.value


@compiled
def why_unable(seen: Battle, wingman: Aircraft) -> int:
    """Return, as an `Unable`, why an aircraft cannot obey its command in the open turn."""
    command = wingman.command
    if command.kind == CommandKind.NO_COMMAND:
        return Unable.ABLE.value
    if not can_be_flown(wingman):
        return Unable.NO_CONTROL.value if in_play(wingman) else Unable.LOST.value
    if command.kind != CommandKind.ENGAGE and not in_play(seen.aircraft[command.leader]):
        return Unable.LEADER_LOST.value
    if command.kind == CommandKind.ATTACK:
        return why_unable_to_attack(seen, wingman, command.target)
    if command.kind == CommandKind.COVER and not has_loaded_gun(wingman) and not has_missile(wingman):
        return Unable.NO_AMMUNITION.value
    return Unable.ABLE.value


@compiled
def why_unable_to_attack(seen: Battle, wingman: Aircraft, target: int) -> int:
    if target == NONE:
        return Unable.TARGET_UNSPOTTED.value
    if target < MAX_AIRCRAFT:
        is_armed = has_loaded_gun(wingman) or has_missile(wingman)
        return why_unable_to_hit(wingman, seen.aircraft[target], False, is_armed)
    unit = seen.ground[target - MAX_AIRCRAFT]
    return why_unable_to_hit(wingman, unit, unit.full_cover, has_loaded_gun(wingman))


@compiled
def why_unable_to_hit(wingman: Aircraft, target: Unit, in_full_cover: bool, is_armed: bool) -> int:
    if not target.seen_by >> wingman.team & 1:
        return Unable.TARGET_UNSPOTTED.value
    if not in_play(target):
        return Unable.TARGET_LOST.value
    if in_full_cover:
        return Unable.TARGET_IN_COVER.value
    return Unable.ABLE.value if is_armed else Unable.NO_AMMUNITION.value


@compiled
def has_loaded_gun(aircraft: Aircraft) -> bool:
    guns, _ = linked_guns(aircraft, ALL_BATTERIES)
    return guns > 0


@compiled
def has_missile(aircraft: Aircraft) -> bool:
    missiles = 0
    for index in range(aircraft.card.rack_count):
        missiles += aircraft.racks[index].count
    return missiles > 0


@inlined
def threatens(enemy: Aircraft, aircraft: Aircraft) -> bool:
    """Say whether an enemy has an aircraft within 700 m, and within 30° of its nose."""
    return range_cm(enemy, aircraft) < THREAT_RANGE_CM and in_cone(enemy, enemy.facing, aircraft, TAN_30)


@compiled
def attacker_of(seen: Battle, leader: Aircraft) -> int:
    """Return the index of the nearest spotted enemy that is in control and threatens `leader`, or NONE."""
    nearest, nearest_cm = NONE, THREAT_RANGE_CM
    for index in range(seen.aircraft_count):
        enemy = seen.aircraft[index]
        if is_spotted_enemy(leader.team, enemy) and can_be_flown(enemy) and threatens(enemy, leader):
            distance_cm = range_cm(enemy, leader)
            if distance_cm < nearest_cm:
                nearest, nearest_cm = index, distance_cm
    return nearest
