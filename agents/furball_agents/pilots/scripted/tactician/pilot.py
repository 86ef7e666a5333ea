"""From a censored battle to the tactician's order."""

from furball.jit import compiled, entry_point
from furball.rules.codes import NONE
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, Order
from furball_agents.steering import LAST_CHANCE_TURNS, take_controls, turn_then_fly
from furball_agents.pilots.scripted.tactician.plans import best_plan
from furball_agents.pilots.scripted.tactician.situation import (
    STRAFING_LEVEL,
    ground_job,
    size_up_situation,
    wanted_climb,
)
from furball_agents.pilots.scripted.tactician.targets import pick_target
from furball_agents.pilots.scripted.tactician.tracks import M_PER_POINT
from furball_agents.pilots.scripted.tactician.weapons import bursts_left, flare_would_help, order_guns, order_strafe

RESTART_WORTH_TRYING = 5  # faces of a d20


@compiled
def should_bail_out(me: Aircraft) -> bool:
    restart_faces = me.crew_card.intelligence + me.crew_card.pilot_bonus - me.engine_damage
    return me.fall_turns <= LAST_CHANCE_TURNS + (restart_faces < RESTART_WORTH_TRYING)


@compiled
def should_go_home(seen: Battle, me: Aircraft) -> bool:
    """With empty guns and no zone to hold, only ground fire is left to stay for."""
    empty = me.card.gun_group_count > 0 and bursts_left(me) == 0
    return empty and seen.terms.zone.radius_cm == 0 and not me.objective and pick_target(seen, me) == NONE


@compiled
def fight(seen: Battle, me: Aircraft, order: Order) -> None:
    target = pick_target(seen, me)
    unit = ground_job(seen, me, target)
    climb = wanted_climb(seen, me, target, unit != NONE)
    situation = size_up_situation(seen, me, target, unit, climb)
    plan = best_plan(seen, me, situation)
    order.target, order.defensive = target, plan.defensive
    if plan.defensive:
        order.flare = flare_would_help(seen, me)
    else:
        order_guns(seen, me, situation, plan, order)
        if unit != NONE and not order_strafe(situation, plan, unit, order) and me.level <= STRAFING_LEVEL:
            climb = 1  # win back height between runs
    turn_then_fly(me, order, plan.steps, int(plan.track.travel_m) // M_PER_POINT, me.level + climb)
    if plan.steps == 0 and plan.speed == me.points:
        order.maneuver_points = 1  # flat out, a failed try costs nothing
        order.legs[0].forward += 1


@entry_point
def fly_tactician(battles: Array[Battle], seat: int, seed: int, orders: Array[Order]) -> None:
    seen, order = battles[0], orders[seat]
    me = take_controls(seen, seat, seed, order)
    if me.engine_stalled:
        order.bail_out = should_bail_out(me)
    elif should_go_home(seen, me):
        turn_then_fly(me, order, 0, me.points, me.level)
    else:
        fight(seen, me, order)
