"""A seat's observation and mask, made from nothing but its team's censored battle."""

import math

from furball.jit import clear_record, entry_point, inlined
from furball.limits import CM_PER_LEVEL
from furball.rules.codes import FIXED_BATTERY, PILOT, Loss
from furball.rules.condition import can_be_flown, in_play
from furball.rules.guns import ROUNDS_PER_BURST, linked_guns, longest_range_cm
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle
from furball.rules.victory import WINNING_LEAD
from furball_agents.encoding.contacts import (
    DISTANCE_CM,
    FEW,
    HEIGHT_CM,
    SPEED_POINTS,
    firepower,
    locate,
    offset_cm,
    sight_aircraft,
    sight_ground,
    sight_missiles,
    squash,
)
from furball_agents.encoding.layout import Mask, Match, Observation, Own, Sights, ZoneSight
from furball_agents.encoding.masks import write_mask
from furball_agents.encoding.rewards import control_lead

# What `squash` maps to a half.
LEVELS = 50.0
CARD_VALUE = 10.0
BURSTS = 10.0
TURNS = 20.0


@inlined
def describe_own(own: Own, me: Aircraft) -> None:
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
def describe_match(match: Match, seen: Battle, me: Aircraft) -> None:
    match.turns_left = squash(float(seen.terms.turn_limit + 1 - seen.turn), TURNS)
    match.control_lead = min(max(control_lead(seen, me.team) / WINNING_LEAD, -1.0), 1.0)
    friends = enemies = unspotted = 0
    for index in range(seen.aircraft_count):
        other = seen.aircraft[index]
        friends += in_play(other) and other.team == me.team and index != me.number
        enemies += in_play(other) and other.team != me.team
        unspotted += other.lost == Loss.UNSEEN
    match.friends, match.enemies = squash(float(friends), FEW), squash(float(enemies), FEW)
    match.unspotted = squash(float(unspotted), FEW)
    match.defending = seen.teams[me.team].has_objective
    for team in range(seen.team_count):
        if team != me.team and seen.teams[team].has_objective and not seen.teams[team].out:
            match.attacking = 1.0
    ahead_cm, right_cm = offset_cm(me, 0, 0)
    centre_cm = math.sqrt(ahead_cm * ahead_cm + right_cm * right_cm)
    match.arena_room = squash(seen.terms.arena_radius_cm - centre_cm, DISTANCE_CM)
    if centre_cm > 0:
        match.centre_cos, match.centre_sin = ahead_cm / centre_cm, right_cm / centre_cm


@inlined
def describe_zone(sight: ZoneSight, seen: Battle, me: Aircraft) -> None:
    zone = seen.terms.zone
    locate(sight.place, me, zone.x_cm, zone.y_cm, (zone.floor + zone.ceiling) // 2 * CM_PER_LEVEL)
    sight.present, sight.inside, sight.radius = 1.0, me.in_zone, squash(float(zone.radius_cm), DISTANCE_CM)
    sight.over_floor = squash(float((me.level - zone.floor) * CM_PER_LEVEL), HEIGHT_CM)
    sight.under_ceiling = squash(float((zone.ceiling - me.level) * CM_PER_LEVEL), HEIGHT_CM)


@entry_point
def observe(
    censored: Array[Battle],
    seat: int,
    row: int,
    observations: Array[Observation],
    masks: Array[Mask],
    sights: Array[Sights],
) -> None:
    seen, observation = censored[0], observations[row]
    me = seen.aircraft[seat]
    clear_record(observation)
    describe_own(observation.own, me)
    describe_match(observation.match, seen, me)
    if seen.terms.zone.radius_cm > 0:
        describe_zone(observation.zone, seen, me)
    sight_aircraft(observation, sights[row], seen, me)
    sight_ground(observation, sights[row], seen, me)
    sight_missiles(observation, seen, me)
    write_mask(masks[row], observation, sights[row], seen, me)
