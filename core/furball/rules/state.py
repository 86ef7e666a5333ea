"""The records that hold a match's state. One `Battle` is a whole match; a batch is an array of them."""

from typing import Annotated

import numpy as np

from furball.limits import (
    IMPULSES,
    MAX_AIRCRAFT,
    MAX_CREW,
    MAX_GROUND_UNITS,
    MAX_GUN_GROUPS,
    MAX_LEGS,
    MAX_MISSILE_KINDS,
    MAX_MISSILES,
    MAX_TEAMS,
)
from furball.rules.enums import (
    Calibre,
    Difficulty,
    EndReason,
    EventKind,
    FlightMode,
    HitLocation,
    LossCause,
    Pitch,
    RollOutcome,
    Seeker,
    TermRole,
    TermSource,
)
from furball.rules.record import Array, Record

MAX_TERMS = 12  # a burst's: eight to hit and four of armour class
MAX_BATTERIES = MAX_CREW


class DiceStream(Record):
    """One stream of random numbers."""

    state: np.uint64


class DiceSecret(Record):
    low: np.uint64
    high: np.uint64


class RollTerm(Record):
    """One named number that went into a roll."""

    role: TermRole
    source: TermSource
    amount: int


class Roll(Record):
    count: int
    sides: int
    value: int
    modifier: int  # these three are the sums of the terms in each role
    basis: int
    harder: int
    at_least: int
    at_most: int
    difficulty: int
    second: int
    outcome: RollOutcome
    term_count: int
    terms: Annotated[Array[RollTerm], MAX_TERMS]


class Waypoint(Record):
    x_cm: int
    y_cm: int
    level: int
    facing: int
    pitch: Pitch


class Event(Record):
    kind: EventKind
    audience: int  # a bit for each team
    impulse: int
    unit: int
    target: int
    team: int
    missile_turn: int  # with `unit`, its launcher, this names a missile
    crew_member: int
    amount: int
    detail: int
    place: Waypoint  # a missile's
    roll: Roll


EventLog = Array[Event]


class Leg(Record):
    forward: int
    turn: int
    climb: int


class Order(Record):
    leg_count: int
    maneuver_points: int
    bursts: int
    target: int  # an aircraft's index
    open_fire_cm: int
    aim: HitLocation
    strafe: int  # a ground unit's index
    rack: int  # the rack to launch from
    defensive: bool
    flare: bool
    bail_out: bool
    legs: Annotated[Array[Leg], MAX_LEGS]


class Command(Record):
    """An aircraft's standing command from a teammate. All zeros is none."""

    kind: int  # a CommandKind
    leader: int  # an aircraft's index
    target: int  # a unit's number for ATTACK, and otherwise NONE
    turn: int  # in which it was given


class AircraftCard(Record):
    top_speed: int
    min_speed: int
    ceiling: int
    tech_level: int
    armour_class: int
    hp: int
    crew_count: int
    flares: int
    gun_group_count: int
    battery_count: int
    rack_count: int


class CrewCard(Record):
    card_index: int
    skill: int
    dexterity: int
    intelligence: int
    constitution: int
    hp: int
    pilot_bonus: int
    attack_bonus: int
    pilot_class: bool


class CrewMember(Record):
    hp: int
    aboard: bool


class GunGroup(Record):
    count: int
    calibre: Calibre
    battery: int
    full_rounds: int
    rounds: int


class MissileRack(Record):
    """The missiles of one card that an aircraft carries."""

    card_index: int
    seeker: Seeker
    speed: int
    fuel_turns: int
    min_range_cm: int
    max_range_cm: int
    damage_d6: int
    evasion: Difficulty
    full_count: int
    count: int


class GunBattery(Record):
    """The guns that fire together: all the fixed ones, or one flexible group."""

    bursts_left: int
    reach_cm: int  # NONE when it cannot fire
    target: int  # chosen for this impulse


class AircraftTurnState(Record):
    """The part of an aircraft's state that lasts for one turn only."""

    dice: DiceStream
    private_dice: DiceStream  # for hidden rolls, so that their number does not shift the seen ones
    flight: FlightMode
    strain: int
    initiative: int
    contest_roll: int  # 0 unless its check succeeded
    launch_target: int  # chosen for this impulse, as are the strafing batteries (a bit each)
    strafing_batteries: int
    began_blacked_out: bool
    was_in_control: bool  # these two are as they stood before hits that land together
    was_half_hp: bool
    order: Order
    path_length: int
    path: Annotated[Array[Waypoint], IMPULSES + 1]
    batteries: Annotated[Array[GunBattery], MAX_BATTERIES]


class Unit(Record):
    """The fields that aircraft and ground units share."""

    number: int  # an aircraft's index, or MAX_AIRCRAFT + a ground unit's
    team: int
    card_index: int
    x_cm: int
    y_cm: int
    level: int
    hp: int
    lost: LossCause
    seen_by: int  # a bit for each team
    seen_before: int  # the same, as the turn began
    objective: bool


class Aircraft(Unit):
    defensive: bool
    in_zone: bool
    stalled: bool
    engine_stalled: bool
    burning: bool
    airborne: bool
    facing: int
    pitch: Pitch
    speed: int
    milligees: int
    top_speed: int
    points: int
    engine_quarters: int
    engine_damage: int
    recovery_penalty: int
    blackout_turns: int  # these two count the turns that have not yet begun
    fall_turns: int
    edge_over: int
    flares: int
    command: Command
    card: AircraftCard
    crew_card: CrewCard
    guns: Annotated[Array[GunGroup], MAX_GUN_GROUPS]
    crew: Annotated[Array[CrewMember], MAX_CREW]
    arcs: Annotated[Array[int], MAX_BATTERIES]  # for each battery, a bit for each clock hour (12 is bit 0)
    racks: Annotated[Array[MissileRack], MAX_MISSILE_KINDS]
    turn: AircraftTurnState


class GroundTurnState(Record):
    """The part of a ground unit's state that lasts for one turn only."""

    dice: DiceStream
    target: int  # chosen for this impulse
    has_fired: bool


class GroundUnit(Unit):
    full_cover: bool
    cover: int
    armour_class: int
    full_hp: int
    gun_count: int
    calibre: Calibre
    attack_bonus: int
    turn: GroundTurnState


class Missile(Record):
    launcher: int
    rack: int
    launch_turn: int
    target: int  # NONE once it is gone
    x_cm: int
    y_cm: int
    altitude_cm: int
    fuel_turns: int


class Team(Record):
    aircraft_count: int  # at the start, as are ground_count and has_objective
    ground_count: int
    has_objective: bool
    out: bool
    control_points: int
    score: int
    dice: DiceStream


class Zone(Record):
    radius_cm: int  # 0 for no zone
    x_cm: int
    y_cm: int
    floor: int
    ceiling: int


class ScenarioOptions(Record):
    """The scenario's options, which are fixed for the whole match."""

    turn_limit: int
    arena_radius_cm: int
    visibility: int
    jitter_cm: int
    armour_per_25_mph: bool
    zone: Zone


class Battle(Record):
    """The whole state of one match."""

    turn: int  # the one open for orders or being resolved, from 1
    awaiting: int  # a bit for each aircraft that owes an order
    reason: EndReason
    winner: int
    team_count: int
    aircraft_count: int
    ground_count: int
    missile_count: int
    impulse: int
    event_count: int
    options: ScenarioOptions
    secret: DiceSecret
    teams: Annotated[Array[Team], MAX_TEAMS]
    roll: Roll  # the one being made
    unlogged: Event  # written in place of a log's event when the log is empty
    aircraft: Annotated[Array[Aircraft], MAX_AIRCRAFT]
    ground: Annotated[Array[GroundUnit], MAX_GROUND_UNITS]
    missiles: Annotated[Array[Missile], MAX_MISSILES]
