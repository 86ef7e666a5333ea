"""Chapter 6: batteries, their targets, and bursts."""

from furball.jit import compiled, inlined
from furball.limits import CM_PER_M
from furball.rules.armour import add_armour, capped_mph, speed_advantage
from furball.rules.damage import hit_aircraft
from furball.rules.dice_rolls import (
    D20,
    add_modifier,
    dexterity_modifier,
    reaches,
    roll_dice,
    set_outcome,
    strain_modifier,
)
from furball.rules.enums import FIXED_BATTERY, NONE, Calibre, EventKind, HitLocation, TermSource
from furball.rules.event_log import aimed_at, report_roll
from furball.rules.geometry import TAN_15, Place, in_arc, in_cone, range_cm
from furball.rules.maneuver_contest import EDGE_BONUS
from furball.rules.record import table
from furball.rules.state import Aircraft, Battle, DiceStream, EventLog, Roll, Unit, Waypoint
from furball.rules.unit_condition import is_spotted_enemy

# For each calibre.
DAMAGE_DICE = table(1, 2, 2, 4)
DAMAGE_SIDES = table(8, 6, 8, 6)
INCREMENT_M = table(100, 150, 150, 120)

MAX_INCREMENTS = 5
LONGEST_RANGE_CM = MAX_INCREMENTS * int(max(INCREMENT_M)) * CM_PER_M
INCREMENT_PENALTY = 2
UNTRAINED_PENALTY = 4
AIM_PENALTY = 6
ROUNDS_PER_BURST = 10


@inlined
def linked_guns(aircraft: Aircraft, batteries: int) -> tuple[int, int]:
    """Rule 6.6: return the number and largest calibre of the loaded guns in `batteries` (a bit each)."""
    guns, calibre = 0, Calibre.RIFLE.value
    for index in range(aircraft.card.gun_group_count):
        group = aircraft.guns[index]
        if batteries >> group.battery & 1 and group.rounds >= ROUNDS_PER_BURST:
            guns, calibre = guns + group.count, max(calibre, group.calibre)
    return guns, calibre


@compiled
def longest_range_cm(calibre: int) -> int:
    return MAX_INCREMENTS * INCREMENT_M[calibre] * CM_PER_M


@inlined
def ready_battery(aircraft: Aircraft, battery: int, bursts: int) -> None:
    guns, calibre = linked_guns(aircraft, 1 << battery)
    reach_cm = min(longest_range_cm(calibre), aircraft.turn.order.open_fire_cm)
    aircraft.turn.batteries[battery].bursts_left = bursts
    aircraft.turn.batteries[battery].reach_cm = reach_cm if guns > 0 and bursts > 0 else NONE


@compiled
def spend_burst(aircraft: Aircraft, battery: int) -> None:
    for index in range(aircraft.card.gun_group_count):
        group = aircraft.guns[index]
        if group.battery == battery and group.rounds >= ROUNDS_PER_BURST:
            group.rounds -= ROUNDS_PER_BURST
    ready_battery(aircraft, battery, aircraft.turn.batteries[battery].bursts_left - 1)


@inlined
def in_sights(shooter: Aircraft | Waypoint, target: Place) -> bool:
    """Rule 6.1: say whether fixed guns point at the target."""
    rise = target.level - shooter.level
    # `&` and `|` make no branches, which here the processor could not predict.
    return in_cone(shooter, shooter.facing, target, TAN_15) & ((rise == 0) | (rise * shooter.pitch > 0))


@inlined
def bears_on(aircraft: Aircraft, battery: int, target: Unit) -> bool:
    """Rule 6.1: say whether a battery points at the target, at whatever range."""
    if battery != FIXED_BATTERY:
        manned = aircraft.crew[battery].hp > 0
        return manned and in_arc(aircraft, aircraft.facing, aircraft.arcs[battery], target)
    return in_sights(aircraft, target)


@inlined
def gun_target(battle: Battle, aircraft: Aircraft, battery: int) -> int:
    """Rule 6.2: return the preferred target if it can be hit, else the nearest enemy that can, or NONE."""
    reach_cm = aircraft.turn.batteries[battery].reach_cm
    nearest, nearest_cm = NONE, reach_cm + 1
    for index in range(battle.aircraft_count):
        enemy = battle.aircraft[index]
        if is_spotted_enemy(aircraft.team, enemy) and bears_on(aircraft, battery, enemy):
            distance_cm = range_cm(aircraft, enemy)
            if index == aircraft.turn.order.target and distance_cm <= reach_cm:
                return index
            if distance_cm < nearest_cm:
                nearest, nearest_cm = index, distance_cm
    return nearest


@compiled
def add_guns(roll: Roll, guns: int, calibre: int, distance_cm: int) -> None:
    """Add the bonus for linked guns and the penalty for range to an attack roll."""
    increments_after_first = max(distance_cm - 1, 0) // (INCREMENT_M[calibre] * CM_PER_M)
    add_modifier(roll, TermSource.LINKED_GUNS, (guns - 1) // 2)
    add_modifier(roll, TermSource.RANGE, -INCREMENT_PENALTY * increments_after_first)


@compiled
def add_gunner(roll: Roll, aircraft: Aircraft, fixed: bool) -> None:
    untrained = fixed and not aircraft.crew_card.pilot_class
    add_modifier(roll, TermSource.ATTACK_BONUS, aircraft.crew_card.attack_bonus)
    add_modifier(roll, TermSource.DEXTERITY, dexterity_modifier(aircraft))
    add_modifier(roll, TermSource.STRAIN, strain_modifier(aircraft))
    add_modifier(roll, TermSource.UNTRAINED, -UNTRAINED_PENALTY if untrained else 0)


@compiled
def hits(roll: Roll) -> bool:
    """Rule 6.3: say whether an attack roll hits. A 20 always does, and a 1 never."""
    return set_outcome(roll, (reaches(roll, roll.basis) or roll.value == D20) and roll.value != 1)


@compiled
def roll_gun_damage(battle: Battle, dice: DiceStream, guns: int, calibre: int) -> None:
    roll = roll_dice(battle, dice, DAMAGE_DICE[calibre], DAMAGE_SIDES[calibre])
    add_modifier(roll, TermSource.LINKED_GUNS, guns // 2)


@compiled
def fire_burst(battle: Battle, aircraft: Aircraft, battery: int, target: Aircraft, log: EventLog) -> None:
    guns, calibre = linked_guns(aircraft, 1 << battery)
    distance_cm, aim = range_cm(aircraft, target), aircraft.turn.order.aim
    spend_burst(aircraft, battery)
    roll = roll_dice(battle, aircraft.turn.dice, 1, D20)
    add_gunner(roll, aircraft, battery == FIXED_BATTERY)
    add_guns(roll, guns, calibre, distance_cm)
    add_modifier(roll, TermSource.EDGE, EDGE_BONUS if aircraft.edge_over == target.number else 0)
    add_modifier(roll, TermSource.AIM, -AIM_PENALTY if aim != HitLocation.AIRFRAME else 0)
    for_speed = speed_advantage(battle.options.armour_per_25_mph, capped_mph(target), capped_mph(aircraft))
    add_armour(roll, target, aircraft, for_speed)
    hit, natural_20 = hits(roll), roll.value == D20
    event = aimed_at(report_roll(battle, log, EventKind.BURST, aircraft), target)
    event.amount, event.crew_member = distance_cm // CM_PER_M, battery
    event.detail = aim if aim != HitLocation.AIRFRAME else NONE
    if hit:
        roll_gun_damage(battle, target.turn.dice, guns, calibre)
        hit_aircraft(battle, aircraft.number, target, aim, natural_20, log)
