"""Chapter 3: maneuver points, stalls and movement."""

from furball.jit import compiled, inlined
from furball.rules.dice_rolls import make_harder, passes_task, roll_piloting
from furball.rules.enums import Difficulty, EventKind, FlightMode, RollOutcome, TermSource
from furball.rules.event_log import BEFORE_MOVEMENT, only_for, report, report_roll
from furball.rules.g_forces import milligees, strain
from furball.rules.path import follow_path, order_totals, plot_drop, plot_legs
from furball.rules.state import Aircraft, Battle, EventLog
from furball.rules.unit_condition import is_falling, pilot_is_conscious
from furball.rules.wrecks import crash

DROP_LEVELS = 5  # a turn, stalled or blacked out


@compiled
def maneuver_difficulty(points: int) -> int:
    if points == 1:
        return Difficulty.DIFFICULT.value
    return Difficulty.FORMIDABLE.value if points == 2 else Difficulty.IMPOSSIBLE.value


@compiled
def try_maneuver_points(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Rule 3.2: roll for maneuver points. Those not won come off the forward points, last leg first."""
    order, dice = aircraft.turn.order, aircraft.turn.dice
    won = passes_task(roll_piloting(battle, aircraft, dice), dice, maneuver_difficulty(order.maneuver_points))
    report_roll(battle, log, EventKind.MANEUVER_POINTS, aircraft).amount = order.maneuver_points
    points, _, _ = order_totals(order)
    missing = 0 if won else max(points - aircraft.points, 0)
    for index in range(order.leg_count - 1, -1, -1):
        cut = min(missing, order.legs[index].forward)
        order.legs[index].forward -= cut
        missing -= cut
    aircraft.stalled = missing > 0


@compiled
def plot_flight(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Fix this turn's speed, Gs and path."""
    turn = aircraft.turn
    points, forward, steps = order_totals(turn.order)
    if turn.flight == FlightMode.ORDERED and (aircraft.stalled or forward < aircraft.card.min_speed):
        aircraft.stalled, turn.flight = True, FlightMode.STALLED
        report(battle, log, EventKind.STALL, aircraft)
    if turn.flight == FlightMode.ORDERED:
        aircraft.speed, aircraft.milligees = points, milligees(points, steps)
        plot_legs(aircraft)
    else:
        aircraft.speed = aircraft.card.min_speed if turn.flight == FlightMode.BLACKED_OUT else forward
        aircraft.milligees = 0
        plot_drop(aircraft, fall_levels(aircraft) if turn.flight == FlightMode.FALLING else DROP_LEVELS)
    aircraft.defensive = turn.order.defensive
    turn.strain = strain(aircraft.milligees)


@compiled
def fall_levels(aircraft: Aircraft) -> int:
    """Rule 7.5: return the levels that it falls this turn. The last level is left for the impact."""
    return min(aircraft.level // (aircraft.fall_turns + 1), aircraft.level - 1)


@inlined
def move_aircraft(battle: Battle, log: EventLog) -> None:
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.airborne:
            follow_path(aircraft, battle.impulse)
            if aircraft.level == 0:
                crash(battle, aircraft, log)


@compiled
def report_flight(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Report an aircraft's path. This follows the impulses, so a team that just spotted it gets it all."""
    event = report(battle, log, EventKind.FLIGHT, aircraft)
    event.impulse, event.amount, event.detail = BEFORE_MOVEMENT, aircraft.speed, aircraft.turn.flight


@compiled
def try_stall_recovery(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Rule 3.4: roll to recover from a stall."""
    if is_falling(aircraft) or not pilot_is_conscious(aircraft):
        return
    dice = aircraft.turn.private_dice
    roll = roll_piloting(battle, aircraft, dice)
    make_harder(roll, TermSource.CATASTROPHE, aircraft.recovery_penalty)
    aircraft.stalled = not passes_task(roll, dice, Difficulty.AVERAGE.value)
    aircraft.recovery_penalty = 1 if roll.outcome == RollOutcome.CATASTROPHE else 0
    only_for(aircraft.team, report_roll(battle, log, EventKind.STALL_RECOVERY, aircraft))
    if not aircraft.stalled:
        report(battle, log, EventKind.RECOVERED, aircraft)
