"""Writing a seat's observation and action mask, from nothing but its team's censored battle."""

import math

from furball.jit import clear_record, entry_point, inlined
from furball.limits import CM_PER_LEVEL, CM_PER_POINT, FACINGS
from furball.rules.enums import FIXED_BATTERY, NONE, PILOT, LossCause, Seeker
from furball.rules.geometry import EAST_CM, NORTH_CM, range_cm, squared
from furball.rules.guns import ROUNDS_PER_BURST, linked_guns, longest_range_cm
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, GroundUnit
from furball.rules.unit_condition import can_be_flown, in_play
from furball.rules.victory import WINNING_LEAD
from furball_agents.encoding.layout import (
    ENEMY_SLOTS,
    FRIEND_SLOTS,
    GROUND_SLOTS,
    MISSILE_SLOTS,
    ActionGoals,
    ActionMask,
    AircraftFeatures,
    GroundFeatures,
    MatchFeatures,
    Observation,
    OwnFeatures,
    RelativePosition,
    ZoneFeatures,
)
from furball_agents.encoding.masks import write_mask
from furball_agents.encoding.rewards import control_lead

# For each kind of quantity, the value that `squash` maps to a half.
DISTANCE_CM = 50_000.0
HEIGHT_CM = 10_000.0
SPEED_POINTS = 50.0
FIREPOWER = 10.0
FEW = 2.0
LEVELS = 50.0
CARD_VALUE = 10.0
BURSTS = 10.0
TURNS = 20.0

FAR_CM = 1 << 30  # past any range in the largest arena


@inlined
def squash(value: float, half: float) -> float:
    """Map a value into (-1, 1), keeping detail near zero, so that one scale serves every scenario."""
    return value / (abs(value) + half)


@inlined
def offset_cm(me: Aircraft, x_cm: int, y_cm: int) -> tuple[float, float]:
    """How far a point is ahead and to the right."""
    east, north = (x_cm - me.x_cm) / CM_PER_POINT, (y_cm - me.y_cm) / CM_PER_POINT
    return (
        east * EAST_CM[me.facing] + north * NORTH_CM[me.facing],
        east * NORTH_CM[me.facing] - north * EAST_CM[me.facing],
    )


@inlined
def locate(place: RelativePosition, me: Aircraft, x_cm: int, y_cm: int, altitude_cm: int) -> None:
    """Write the position of a point relative to the aircraft."""
    ahead_cm, right_cm = offset_cm(me, x_cm, y_cm)
    up_cm = float(altitude_cm - me.level * CM_PER_LEVEL)
    level_cm = math.sqrt(ahead_cm * ahead_cm + right_cm * right_cm)
    place.ahead, place.right = squash(ahead_cm, DISTANCE_CM), squash(right_cm, DISTANCE_CM)
    place.up, place.range = squash(up_cm, HEIGHT_CM), squash(level_cm + abs(up_cm), DISTANCE_CM)
    if level_cm > 0:
        place.bearing = math.atan2(right_cm, ahead_cm) / math.pi
        place.bearing_cos, place.bearing_sin = ahead_cm / level_cm, right_cm / level_cm


@inlined
def firepower(guns: int, calibre: int) -> float:
    return squash(float(guns * (calibre + 1)), FIREPOWER)


@inlined
def describe_aircraft(features: AircraftFeatures, me: Aircraft, other: Aircraft) -> None:
    place = features.place
    locate(place, me, other.x_cm, other.y_cm, other.level * CM_PER_LEVEL)
    heading = (other.facing - me.facing) % FACINGS
    cos, sin = NORTH_CM[heading] / CM_PER_POINT, EAST_CM[heading] / CM_PER_POINT
    features.present, features.heading_cos, features.heading_sin = 1.0, cos, sin
    # The facing tables are rounded down, so these stay within 1.
    features.aspect_cos = -place.bearing_cos * cos - place.bearing_sin * sin
    features.aspect_sin = place.bearing_cos * sin - place.bearing_sin * cos
    features.speed = squash(float(other.speed), SPEED_POINTS)
    features.points = squash(float(other.points), SPEED_POINTS)
    features.min_speed = squash(float(other.card.min_speed), SPEED_POINTS)
    features.hp, features.objective = other.hp / other.card.hp, other.objective
    features.in_control, features.in_zone = can_be_flown(other), other.in_zone
    features.has_edge, features.gives_edge = other.edge_over == me.number, me.edge_over == other.number
    guns, calibre = linked_guns(other, 1 << FIXED_BATTERY)
    features.firepower = firepower(guns, calibre)
    features.gunners = squash(float(other.card.battery_count - 1), FEW)


@inlined
def describe_ground_unit(features: GroundFeatures, me: Aircraft, unit: GroundUnit) -> None:
    locate(features.place, me, unit.x_cm, unit.y_cm, unit.level * CM_PER_LEVEL)
    features.present, features.hp, features.objective = 1.0, unit.hp / unit.full_hp, unit.objective
    features.firepower = firepower(unit.gun_count, unit.calibre)


@inlined
def fill_aircraft_slots(observation: Observation, goals: ActionGoals, seen: Battle, me: Aircraft) -> None:
    """Describe the nearest enemies and the nearest friends."""
    left = 0  # a bit for each aircraft yet to be placed
    for index in range(seen.aircraft_count):
        if index != me.number and in_play(seen.aircraft[index]):
            left |= 1 << index
    for slot in range(ENEMY_SLOTS):
        goals.enemies[slot] = NONE
    enemies = friends = 0
    while left != 0 and enemies + friends < ENEMY_SLOTS + FRIEND_SLOTS:
        nearest, nearest_cm = NONE, FAR_CM
        for index in range(seen.aircraft_count):
            distance_cm = range_cm(me, seen.aircraft[index]) if left >> index & 1 else FAR_CM
            if distance_cm < nearest_cm:
                nearest, nearest_cm = index, distance_cm
        left &= ~(1 << nearest)
        other = seen.aircraft[nearest]
        if other.team != me.team and enemies < ENEMY_SLOTS:
            describe_aircraft(observation.enemies[enemies], me, other)
            goals.enemies[enemies] = nearest
            enemies += 1
        elif other.team == me.team and friends < FRIEND_SLOTS:
            describe_aircraft(observation.friends[friends], me, other)
            friends += 1


@inlined
def fill_ground_slots(observation: Observation, goals: ActionGoals, seen: Battle, me: Aircraft) -> None:
    """Describe the nearest enemy ground units. Slot 0 prefers an objective, or its guards would hide it."""
    taken = 0
    for slot in range(GROUND_SLOTS):
        best, best_rank = NONE, FAR_CM
        for index in range(seen.ground_count):
            unit = seen.ground[index]
            if unit.team != me.team and in_play(unit) and not taken >> index & 1:
                rank = range_cm(me, unit) - (FAR_CM if slot == 0 and unit.objective else 0)
                if rank < best_rank:
                    best, best_rank = index, rank
        goals.ground[slot] = best
        if best != NONE:
            taken |= 1 << best
            describe_ground_unit(observation.ground[slot], me, seen.ground[best])


@inlined
def fill_missile_slots(observation: Observation, seen: Battle, me: Aircraft) -> None:
    """Describe the nearest missiles that chase this aircraft.

    A view lists its missiles in no fixed order, so ties are broken by launch turn and launcher.
    """
    last = (-1, NONE, NONE)
    for slot in range(MISSILE_SLOTS):
        best, best_rank = NONE, (FAR_CM * FAR_CM, NONE, NONE)
        for index in range(seen.missile_count):
            missile = seen.missiles[index]
            gap = squared(missile.x_cm - me.x_cm) + squared(missile.y_cm - me.y_cm)
            rank = (gap, missile.launch_turn + 0, missile.launcher + 0)  # adding 0 makes them int64
            if missile.target == me.number and last < rank < best_rank:
                best, best_rank = index, rank
        if best == NONE:
            return
        last, missile, features = best_rank, seen.missiles[best], observation.missiles[slot]
        locate(features.place, me, missile.x_cm, missile.y_cm, missile.altitude_cm)
        launcher = seen.aircraft[missile.launcher]
        features.present, features.infrared = 1.0, launcher.racks[missile.rack].seeker == Seeker.INFRARED


@inlined
def describe_own(own: OwnFeatures, me: Aircraft) -> None:
    own.in_control, own.engine_stalled, own.objective = can_be_flown(me), me.engine_stalled, me.objective
    own.fall_turns = squash(float(me.fall_turns), FEW)
    own.hp, own.pilot_hp = me.hp / me.card.hp, me.crew[PILOT].hp / me.crew_card.hp
    own.points, own.speed = squash(float(me.points), SPEED_POINTS), squash(float(me.speed), SPEED_POINTS)
    own.min_speed = squash(float(me.card.min_speed), SPEED_POINTS)
    own.level = squash(float(me.level), LEVELS)
    own.headroom = squash(float(me.card.ceiling - me.level), LEVELS)
    own.armour_class = squash(float(me.card.armour_class), CARD_VALUE)
    own.tech_level = squash(float(me.card.tech_level), CARD_VALUE)
    own.constitution = squash(float(me.crew_card.constitution), CARD_VALUE)
    own.attack_bonus = squash(float(me.crew_card.attack_bonus), CARD_VALUE)
    guns, calibre = linked_guns(me, 1 << FIXED_BATTERY)
    own.firepower = firepower(guns, calibre)
    own.reach = squash(float(longest_range_cm(calibre)), DISTANCE_CM) if guns > 0 else 0.0
    own.gunners = squash(float(me.card.battery_count - 1), FEW)
    rounds = missiles = 0
    for index in range(me.card.gun_group_count):
        rounds = max(rounds, me.guns[index].rounds)
    for index in range(me.card.rack_count):
        missiles += me.racks[index].count
    own.bursts = squash(float(rounds // ROUNDS_PER_BURST), BURSTS)
    own.missiles, own.flares = squash(float(missiles), FEW), squash(float(me.flares), FEW)


@inlined
def describe_match(match: MatchFeatures, seen: Battle, me: Aircraft) -> None:
    match.turns_left = squash(float(seen.options.turn_limit + 1 - seen.turn), TURNS)
    match.control_lead = min(max(control_lead(seen, me.team) / WINNING_LEAD, -1.0), 1.0)
    friends = enemies = unspotted = 0
    for index in range(seen.aircraft_count):
        other = seen.aircraft[index]
        friends += in_play(other) and other.team == me.team and index != me.number
        enemies += in_play(other) and other.team != me.team
        unspotted += other.lost == LossCause.UNSEEN
    match.friends, match.enemies = squash(float(friends), FEW), squash(float(enemies), FEW)
    match.unspotted = squash(float(unspotted), FEW)
    match.defending = seen.teams[me.team].has_objective
    for team in range(seen.team_count):
        if team != me.team and seen.teams[team].has_objective and not seen.teams[team].out:
            match.attacking = 1.0
    ahead_cm, right_cm = offset_cm(me, 0, 0)
    centre_cm = math.sqrt(ahead_cm * ahead_cm + right_cm * right_cm)
    match.arena_room = squash(seen.options.arena_radius_cm - centre_cm, DISTANCE_CM)
    if centre_cm > 0:
        match.centre_cos, match.centre_sin = ahead_cm / centre_cm, right_cm / centre_cm


@inlined
def describe_zone(features: ZoneFeatures, seen: Battle, me: Aircraft) -> None:
    zone = seen.options.zone
    locate(features.place, me, zone.x_cm, zone.y_cm, (zone.floor + zone.ceiling) // 2 * CM_PER_LEVEL)
    features.present, features.inside, features.radius = (
        1.0,
        me.in_zone,
        squash(float(zone.radius_cm), DISTANCE_CM),
    )
    features.over_floor = squash(float((me.level - zone.floor) * CM_PER_LEVEL), HEIGHT_CM)
    features.under_ceiling = squash(float((zone.ceiling - me.level) * CM_PER_LEVEL), HEIGHT_CM)


@entry_point
def observe(
    censored: Array[Battle],
    seat: int,
    row: int,
    observations: Array[Observation],
    masks: Array[ActionMask],
    goals: Array[ActionGoals],
) -> None:
    """Write one seat's observation, mask and slot units into `row` of each array."""
    seen, observation = censored[0], observations[row]
    me = seen.aircraft[seat]
    clear_record(observation)
    goals[row].station_level = goals[row].station_points = NONE
    describe_own(observation.own, me)
    describe_match(observation.match, seen, me)
    if seen.options.zone.radius_cm > 0:
        describe_zone(observation.zone, seen, me)
    fill_aircraft_slots(observation, goals[row], seen, me)
    fill_ground_slots(observation, goals[row], seen, me)
    fill_missile_slots(observation, seen, me)
    write_mask(masks[row], observation, goals[row], seen, me)
