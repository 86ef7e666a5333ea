"""Compiled code that draws the commands which a team's first seat gives to its learners."""

from furball.jit import compiled, entry_point, inlined
from furball.limits import MAX_AIRCRAFT
from furball.rules.enums import NONE, CommandKind, Unable
from furball.rules.geometry import range_cm
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.radio import give_command, why_unable
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, DiceSecret
from furball.rules.unit_condition import in_play, is_spotted_enemy
from furball_agents.encoding.observations import FAR_CM
from furball_agents.sim.seating import draw_number

COMMAND_TURNS = 6  # how long a command stands, on average
FIRST_COMMAND_DRAW = 1 << 16  # past the draws of a match's pilots


@compiled
def command_learners(battles: Array[Battle], match: int, learner_seats: int, limits: Array[int]) -> None:
    """Give each learner of a match any command that its leader draws for the open turn."""
    battle = battles[match]
    for seat in range(battle.aircraft_count):
        if learner_seats >> seat & 1:
            leader, kind, target = draw_command(battle, battle.secret, battle.aircraft[seat], limits)
            if kind != CommandKind.NO_COMMAND:
                give_command(battles, match, leader, seat, kind, target)


@entry_point
def command_due(
    censored: Array[Battle], secrets: Array[DiceSecret], seat: int, limits: Array[int]
) -> tuple[int, int, int]:
    """Return what `draw_command` does, for a match that is being played again."""
    return draw_command(censored[0], secrets[0], censored[0].aircraft[seat], limits)


@compiled
def draw_command(
    seen: Battle, secret: DiceSecret, wingman: Aircraft, limits: Array[int]
) -> tuple[int, int, int]:
    """Return the leader, kind and target of a wingman's new command. The kind is 0 if it gets none.

    `limits` divides the range of a drawn number among the kinds. A leader that draws none on the first turn
    says nothing all match.
    """
    leader = 0
    while seen.aircraft[leader].team != wingman.team:
        leader += 1
    is_silent = seen.turn > 1 and wingman.command.kind == CommandKind.NO_COMMAND
    if is_silent or leader == wingman.number or not in_play(wingman) or not in_play(seen.aircraft[leader]):
        return leader, CommandKind.NO_COMMAND.value, NONE
    draw = FIRST_COMMAND_DRAW + 2 * (seen.turn * MAX_AIRCRAFT + wingman.number)
    is_done = seen.turn == 1 or why_unable(seen, wingman) == Unable.TARGET_LOST
    if not is_done and draw_number(secret, draw) % COMMAND_TURNS != 0:
        return leader, CommandKind.NO_COMMAND.value, NONE
    kind, number = 0, draw_number(secret, draw + 1)
    while number >= limits[kind]:
        kind += 1
    if kind != CommandKind.ATTACK:
        return leader, kind, NONE
    target = leaders_target(seen, seen.aircraft[leader])
    return leader, CommandKind.ENGAGE.value if target == NONE else kind, target


@inlined
def leaders_target(seen: Battle, leader: Aircraft) -> int:
    """Return the number of the nearest spotted enemy aircraft or, with none, ground unit. Or NONE."""
    target, nearest_cm = nearest_enemy(seen, leader, ANY_RANGE_CM), FAR_CM
    for index in range(seen.ground_count if target == NONE else 0):
        unit = seen.ground[index]
        if is_spotted_enemy(leader.team, unit) and range_cm(leader, unit) < nearest_cm:
            target, nearest_cm = MAX_AIRCRAFT + index, range_cm(leader, unit)
    return target
