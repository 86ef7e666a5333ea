"""Rules 6.4 and 6.5: how hard an aircraft is to hit."""

from furball.jit import compiled
from furball.rules.dice_rolls import add_basis, dexterity_modifier
from furball.rules.enums import TermSource
from furball.rules.state import Aircraft, Roll, Unit

MILLI_MPH_PER_POINT = 4_474
MPH_PER_SPEED_BONUS = 50
MPH_PER_OPTIONAL_BONUS = 25
DEFENSIVE_BONUS = 4


@compiled
def mph(speed: int) -> int:
    """Rule 1.1: convert a speed in points to mph."""
    return (speed * MILLI_MPH_PER_POINT + 500) // 1_000


@compiled
def capped_mph(aircraft: Aircraft) -> int:
    return mph(min(aircraft.speed, aircraft.top_speed))


@compiled
def speed_bonus(at_mph: int) -> int:
    return max(at_mph // MPH_PER_SPEED_BONUS - 1, 0)


@compiled
def speed_advantage(per_25_mph: bool, target_mph: int, attacker_mph: int) -> int:
    if per_25_mph:
        return max((target_mph - attacker_mph) // MPH_PER_OPTIONAL_BONUS, 0)
    return max(speed_bonus(target_mph) - speed_bonus(attacker_mph), 0)


@compiled
def add_armour(roll: Roll, target: Aircraft, attacker: Unit, for_speed: int) -> None:
    """Add the target's armour class to a roll.

    Only a pilot in control who had spotted the attacker can dodge. A dexterity penalty always counts.
    """
    dodges = target.turn.was_in_control and attacker.seen_before >> target.team & 1 == 1
    dexterity = dexterity_modifier(target)
    add_basis(roll, TermSource.ARMOUR, target.card.armour_class)
    add_basis(roll, TermSource.DEXTERITY, dexterity if dodges else min(dexterity, 0))
    add_basis(roll, TermSource.SPEED, for_speed)
    add_basis(roll, TermSource.DEFENSIVE, DEFENSIVE_BONUS if dodges and target.defensive else 0)
