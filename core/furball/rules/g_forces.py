"""Chapter 4: what a hard turn does to the pilot and the airframe."""

from furball.jit import compiled
from furball.rules.dice_rolls import (
    D20,
    add_basis,
    passes_task,
    reaches,
    roll_dice,
    succeeding_faces,
    task_target,
)
from furball.rules.enums import NONE, Difficulty, EventKind, RollOutcome, TermSource
from furball.rules.event_log import only_for, report, report_roll
from furball.rules.geometry import divide
from furball.rules.record import table
from furball.rules.state import Aircraft, Battle, EventLog

MILLI = 1_000
STEP_HUNDREDTHS = table(0, 17, 33, 50, 67, 83, 100)
SPEED_DIVISOR = 5
LEAST_TESTED_GEES = 2
EASY_EXCESS = -4  # Gs over tech level; each two more are a level harder
MAX_DAMAGE_ROLLS = 4
AIRFRAME_HOLDS_ON = 3
BLACKOUT_BASE_TURNS = 15


@compiled
def milligees(speed: int, steps: int) -> int:
    """Rule 4.1: return the Gs pulled, in thousandths."""
    return speed * STEP_HUNDREDTHS[steps] * (MILLI // (100 * SPEED_DIVISOR))


@compiled
def strain(pulled_milligees: int) -> int:
    """Rule 2.3: return the points of strain for the Gs pulled."""
    return max(pulled_milligees // MILLI - 1, 0)


@compiled
def blackout_difficulty(aircraft: Aircraft, pulled_milligees: int) -> int:
    """Rule 4.2: return the task's difficulty. NONE means no roll, and HOPELESS a certain blackout."""
    gees = divide(pulled_milligees, MILLI)
    if gees < LEAST_TESTED_GEES:
        return NONE
    column = (gees - aircraft.card.tech_level - EASY_EXCESS + 1) >> 1
    return min(max(column, Difficulty.EASY.value), Difficulty.HOPELESS.value)


@compiled
def damage_rolls(difficulty: int) -> int:
    return min(max(difficulty, 0), MAX_DAMAGE_ROLLS)


@compiled
def blackout_faces(aircraft: Aircraft, pulled_milligees: int) -> int:
    """Return on how many faces of a d20 the pilot would black out."""
    difficulty = blackout_difficulty(aircraft, pulled_milligees)
    if difficulty == NONE:
        return 0
    if difficulty == Difficulty.HOPELESS:
        return D20
    return D20 - succeeding_faces(task_target(aircraft.crew_card.constitution, difficulty))


@compiled
def roll_blackout(battle: Battle, aircraft: Aircraft, difficulty: int, log: EventLog) -> int:
    dice = aircraft.turn.private_dice
    roll = roll_dice(battle, dice, 1, D20)
    add_basis(roll, TermSource.CONSTITUTION, aircraft.crew_card.constitution)
    passes_task(roll, dice, difficulty)
    event = only_for(aircraft.team, report_roll(battle, log, EventKind.BLACKOUT_TASK, aircraft))
    event.amount = aircraft.milligees // MILLI
    return roll.outcome


@compiled
def check_blackout(battle: Battle, aircraft: Aircraft, difficulty: int, log: EventLog) -> None:
    """Rule 4.3: roll for a blackout, and set how long it lasts."""
    outcome = RollOutcome.FAILURE.value
    if difficulty != Difficulty.HOPELESS:
        outcome = roll_blackout(battle, aircraft, difficulty, log)
    if outcome != RollOutcome.SUCCESS:
        turns = max(BLACKOUT_BASE_TURNS - aircraft.crew_card.constitution, 1)
        aircraft.blackout_turns = 2 * turns if outcome == RollOutcome.CATASTROPHE else turns
        report(battle, log, EventKind.BLACKOUT, aircraft)


@compiled
def stress_airframe(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Rule 4.4: make one minor damage roll."""
    damage = 0 if reaches(roll_dice(battle, aircraft.turn.dice, 1, 6), AIRFRAME_HOLDS_ON) else 1
    aircraft.hp = max(aircraft.hp - damage, 0)
    report_roll(battle, log, EventKind.AIRFRAME_STRESS, aircraft).amount = damage


@compiled
def roll_for_gees(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    difficulty = blackout_difficulty(aircraft, aircraft.milligees)
    if difficulty != NONE:
        check_blackout(battle, aircraft, difficulty, log)
        for _ in range(damage_rolls(difficulty)):
            stress_airframe(battle, aircraft, log)
