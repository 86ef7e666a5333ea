"""Chapter 8: launching, chasing and evading."""

from furball.jit import compiled, copy_record
from furball.limits import CM_PER_LEVEL, CM_PER_POINT, IMPULSES
from furball.rules.damage import apply_losses, hit_aircraft, note_condition_before_hits
from furball.rules.dice_rolls import make_harder, passes_task, roll_dice, roll_piloting
from furball.rules.enums import NONE, EventKind, HitLocation, Seeker, TermSource
from furball.rules.event_log import aimed_at, report, report_roll
from furball.rules.geometry import TAN_30, in_cone, in_rear_half, range_cm, square_root, squared
from furball.rules.state import Aircraft, Battle, Event, EventLog, Missile, MissileRack
from furball.rules.unit_condition import in_control, in_play, is_spotted_enemy


@compiled
def rack_of(battle: Battle, missile: Missile) -> MissileRack:
    return battle.aircraft[missile.launcher].racks[missile.rack]


@compiled
def is_chasing(battle: Battle, missile: Missile) -> bool:
    """Rule 10.2: say whether a missile still has a target that is in play."""
    return missile.target != NONE and in_play(battle.aircraft[missile.target])


@compiled
def report_missile(battle: Battle, log: EventLog, kind: EventKind, missile: Missile) -> Event:
    event = aimed_at(
        report(battle, log, kind, battle.aircraft[missile.launcher]), battle.aircraft[missile.target]
    )
    event.missile_turn = missile.launch_turn
    event.place.x_cm, event.place.y_cm = missile.x_cm, missile.y_cm
    event.place.level = missile.altitude_cm // CM_PER_LEVEL
    return event


@compiled
def can_launch(aircraft: Aircraft, rack: MissileRack, enemy: Aircraft) -> bool:
    """Rule 8.1: say whether the enemy is in range, in the arc, and facing as the seeker needs."""
    if rack.seeker == Seeker.INFRARED and not in_rear_half(enemy, enemy.facing, aircraft):
        return False
    in_range = rack.min_range_cm <= range_cm(aircraft, enemy) <= rack.max_range_cm
    return in_range and in_cone(aircraft, aircraft.facing, enemy, TAN_30)


@compiled
def missile_target(battle: Battle, aircraft: Aircraft) -> int:
    """Return the enemy to launch at, or NONE: the order's target, or if it has none the nearest."""
    order = aircraft.turn.order
    rack = aircraft.racks[order.rack]
    nearest, nearest_cm = NONE, rack.max_range_cm + 1
    for index in range(battle.aircraft_count):
        enemy = battle.aircraft[index]
        if order.target != NONE and order.target != index:
            continue
        if is_spotted_enemy(aircraft.team, enemy) and can_launch(aircraft, rack, enemy):
            distance_cm = range_cm(aircraft, enemy)
            if distance_cm < nearest_cm:
                nearest, nearest_cm = index, distance_cm
    return nearest


@compiled
def launch(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    rack = aircraft.racks[aircraft.turn.order.rack]
    missile = battle.missiles[battle.missile_count]
    missile.launcher, missile.rack, missile.launch_turn = (
        aircraft.number,
        aircraft.turn.order.rack,
        battle.turn,
    )
    missile.target, missile.fuel_turns = aircraft.turn.launch_target, rack.fuel_turns
    missile.x_cm, missile.y_cm, missile.altitude_cm = (
        aircraft.x_cm,
        aircraft.y_cm,
        aircraft.level * CM_PER_LEVEL,
    )
    battle.missile_count += 1
    rack.count -= 1
    aircraft.turn.order.rack = NONE
    report_missile(battle, log, EventKind.MISSILE_LAUNCH, missile).detail = rack.seeker


@compiled
def spend_flare(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    aircraft.flares -= 1
    report(battle, log, EventKind.FLARE, aircraft)


@compiled
def try_evasion(battle: Battle, missile: Missile, log: EventLog) -> None:
    """Rule 8.2: roll to evade one missile. One flare helps against every infrared seeker that turn."""
    target, rack = battle.aircraft[missile.target], rack_of(battle, missile)
    roll = roll_piloting(battle, target, target.turn.dice)
    make_harder(roll, TermSource.STRAIN, target.turn.strain)
    make_harder(
        roll, TermSource.FLARE, -1 if target.turn.order.flare and rack.seeker == Seeker.INFRARED else 0
    )
    if passes_task(roll, target.turn.dice, rack.evasion):
        missile.target = NONE
    event = aimed_at(report_roll(battle, log, EventKind.EVASION, battle.aircraft[missile.launcher]), target)
    event.missile_turn = missile.launch_turn


@compiled
def evade_missiles(battle: Battle, log: EventLog) -> None:
    for index in range(battle.missile_count):
        missile = battle.missiles[index]
        target = battle.aircraft[missile.target]
        if target.defensive and in_control(target):
            try_evasion(battle, missile, log)
        if missile.target != NONE:
            report_missile(battle, log, EventKind.MISSILE_FLIGHT, missile)


@compiled
def toward(offset_cm: int, step_cm: int, distance_cm: int) -> int:
    """Return one axis of a step. It rounds toward zero, so that a mirrored chase stays mirrored."""
    moved_cm = abs(int(offset_cm)) * int(step_cm) // int(distance_cm)
    return moved_cm if offset_cm >= 0 else -moved_cm


@compiled
def chase(missile: Missile, target: Aircraft, step_cm: int) -> bool:
    """Fly one impulse straight at the target, and say whether it got there."""
    east_cm, north_cm = target.x_cm - missile.x_cm, target.y_cm - missile.y_cm
    up_cm = target.level * CM_PER_LEVEL - missile.altitude_cm
    distance_cm = square_root(squared(east_cm) + squared(north_cm) + squared(up_cm))
    scale_cm = max(distance_cm, step_cm)
    missile.x_cm += toward(east_cm, step_cm, scale_cm)
    missile.y_cm += toward(north_cm, step_cm, scale_cm)
    missile.altitude_cm += toward(up_cm, step_cm, scale_cm)
    return distance_cm <= step_cm


@compiled
def move_missiles(battle: Battle, log: EventLog) -> None:
    note_condition_before_hits(battle)
    for index in range(battle.missile_count):
        missile = battle.missiles[index]
        if missile.launch_turn == battle.turn or not is_chasing(battle, missile):
            continue
        target, rack = battle.aircraft[missile.target], rack_of(battle, missile)
        arrives = chase(missile, target, rack.speed * CM_PER_POINT // IMPULSES)
        report_missile(battle, log, EventKind.MISSILE_FLIGHT, missile)
        if arrives:
            report_missile(battle, log, EventKind.MISSILE_HIT, missile)
            missile.target = NONE
            roll_dice(battle, target.turn.dice, rack.damage_d6, 6)
            hit_aircraft(battle, missile.launcher, target, HitLocation.AIRFRAME.value, False, log)
    apply_losses(battle, log)


@compiled
def burn_fuel(battle: Battle, log: EventLog) -> None:
    """Spend a turn of each missile's fuel, and remove the missiles that will not fly next turn."""
    kept = 0
    for index in range(battle.missile_count):
        missile = battle.missiles[index]
        if not is_chasing(battle, missile):
            continue
        if missile.launch_turn != battle.turn:
            missile.fuel_turns -= 1
        if missile.fuel_turns == 0:
            report_missile(battle, log, EventKind.MISSILE_SPENT, missile)
            continue
        if kept != index:
            copy_record(battle.missiles[kept], missile)
        kept += 1
    battle.missile_count = kept
