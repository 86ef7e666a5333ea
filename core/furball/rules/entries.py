"""What Python calls besides `resolve_turn`. Each takes arrays: a lone record is ten times slower to pass."""

from furball.jit import entry_point
from furball.limits import IMPULSES
from furball.rules.armour import mph
from furball.rules.censor import censor
from furball.rules.dice import pilot_seed
from furball.rules.flight import maneuver_difficulty, plot_flight
from furball.rules.gees import blackout_difficulty, blackout_faces, damage_rolls
from furball.rules.geometry import inside_zone, outside_arena
from furball.rules.legality import check_order
from furball.rules.orders import take_order
from furball.rules.path import follow_path
from furball.rules.record import Array, Record
from furball.rules.rolls import D20, half_hp_modifier, piloting_asset, succeeding_faces, task_target
from furball.rules.setup import open_turn, start_battle
from furball.rules.state import Battle, EventLog, Order, Secret


class Forecast(Record):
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
    battles: Array[Battle], openings: Array[Battle], secrets: Array[Secret], log: EventLog
) -> None:
    start_battle(battles[0], openings[0], secrets[0], log)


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
    fault, ordered, allowed = check_order(battles[0], battles[0].aircraft[seat], orders[seat])
    return fault.value, ordered, allowed


@entry_point
def forecast_seat(
    scratch: Array[Battle], seat: int, orders: Array[Order], forecasts: Array[Forecast], no_log: EventLog
) -> None:
    """Fly one aircraft of a throwaway battle, as if it won its maneuver points."""
    battle, forecast = scratch[0], forecasts[0]
    aircraft = battle.aircraft[seat]
    take_order(battle, aircraft, orders[seat])
    plot_flight(battle, aircraft, no_log)
    for impulse in range(1, IMPULSES + 1):
        if aircraft.airborne and aircraft.level > 0:
            follow_path(aircraft, impulse)
    declared = aircraft.turn.order.maneuver_points
    target = task_target(piloting_asset(aircraft) + half_hp_modifier(aircraft), maneuver_difficulty(declared))
    forecast.maneuver_faces = succeeding_faces(target) if declared > 0 else D20
    forecast.speed, forecast.mph = aircraft.speed, mph(aircraft.speed)
    forecast.milligees, forecast.strain = aircraft.milligees, aircraft.turn.strain
    forecast.blackout_faces = blackout_faces(aircraft, aircraft.milligees)
    forecast.damage_rolls = damage_rolls(blackout_difficulty(aircraft, aircraft.milligees))
    forecast.stalls, forecast.crashes = aircraft.stalled, aircraft.level == 0
    forecast.leaves_arena, forecast.ends_in_zone = (
        outside_arena(battle, aircraft),
        inside_zone(battle, aircraft),
    )
