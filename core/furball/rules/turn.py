"""Rule 10.6: the sequence of play."""

from furball.jit import compiled, entry_point, inlined
from furball.limits import IMPULSES
from furball.rules.attacks import BELOW_ALL, busy_impulses, resolve_attacks
from furball.rules.damage import apply_losses, try_restart
from furball.rules.dice import seed_turn_dice
from furball.rules.enums import EndReason, EventKind, FlightMode, LossCause
from furball.rules.event_log import AFTER_MOVEMENT, BEFORE_MOVEMENT, report
from furball.rules.flight import (
    fall_levels,
    move_aircraft,
    plot_flight,
    report_flight,
    try_maneuver_points,
    try_stall_recovery,
)
from furball.rules.g_forces import roll_for_gees
from furball.rules.geometry import outside_arena
from furball.rules.guns import ready_battery
from furball.rules.maneuver_contest import contest_maneuvers, roll_initiative
from furball.rules.missiles import burn_fuel, evade_missiles, move_missiles, spend_flare
from furball.rules.orders import run_timers, take_order
from furball.rules.record import Array
from furball.rules.setup import open_turn
from furball.rules.spotting import spot
from furball.rules.state import Battle, EventLog, Order
from furball.rules.unit_condition import in_control, in_play
from furball.rules.victory import award_zone, decide_victory
from furball.rules.wrecks import go_down, withdraw


@entry_point
def resolve_turn(battles: Array[Battle], index: int, orders: Array[Order], log: EventLog) -> None:
    """Play one turn of one battle, with a legal order for each aircraft that owes one."""
    battle = battles[index]
    battle.event_count, battle.impulse = 0, BEFORE_MOVEMENT
    seed_turn_dice(battle)
    plot_flights(battle, orders, log)
    evade_missiles(battle, log)
    ready_attacks(battle, log)
    busy = busy_impulses(battle)
    for impulse in range(1 if busy else IMPULSES, IMPULSES + 1):
        if busy >> impulse & 1 or impulse == IMPULSES:  # the last one leaves each aircraft where it ends
            battle.impulse = impulse
            move_aircraft(battle, log)
            if battle.missile_count > 0:
                move_missiles(battle, log)
            if busy >> impulse & 1:
                resolve_attacks(battle, log)
    battle.impulse = AFTER_MOVEMENT
    recover_and_strain(battle, log)
    apply_losses(battle, log)
    leave_fight(battle, log)
    spot(battle, log)
    contest_maneuvers(battle, log)
    award_zone(battle, log)
    decide_victory(battle, log)
    burn_fuel(battle, log)
    if battle.reason != EndReason.UNDECIDED:
        play_out_wrecks(battle, log)
    battle.turn += 1
    open_turn(battle)


@inlined
def plot_flights(battle: Battle, orders: Array[Order], log: EventLog) -> None:
    """Give each aircraft its order, and work out its path."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        take_order(battle, aircraft, orders[index])
        if aircraft.turn.order.maneuver_points > 0:
            try_maneuver_points(battle, aircraft, log)
        if aircraft.airborne:
            plot_flight(battle, aircraft, log)
        if aircraft.turn.order.flare:
            spend_flare(battle, aircraft, log)


@inlined
def ready_attacks(battle: Battle, log: EventLog) -> None:
    """Roll initiative and prepare every gun for the turn."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        aircraft.turn.initiative = BELOW_ALL
        if in_control(aircraft):
            roll_initiative(battle, aircraft, log)
            for battery in range(aircraft.card.battery_count):
                ready_battery(aircraft, battery, aircraft.turn.order.bursts)
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        unit.seen_before, unit.turn.has_fired = unit.seen_by, False


@inlined
def recover_and_strain(battle: Battle, log: EventLog) -> None:
    """Roll for stall recovery, engine restarts and Gs. No aircraft's rolls affect another's."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.turn.flight != FlightMode.GROUNDED:
            report_flight(battle, aircraft, log)
        if not in_play(aircraft):
            continue
        if aircraft.turn.flight == FlightMode.STALLED:
            try_stall_recovery(battle, aircraft, log)
        elif aircraft.turn.flight == FlightMode.FALLING:
            try_restart(battle, aircraft, log)
        roll_for_gees(battle, aircraft, log)
        if aircraft.turn.began_blacked_out and aircraft.blackout_turns == 0:
            report(battle, log, EventKind.WAKES, aircraft)


@inlined
def leave_fight(battle: Battle, log: EventLog) -> None:
    """Resolve fires, bailing out, impacts and the arena's edge."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.airborne:
            go_down(battle, aircraft, log)
        if in_play(aircraft) and outside_arena(battle, aircraft):
            withdraw(battle, aircraft, LossCause.LEFT_ARENA, log)


@compiled
def play_out_wrecks(battle: Battle, log: EventLog) -> None:
    """Rule 7.6: play falling wrecks to their end, so that the result gives every crew's fate."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        aircraft.turn.strain = 0
        while aircraft.airborne and not in_play(aircraft):
            run_timers(aircraft)
            aircraft.level -= fall_levels(aircraft)
            go_down(battle, aircraft, log)
