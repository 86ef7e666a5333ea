"""Predicates on a unit's condition that many rules use."""

from furball.jit import compiled
from furball.rules.enums import FlightMode, LossCause
from furball.rules.state import Aircraft, Unit


@compiled
def in_play(unit: Unit) -> bool:
    return unit.lost == LossCause.NOT_LOST


@compiled
def is_spotted_enemy(team: int, unit: Unit) -> bool:
    """Rule 5.1: say whether the team may name, attack or contest this unit."""
    return unit.team != team and in_play(unit) and unit.seen_by >> team & 1 == 1


@compiled
def can_be_flown(aircraft: Aircraft) -> bool:
    """Rule 3.6: say whether the aircraft can obey an order. For use between turns."""
    return in_play(aircraft) and not (
        aircraft.stalled or aircraft.engine_stalled or aircraft.blackout_turns > 0
    )


@compiled
def in_control(aircraft: Aircraft) -> bool:
    """Rules 3.6 and 10.6: say whether it began this turn in control, and still is."""
    return aircraft.turn.flight == FlightMode.ORDERED and can_be_flown(aircraft)


@compiled
def is_falling(aircraft: Aircraft) -> bool:
    return aircraft.airborne and (aircraft.engine_stalled or not in_play(aircraft))


@compiled
def pilot_is_conscious(aircraft: Aircraft) -> bool:
    """Say whether the pilot has been conscious for the whole of this turn."""
    return aircraft.blackout_turns == 0 and not aircraft.turn.began_blacked_out


@compiled
def needs_order(aircraft: Aircraft) -> bool:
    """Rule 10.1: say whether its seat owes an order. A pilot with a stalled engine may still bail out."""
    if in_play(aircraft) and aircraft.engine_stalled:
        return aircraft.blackout_turns == 0
    return can_be_flown(aircraft)
