"""The tactician's entry point, which turns a censored battle into an order."""

from furball.jit import compiled, entry_point
from furball.rules.enums import NONE, CommandKind
from furball.rules.radio import command_in_force
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, Order
from furball_agents.pilots.scripted.tactician.assessment import STRAFING_LEVEL, assess_situation
from furball_agents.pilots.scripted.tactician.commands import commanded_intent
from furball_agents.pilots.scripted.tactician.plans import best_plan
from furball_agents.pilots.scripted.tactician.targets import pick_target
from furball_agents.pilots.scripted.tactician.tracks import M_PER_POINT
from furball_agents.pilots.scripted.tactician.weapons import (
    bursts_left,
    flare_would_help,
    order_guns,
    order_strafe,
)
from furball_agents.steering import BAIL_OUT_TURNS, begin_order, turn_then_fly

MIN_RESTART_FACES = 5  # of a d20, for a restart to be worth waiting for


@compiled
def should_bail_out(me: Aircraft) -> bool:
    """Whether to leave a falling aircraft. It leaves a turn sooner if the engine is unlikely to restart."""
    restart_faces = me.crew_card.intelligence + me.crew_card.pilot_bonus - me.engine_damage
    return me.fall_turns <= BAIL_OUT_TURNS + (restart_faces < MIN_RESTART_FACES)


@compiled
def should_withdraw(seen: Battle, me: Aircraft) -> bool:
    """Whether to leave: its guns are empty, and it has no zone, objective role, command or enemy in sight."""
    kind = command_in_force(seen, me)
    if kind != CommandKind.NO_COMMAND and kind != CommandKind.ENGAGE:
        return False
    empty = me.card.gun_group_count > 0 and bursts_left(me) == 0
    return empty and seen.options.zone.radius_cm == 0 and not me.objective and pick_target(seen, me) == NONE


@compiled
def fight(seen: Battle, me: Aircraft, order: Order) -> None:
    """Pick a target, choose the best flight, and order the weapons that suit it."""
    intent = commanded_intent(seen, me)
    unit, climb, situation = intent.unit, intent.climb, assess_situation(seen, me, intent)
    plan = best_plan(seen, me, situation)
    order.target, order.defensive = intent.target, plan.defensive
    if plan.defensive:
        order.flare = flare_would_help(seen, me)
    else:
        order_guns(seen, me, situation, plan, order)
        if unit != NONE and not order_strafe(situation, plan, unit, order) and me.level <= STRAFING_LEVEL:
            climb = 1  # regain height between runs
    turn_then_fly(me, order, plan.steps, int(plan.track.travel_m) // M_PER_POINT, me.level + climb)
    if plan.steps == 0 and plan.speed == me.points:
        order.maneuver_points = 1  # at full speed and straight, a failed roll costs nothing
        order.legs[0].forward += 1


@entry_point
def fly_tactician(battles: Array[Battle], seat: int, seed: int, orders: Array[Order]) -> None:
    seen, order = battles[0], orders[seat]
    me = begin_order(seen, seat, seed, order)
    if me.engine_stalled:
        order.bail_out = should_bail_out(me)
    elif should_withdraw(seen, me):
        turn_then_fly(me, order, 0, me.points, me.level)
    else:
        fight(seen, me, order)
