"""Compiled code that says what a command asks of a wingman, and how well a turn obeyed it."""

from furball.jit import compiled, entry_point, inlined
from furball.limits import CM_PER_M, MAX_AIRCRAFT
from furball.rules.enums import NONE, CommandKind
from furball.rules.geometry import range_cm
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.radio import attacker_of, command_in_force
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, Unit
from furball.rules.unit_condition import in_play
from furball_agents.encoding.layout import Assignment
from furball_agents.encoding.observations import FAR_CM, offset_cm, squash
from furball_agents.encoding.rewards import TERM_COUNT, RewardArrays, damage_of

OBEDIENCE_TERM, LEADER_DAMAGE_TERM = TERM_COUNT, TERM_COUNT + 1  # as in `RADIO_TERMS`

# At these ranges, the part of `obedience` that depends on range is 0.
FORMATION_CM = 250.0 * CM_PER_M
ATTACK_CM = 400.0 * CM_PER_M
SAFE_CM = 1_500 * CM_PER_M  # a wingman that breaks off need go no further from the enemy
ATTACK_SHARE = 0.1  # small, or a wingman would rather follow its target than shoot it down
OPENED, DEFENDED = 0.25, -0.25  # small, so that breaking off pays less than forming up


@compiled
def write_assignment(assignment: Assignment, seen: Battle, me: Aircraft) -> None:
    """Write what the aircraft is asked to do in the open turn. It reads only what its team knows."""
    assignment.kind = command_in_force(seen, me)
    assignment.leader = assignment.target = assignment.leader_cm = NONE
    enemy = nearest_enemy(seen, me, ANY_RANGE_CM)
    assignment.enemy_cm = FAR_CM if enemy == NONE else range_cm(me, seen.aircraft[enemy])
    if me.command.kind == CommandKind.NO_COMMAND:
        return
    leader = seen.aircraft[me.command.leader]
    assignment.leader, assignment.leader_damage = me.command.leader, damage_of(leader)
    if in_play(leader) and in_play(me):
        assignment.leader_cm = range_cm(me, leader)
    if assignment.kind == CommandKind.ATTACK:
        assignment.target = me.command.target
    elif assignment.kind == CommandKind.COVER:
        assignment.target = attacker_of(seen, leader)


@entry_point
def read_assignment(censored: Array[Battle], seat: int, assignments: Array[Assignment]) -> None:
    """Write one seat's assignment as the first of `assignments`."""
    write_assignment(assignments[0], censored[0], censored[0].aircraft[seat])


@entry_point
def range_between(battles: Array[Battle], seat: int, other_seat: int) -> int:
    """Return the range in centimetres between two aircraft of the first battle, or NONE if either is lost."""
    one, other = battles[0].aircraft[seat], battles[0].aircraft[other_seat]
    return range_cm(one, other) if in_play(one) and in_play(other) else NONE


@compiled
def take_radio_reward(
    arrays: RewardArrays, row: int, assignment: Assignment, battle: Battle, me: Aircraft, gave_order: bool
) -> None:
    """Add the `RADIO_TERMS` of a step to the seat's other terms and its reward.

    A seat that gave no order still pays for its leader's damage, or being shot down would save it the cost.
    """
    if assignment.kind == CommandKind.NO_COMMAND:
        return
    if gave_order:
        arrays.terms[OBEDIENCE_TERM][row] = obedience(assignment, battle, me)
    leader_damage = damage_of(battle.aircraft[assignment.leader])
    if (assignment.kind if gave_order else me.command.kind) == CommandKind.COVER:
        arrays.terms[LEADER_DAMAGE_TERM][row] = leader_damage - assignment.leader_damage
    assignment.leader_damage = leader_damage
    for term in range(TERM_COUNT, len(arrays.weights)):
        arrays.rewards[row] += arrays.weights[term] * arrays.terms[term][row]


@compiled
def obedience(assignment: Assignment, battle: Battle, me: Aircraft) -> float:
    """Score from -1 to 1 where an aircraft has ended up, given what it was asked before it flew."""
    kind = assignment.kind
    if kind == CommandKind.NO_COMMAND or kind == CommandKind.ENGAGE or not in_play(me):
        return 0.0
    if kind == CommandKind.BREAK_OFF:
        enemy = nearest_enemy(battle, me, SAFE_CM)
        if enemy == NONE or range_cm(me, battle.aircraft[enemy]) > assignment.enemy_cm:
            return OPENED
        return DEFENDED if me.defensive else -1.0
    if assignment.target >= MAX_AIRCRAFT:
        return ATTACK_SHARE * attack_position(me, battle.ground[assignment.target - MAX_AIRCRAFT])
    if assignment.target != NONE:
        return ATTACK_SHARE * attack_position(me, battle.aircraft[assignment.target])
    if kind == CommandKind.FORM_UP:
        return nearness(range_cm(me, battle.aircraft[assignment.leader]), FORMATION_CM)
    return 0.0  # a wingman that is paid to stay near its leader covers it worse


@inlined
def nearness(distance_cm: int, even_cm: float) -> float:
    """Score a range from 1 when it is none, through 0 at `even_cm`, toward -1."""
    return 1.0 - 2.0 * squash(float(distance_cm), even_cm)


@compiled
def attack_position(me: Aircraft, target: Unit) -> float:
    """Score an aircraft half for being near its target, and half for having it ahead."""
    if not in_play(target):
        return 1.0
    distance_cm = range_cm(me, target)
    ahead_cm, _ = offset_cm(me, target.x_cm, target.y_cm)
    return (nearness(distance_cm, ATTACK_CM) + min(max(ahead_cm / (distance_cm + 1), -1.0), 1.0)) / 2
