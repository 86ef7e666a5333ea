"""Chapter 2: tasks, checks and plain rolls.

A roll is built term by term in `battle.roll`, so what an event explains is what the rule used.
"""

from furball.jit import compiled, inlined
from furball.rules.dice import roll_die
from furball.rules.enums import NONE, Difficulty, RollOutcome, TermRole, TermSource
from furball.rules.record import table
from furball.rules.state import Aircraft, Battle, DiceStream, Roll

D20 = 20
TASK_QUARTERS = table(16, 8, 4, 2, 1, 0)  # of the asset, for each difficulty
CATASTROPHIC_MARGIN = 10
STRAIN_PENALTY = 2
HALF_HP_PENALTY = 4
DEXTERITY_MODIFIERS = table(-3, -3, -3, -3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3)


@inlined
def roll_dice(battle: Battle, dice: DiceStream, count: int, sides: int) -> Roll:
    """Start a roll in `battle.roll`. The caller then adds its terms and tests it."""
    roll = battle.roll
    roll.count, roll.sides = count, sides
    roll.value = roll.modifier = roll.basis = roll.harder = roll.term_count = roll.second = 0
    roll.at_least = roll.at_most = roll.difficulty = NONE
    roll.outcome = RollOutcome.UNTESTED
    for _ in range(count):
        roll.value += roll_die(dice, sides)
    return roll


@inlined
def note_term(roll: Roll, role: TermRole, source: TermSource, amount: int) -> None:
    term = roll.terms[roll.term_count]
    term.role, term.source, term.amount = role, source, amount
    roll.term_count += amount != 0  # a zero is left for the next term to overwrite


@inlined
def add_modifier(roll: Roll, source: TermSource, amount: int) -> None:
    roll.modifier += amount
    note_term(roll, TermRole.MODIFIERS, source, amount)


@inlined
def add_basis(roll: Roll, source: TermSource, amount: int) -> None:
    """Add to the number that a roll is tested against: an asset, a score or an armour class."""
    roll.basis += amount
    note_term(roll, TermRole.BASIS, source, amount)


@compiled
def make_harder(roll: Roll, source: TermSource, levels: int) -> None:
    roll.harder += levels
    note_term(roll, TermRole.HARDER, source, levels)


@compiled
def set_outcome(roll: Roll, success: bool) -> bool:
    """Set a roll's outcome, and return `success`."""
    roll.outcome = RollOutcome.SUCCESS if success else RollOutcome.FAILURE
    return success


@compiled
def total(roll: Roll) -> int:
    return roll.value + roll.modifier


@compiled
def reaches(roll: Roll, at_least: int) -> bool:
    """Test a roll against the least total that succeeds."""
    roll.at_least = at_least
    return set_outcome(roll, total(roll) >= at_least)


@compiled
def succeeding_faces(at_most: int) -> int:
    """Return how many faces of a d20 are at or under a target. A 1 always is, and a 20 never."""
    return min(max(at_most, 1), D20 - 1)


@compiled
def passes_check(roll: Roll) -> bool:
    """Rule 2.2: test a roll as a check."""
    roll.at_most = max(roll.basis, 0)
    return set_outcome(roll, roll.value <= succeeding_faces(roll.basis))


@compiled
def task_target(asset: int, difficulty: int) -> int:
    return asset * TASK_QUARTERS[difficulty] >> 2


@compiled
def passes_task(roll: Roll, dice: DiceStream, difficulty: int) -> bool:
    """Rule 2.1: test a roll as a task. `roll.outcome` tells a catastrophe from a plain failure."""
    roll.difficulty = min(max(difficulty + roll.harder, Difficulty.EASY.value), Difficulty.HOPELESS.value)
    roll.at_most = max(task_target(roll.basis, roll.difficulty), 0)
    faces = succeeding_faces(roll.at_most)
    if set_outcome(roll, roll.value <= faces):
        return True
    if roll.value - roll.at_most >= CATASTROPHIC_MARGIN:
        roll.second = roll_die(dice, D20)
        if roll.second > faces:
            roll.outcome = RollOutcome.CATASTROPHE
    return False


@compiled
def dexterity_modifier(aircraft: Aircraft) -> int:
    return DEXTERITY_MODIFIERS[aircraft.crew_card.dexterity]


@compiled
def at_half_hp(aircraft: Aircraft) -> bool:
    return 2 * aircraft.hp <= aircraft.card.hp


@compiled
def half_hp_modifier(aircraft: Aircraft) -> int:
    """Rule 2.4: return the penalty for having lost half the hit points."""
    return -HALF_HP_PENALTY if at_half_hp(aircraft) else 0


@compiled
def strain_modifier(aircraft: Aircraft) -> int:
    """Rule 2.3: return strain's penalty to checks and attacks."""
    return -STRAIN_PENALTY * aircraft.turn.strain


@compiled
def piloting_asset(aircraft: Aircraft) -> int:
    """Rule 1.3: return the asset for piloting tasks."""
    return aircraft.crew_card.skill + aircraft.crew_card.dexterity // 2


@compiled
def roll_piloting(battle: Battle, aircraft: Aircraft, dice: DiceStream) -> Roll:
    roll = roll_dice(battle, dice, 1, D20)
    add_basis(roll, TermSource.PILOTING, piloting_asset(aircraft))
    add_basis(roll, TermSource.HALF_HP, half_hp_modifier(aircraft))
    return roll


@inlined
def roll_dexterity(battle: Battle, aircraft: Aircraft, dice: DiceStream) -> Roll:
    roll = roll_dice(battle, dice, 1, D20)
    add_basis(roll, TermSource.DEXTERITY, aircraft.crew_card.dexterity)
    add_basis(roll, TermSource.STRAIN, strain_modifier(aircraft))
    return roll
