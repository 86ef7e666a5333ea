"""The functions that Python calls, besides `resolve_turn`.

Each takes arrays, since a single record is ten times slower to pass. `*_first` acts on item 0.
"""

from furball.jit import entry_point
from furball.limits import IMPULSES
from furball.rules.armour import mph
from furball.rules.censor import censor
from furball.rules.dice import pilot_seed
from furball.rules.dice_rolls import D20, half_hp_modifier, piloting_asset, succeeding_faces, task_target
from furball.rules.flight import maneuver_difficulty, plot_flight
from furball.rules.g_forces import blackout_difficulty, blackout_faces, damage_rolls
from furball.rules.geometry import inside_zone, outside_arena
from furball.rules.legality import check_order
from furball.rules.orders import take_order
from furball.rules.path import follow_path
from furball.rules.record import Array, Record
from furball.rules.setup import copy_battle, open_turn, start_battle
from furball.rules.state import Battle, DiceSecret, EventLog, Order


class PreviewRecord(Record):
    """The record from which a `Preview` is read."""

    speed: int
    mph: int
    milligees: int
    strain: int
    blackout_faces: int  # of a d20, as are maneuver_faces
    maneuver_faces: int
    damage_rolls: int
    stalls: bool
    crashes: bool
    leaves_arena: bool
    ends_in_zone: bool


@entry_point
def start_first(
    battles: Array[Battle], starts: Array[Battle], secrets: Array[DiceSecret], log: EventLog
) -> None:
    start_battle(battles[0], starts[0], secrets[0], log)


@entry_point
def copy_first(battles: Array[Battle], index: int) -> None:
    copy_battle(battles[index], battles[0])


@entry_point
def censor_first(seen: Array[Battle], battles: Array[Battle], team: int) -> None:
    censor(seen[0], battles[0], team)


@entry_point
def open_first(battles: Array[Battle]) -> None:
    open_turn(battles[0])


@entry_point
def pilot_seed_of(battles: Array[Battle], seat: int) -> int:
    return pilot_seed(battles[0], seat)


@entry_point
def check_seat(battles: Array[Battle], seat: int, orders: Array[Order]) -> tuple[int, int, int]:
    """Check one seat's order. Return the violation, what was ordered, and what is allowed."""
    violation, ordered, allowed = check_order(battles[0], battles[0].aircraft[seat], orders[seat])
    return violation.value, ordered, allowed


@entry_point
def preview_seat(
    scratch: Array[Battle], seat: int, orders: Array[Order], previews: Array[PreviewRecord], no_log: EventLog
) -> None:
    """Fly one aircraft in a scratch copy of a battle, as if it won its maneuver points."""
    battle, preview = scratch[0], previews[0]
    aircraft = battle.aircraft[seat]
    take_order(battle, aircraft, orders[seat])
    plot_flight(battle, aircraft, no_log)
    for impulse in range(1, IMPULSES + 1):
        if aircraft.airborne and aircraft.level > 0:
            follow_path(aircraft, impulse)
    declared = aircraft.turn.order.maneuver_points
    target = task_target(piloting_asset(aircraft) + half_hp_modifier(aircraft), maneuver_difficulty(declared))
    preview.maneuver_faces = succeeding_faces(target) if declared > 0 else D20
    preview.speed, preview.mph = aircraft.speed, mph(aircraft.speed)
    preview.milligees, preview.strain = aircraft.milligees, aircraft.turn.strain
    preview.blackout_faces = blackout_faces(aircraft, aircraft.milligees)
    preview.damage_rolls = damage_rolls(blackout_difficulty(aircraft, aircraft.milligees))
    preview.stalls, preview.crashes = aircraft.stalled, aircraft.level == 0
    preview.leaves_arena, preview.ends_in_zone = (
        outside_arena(battle, aircraft),
        inside_zone(battle, aircraft),
    )
