"""The tactician's use of guns, missiles and flares, once its flight is chosen."""

import math

from furball.jit import compiled
from furball.limits import CM_PER_M, MAX_BURSTS
from furball.rules.dice_rolls import D20, at_half_hp, piloting_asset, task_target
from furball.rules.enums import NONE, HitLocation, Seeker
from furball.rules.g_forces import milligees, strain
from furball.rules.geometry import in_rear_half
from furball.rules.guns import MAX_INCREMENTS, ROUNDS_PER_BURST
from furball.rules.maneuver_contest import EDGE_BONUS
from furball.rules.missiles import rack_of
from furball.rules.state import Aircraft, Battle, Order
from furball_agents.pilots.scripted.tactician.plans import FlightPlan, Situation, needed_to_hit
from furball_agents.pilots.scripted.tactician.tracks import hit_chance, last_shot_m

MEAN_D6 = 3.5
AIMING_CHANCE = 0.75  # above this, doubled damage pays for the -6
STRAFING_SLACK_M = 30
AMMO_SAVING_BURSTS = 2.2  # divided by the bursts left, the least chance that is worth a burst
GOOD_CHANCE = 0.7
FIRING_TIME = 0.4  # of a turn, to get three bursts off
SLACK_INCREMENTS = 2


@compiled
def flare_would_help(seen: Battle, me: Aircraft) -> bool:
    for index in range(seen.missile_count):
        missile = seen.missiles[index]
        if missile.target == me.number and rack_of(seen, missile).seeker == Seeker.INFRARED:
            return me.flares > 0
    return False


@compiled
def evasion_value(seen: Battle, me: Aircraft) -> float:
    """The missile damage that flying defensively is expected to avoid."""
    spared = 0.0
    for index in range(seen.missile_count):
        if seen.missiles[index].target == me.number:
            rack = rack_of(seen, seen.missiles[index])
            decoyed = rack.seeker == Seeker.INFRARED and me.flares > 0
            faces = task_target(piloting_asset(me), max(rack.evasion - decoyed, 0))
            spared += MEAN_D6 * rack.damage_d6 * min(faces, D20) / D20
    return spared


@compiled
def pick_rack(me: Aircraft, enemy: Aircraft) -> int:
    """A loaded rack whose seeker suits the aspect, or else any: a missile launches only if it locks."""
    wanted = Seeker.INFRARED if in_rear_half(enemy, enemy.facing, me) else Seeker.RADAR
    rack = NONE
    for index in range(me.card.rack_count):
        if me.racks[index].count > 0 and (rack == NONE or me.racks[index].seeker == wanted):
            rack = index
    return rack


@compiled
def bursts_left(me: Aircraft) -> int:
    most = 0
    for index in range(me.card.gun_group_count):
        most = max(most, me.guns[index].rounds // ROUNDS_PER_BURST)
    return most


@compiled
def open_fire_m(me: Aircraft, situation: Situation, plan: FlightPlan, needed: int) -> float:
    """The range at which to open fire: the closest part of a pass, and closer as ammunition runs low."""
    stats, theirs = situation.stats, situation.target.track
    least_chance = min(AMMO_SAVING_BURSTS / max(bursts_left(me), 1), GOOD_CHANCE)
    increments = MAX_INCREMENTS
    while increments > 1 and hit_chance(stats, needed, increments * stats.increment_m) < least_chance:
        increments -= 1
    closest_m = last_shot_m(plan.track, theirs) + FIRING_TIME * (plan.track.travel_m + theirs.travel_m)
    closest_m += SLACK_INCREMENTS * stats.increment_m
    return min(increments * stats.increment_m, closest_m if stats.turret_bursts == 0 else math.inf)


@compiled
def order_guns(seen: Battle, me: Aircraft, situation: Situation, plan: FlightPlan, order: Order) -> None:
    order.bursts = MAX_BURSTS
    if order.target != NONE and not situation.strafing:
        enemy, stats = seen.aircraft[order.target], situation.stats
        needed = needed_to_hit(situation, plan.track, strain(milligees(plan.speed, abs(plan.steps))))
        needed -= EDGE_BONUS if me.edge_over == order.target else 0
        order.open_fire_cm = int(open_fire_m(me, situation, plan, needed)) * CM_PER_M
        if hit_chance(stats, needed, 2 * stats.increment_m) > AIMING_CHANCE and not at_half_hp(enemy):
            order.aim = HitLocation.ENGINE
        order.rack = pick_rack(me, enemy)


@compiled
def order_strafe(situation: Situation, plan: FlightPlan, unit: int, order: Order) -> bool:
    """Order a strafe at the last range at which the guns bear. Return False if that is out of reach."""
    range_m = last_shot_m(plan.track, situation.target.track) + STRAFING_SLACK_M
    if range_m > MAX_INCREMENTS * situation.stats.increment_m:
        return False
    order.strafe, order.open_fire_cm = unit, int(max(range_m, situation.stats.increment_m)) * CM_PER_M
    return True
