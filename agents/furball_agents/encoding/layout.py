"""The numbers that a learner gets and gives, in order. docs/train/environment.md says what each means."""

from enum import IntEnum, auto
from typing import TYPE_CHECKING, Annotated

import numpy as np

from furball.limits import MANEUVER_POINT_CHOICES, MAX_MISSILE_KINDS, MAX_STEPS
from furball.rules.codes import Location
from furball.rules.record import Array, Record

if TYPE_CHECKING:
    Value = float
    Flag = bool
else:
    Value = np.float32
    Flag = np.int8  # numba has no arrays of bool inside records

ENEMY_SLOTS = 3
FRIEND_SLOTS = 2
GROUND_SLOTS = 2
MISSILE_SLOTS = 2


class Place(Record):
    ahead: Value
    right: Value
    up: Value
    range: Value
    bearing: Value
    bearing_cos: Value
    bearing_sin: Value


class Own(Record):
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


class Match(Record):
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


class ZoneSight(Record):
    present: Value
    place: Place
    inside: Value
    radius: Value
    over_floor: Value
    under_ceiling: Value


class Contact(Record):
    present: Value
    place: Place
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


class GroundContact(Record):
    present: Value
    place: Place
    hp: Value
    firepower: Value
    objective: Value


class Threat(Record):
    present: Value
    place: Place
    infrared: Value


class Observation(Record):
    own: Own
    match: Match
    zone: ZoneSight
    enemies: Annotated[Array[Contact], ENEMY_SLOTS]
    friends: Annotated[Array[Contact], FRIEND_SLOTS]
    ground: Annotated[Array[GroundContact], GROUND_SLOTS]
    missiles: Annotated[Array[Threat], MISSILE_SLOTS]


class Sights(Record):
    """The unit in each slot that an action can name, or NONE."""

    enemies: Annotated[Array[int], ENEMY_SLOTS]
    ground: Annotated[Array[int], GROUND_SLOTS]


TURN_CHOICES = 2 * MAX_STEPS + 1  # n is n steps right, and the nth from the end is n steps left


class Speed(IntEnum):
    SAFE = 0
    SLOWEST = auto()
    EIGHTH = auto()
    QUARTER = auto()
    HALF = auto()
    THREE_QUARTERS = auto()
    CLOSE_IN = auto()
    HALF_HARD = auto()
    HARD = auto()


class Climb(IntEnum):
    LEVEL = 0
    TO_TARGET = auto()
    TO_ZONE = auto()
    UP_1 = auto()
    UP_5 = auto()
    UP_20 = auto()
    DOWN_1 = auto()
    DOWN_5 = auto()
    DOWN_20 = auto()


class Shape(IntEnum):
    TURN_FIRST = 0
    TURN_MIDWAY = auto()
    TURN_LAST = auto()
    ARC = auto()


class Guns(IntEnum):
    WITHIN_450_M = 0
    ANY_RANGE = auto()
    WITHIN_300_M = auto()
    WITHIN_150_M = auto()
    TWO_BURSTS = auto()
    ONE_BURST = auto()
    HOLD_FIRE = auto()


class Defence(IntEnum):
    FIGHT = 0
    DEFENSIVE = auto()
    FLARE = auto()


class Action(Record):
    speed: int
    turn: int
    climb: int
    shape: int
    target: int
    guns: int
    aim: Location
    defence: int
    missile: int  # these two count from 1, and 0 is none
    strafe: int
    maneuver: int
    bail_out: int


class Mask(Record):
    """For each field of `Action`, in the same order, the choices that are open."""

    speed: Annotated[Array[Flag], len(Speed)]
    turn: Annotated[Array[Flag], TURN_CHOICES]
    climb: Annotated[Array[Flag], len(Climb)]
    shape: Annotated[Array[Flag], len(Shape)]
    target: Annotated[Array[Flag], ENEMY_SLOTS]
    guns: Annotated[Array[Flag], len(Guns)]
    aim: Annotated[Array[Flag], len(Location)]
    defence: Annotated[Array[Flag], len(Defence)]
    missile: Annotated[Array[Flag], 1 + MAX_MISSILE_KINDS]
    strafe: Annotated[Array[Flag], 1 + GROUND_SLOTS]
    maneuver: Annotated[Array[Flag], len(MANEUVER_POINT_CHOICES)]
    bail_out: Annotated[Array[Flag], 2]


class RewardTerms(Record):
    result: Value
    score: Value
    control: Value
    damage_dealt: Value
    damage_taken: Value
    lost: Value
