"""The records that fix the order of the numbers in an observation, an action, a mask and the reward terms.

The docs on the environment say what each number means.
"""

from enum import IntEnum, auto
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from furball.limits import MANEUVER_POINT_CHOICES, MAX_MISSILE_KINDS, MAX_STEPS
from furball.rules.enums import CommandKind, HitLocation
from furball.rules.record import Array, Record

if TYPE_CHECKING:
    Value = float
    Flag = bool
else:
    Value = np.float32
    Flag = np.int8  # numba has no arrays of bool inside records

# Raise one when a number of the observation, or a choice of the action, changes its place or meaning.
OBSERVATION_VERSION = 1
RADIO_OBSERVATION_VERSION = 2  # `Observation`, and then `RadioFeatures`
ACTION_VERSION = 1

ENEMY_SLOTS = 3
FRIEND_SLOTS = 2
GROUND_SLOTS = 2
MISSILE_SLOTS = 2


class RelativePosition(Record):
    """Where something is, as seen from the learner's aircraft."""

    ahead: Value
    right: Value
    up: Value
    range: Value
    bearing: Value
    bearing_cos: Value
    bearing_sin: Value


class OwnFeatures(Record):
    in_control: Value
    engine_stalled: Value
    fall_turns: Value
    hp: Value
    pilot_hp: Value
    points: Value
    min_speed: Value
    speed: Value
    level: Value
    headroom: Value
    armour_class: Value
    tech_level: Value
    constitution: Value
    attack_bonus: Value
    firepower: Value
    reach: Value
    gunners: Value
    bursts: Value
    missiles: Value
    flares: Value
    objective: Value


class MatchFeatures(Record):
    turns_left: Value
    control_lead: Value
    friends: Value
    enemies: Value
    unspotted: Value
    defending: Value
    attacking: Value
    arena_room: Value
    centre_cos: Value
    centre_sin: Value


class ZoneFeatures(Record):
    present: Value
    place: RelativePosition
    inside: Value
    radius: Value
    over_floor: Value
    under_ceiling: Value


class AircraftFeatures(Record):
    present: Value
    place: RelativePosition
    heading_cos: Value
    heading_sin: Value
    aspect_cos: Value
    aspect_sin: Value
    speed: Value
    points: Value
    min_speed: Value
    hp: Value
    in_control: Value
    in_zone: Value
    has_edge: Value
    gives_edge: Value
    firepower: Value
    gunners: Value
    objective: Value


class GroundFeatures(Record):
    present: Value
    place: RelativePosition
    hp: Value
    firepower: Value
    objective: Value


class MissileFeatures(Record):
    present: Value
    place: RelativePosition
    infrared: Value


class Observation(Record):
    own: OwnFeatures
    match: MatchFeatures
    zone: ZoneFeatures
    enemies: Annotated[Array[AircraftFeatures], ENEMY_SLOTS]
    friends: Annotated[Array[AircraftFeatures], FRIEND_SLOTS]
    ground: Annotated[Array[GroundFeatures], GROUND_SLOTS]
    missiles: Annotated[Array[MissileFeatures], MISSILE_SLOTS]


class RadioFeatures(Record):
    """What `Furball-v1` adds to an observation. It is zeros for a seat that has no command."""

    command: Annotated[Array[Value], len(CommandKind) - 1]  # a flag for each kind: the one in force
    has_target: Value  # the command names the unit in the first enemy slot, or the first ground slot
    leader: AircraftFeatures
    station: RelativePosition  # under cover and form up, where the leader is likely to end the turn


class Assignment(Record):
    """What a seat's command asks of it in one turn, and how things stood before that turn."""

    kind: int  # the `CommandKind` in force
    leader: int
    target: int  # the number of the unit to go for, or NONE
    leader_cm: int  # NONE if either is lost
    enemy_cm: int  # to the nearest that is spotted
    leader_damage: Value


class ActionGoals(Record):
    """What an action can name or close on, as its observation showed it."""

    # The index of the unit in each slot, or NONE.
    enemies: Annotated[Array[int], ENEMY_SLOTS]
    ground: Annotated[Array[int], GROUND_SLOTS]
    # Under form up, the station takes the place of the unit on which an action closes. Otherwise NONE.
    station_level: int
    station_points: int  # from the aircraft


TURN_CHOICES = 2 * MAX_STEPS + 1  # n is n steps right, and the nth from the end is n steps left


class SpeedChoice(IntEnum):
    SAFE = 0
    SLOWEST = auto()
    EIGHTH = auto()
    QUARTER = auto()
    HALF = auto()
    THREE_QUARTERS = auto()
    CLOSE_IN = auto()
    HALF_HARD = auto()
    HARD = auto()


class ClimbChoice(IntEnum):
    LEVEL = 0
    TO_TARGET = auto()
    TO_ZONE = auto()
    UP_1 = auto()
    UP_5 = auto()
    UP_20 = auto()
    DOWN_1 = auto()
    DOWN_5 = auto()
    DOWN_20 = auto()


class PathShapeChoice(IntEnum):
    TURN_FIRST = 0
    TURN_MIDWAY = auto()
    TURN_LAST = auto()
    ARC = auto()


class GunsChoice(IntEnum):
    WITHIN_450_M = 0
    ANY_RANGE = auto()
    WITHIN_300_M = auto()
    WITHIN_150_M = auto()
    TWO_BURSTS = auto()
    ONE_BURST = auto()
    HOLD_FIRE = auto()


class DefenceChoice(IntEnum):
    FIGHT = 0
    DEFENSIVE = auto()
    FLARE = auto()


class Action(Record):
    """One choice for each head."""

    speed: int
    turn: int
    climb: int
    shape: int
    target: int
    guns: int
    aim: HitLocation
    defence: int
    missile: int  # these two count from 1, and 0 is none
    strafe: int
    maneuver: int
    bail_out: int


class ActionMask(Record):
    """For each head of `Action`, in the same order, which choices are allowed."""

    speed: Annotated[Array[Flag], len(SpeedChoice)]
    turn: Annotated[Array[Flag], TURN_CHOICES]
    climb: Annotated[Array[Flag], len(ClimbChoice)]
    shape: Annotated[Array[Flag], len(PathShapeChoice)]
    target: Annotated[Array[Flag], ENEMY_SLOTS]
    guns: Annotated[Array[Flag], len(GunsChoice)]
    aim: Annotated[Array[Flag], len(HitLocation)]
    defence: Annotated[Array[Flag], len(DefenceChoice)]
    missile: Annotated[Array[Flag], 1 + MAX_MISSILE_KINDS]
    strafe: Annotated[Array[Flag], 1 + GROUND_SLOTS]
    maneuver: Annotated[Array[Flag], len(MANEUVER_POINT_CHOICES)]
    bail_out: Annotated[Array[Flag], 2]


class EncodedRecords(NamedTuple):
    """A row of each for every seat that flies by observations and actions."""

    actions: Array[Action]
    observations: Array[Observation]
    masks: Array[ActionMask]
    goals: Array[ActionGoals]
    # Written only for the seats that obey commands:
    radio: Array[RadioFeatures]
    assignments: Array[Assignment]


class RewardTerms(Record):
    result: Value
    score: Value
    control: Value
    damage_dealt: Value
    damage_taken: Value
    lost: Value
