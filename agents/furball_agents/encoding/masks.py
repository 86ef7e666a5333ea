"""Action masks, which allow only the choices that can have a useful effect."""

from furball.jit import clear_record, inlined
from furball.limits import MAX_STEPS
from furball.rules.dice_rolls import D20
from furball.rules.enums import NONE
from furball.rules.g_forces import blackout_faces, milligees
from furball.rules.state import Aircraft, Battle
from furball.rules.unit_condition import can_be_flown, needs_order
from furball_agents.encoding.layout import (
    ENEMY_SLOTS,
    GROUND_SLOTS,
    MISSILE_SLOTS,
    TURN_CHOICES,
    ActionGoals,
    ActionMask,
    ClimbChoice,
    DefenceChoice,
    Observation,
)
from furball_agents.steering import least_speed

LOWEST_LEVEL = 1
MASKED_BLACKOUT_FACES = D20 // 2  # an even chance of blacking out


@inlined
def allow_flight_choices(mask: ActionMask, has_target: bool, seen: Battle, me: Aircraft) -> None:
    for choice in range(len(mask.speed)):
        mask.speed[choice] = True
    for choice in range(len(mask.maneuver)):
        mask.maneuver[choice] = True
    for choice in range(len(mask.shape)):
        mask.shape[choice] = True
    for steps in range(1, MAX_STEPS + 1):
        speed = least_speed(me, steps)
        flyable = speed <= me.points and blackout_faces(me, milligees(speed, steps)) < MASKED_BLACKOUT_FACES
        mask.turn[steps] = mask.turn[TURN_CHOICES - steps] = flyable
    climb = mask.climb
    climb[ClimbChoice.TO_TARGET.value], climb[ClimbChoice.TO_ZONE.value] = (
        has_target,
        seen.options.zone.radius_cm > 0,
    )
    climb[ClimbChoice.UP_1.value] = climb[ClimbChoice.UP_5.value] = climb[ClimbChoice.UP_20.value] = (
        me.level < me.card.ceiling
    )
    can_dive = me.level > LOWEST_LEVEL
    climb[ClimbChoice.DOWN_1.value] = climb[ClimbChoice.DOWN_5.value] = climb[ClimbChoice.DOWN_20.value] = (
        can_dive
    )


@inlined
def allow_weapon_choices(
    mask: ActionMask, observation: Observation, goals: ActionGoals, seen: Battle, me: Aircraft
) -> None:
    has_enemy, loaded = goals.enemies[0] != NONE, observation.own.bursts > 0
    for slot in range(1, ENEMY_SLOTS):
        mask.target[slot] = goals.enemies[slot] != NONE
    for choice in range(1, len(mask.guns)):
        mask.guns[choice] = has_enemy and loaded
    for choice in range(1, len(mask.aim)):
        mask.aim[choice] = has_enemy and loaded
    for rack in range(me.card.rack_count):
        mask.missile[1 + rack] = has_enemy and me.racks[rack].count > 0
    threatened = has_enemy or observation.missiles[0].present > 0
    for slot in range(GROUND_SLOTS):
        if goals.ground[slot] != NONE:
            unit = seen.ground[goals.ground[slot]]
            mask.strafe[1 + slot] = loaded and not unit.full_cover
            threatened = threatened or unit.gun_count > 0
    mask.defence[DefenceChoice.DEFENSIVE.value] = threatened
    for slot in range(MISSILE_SLOTS):
        if observation.missiles[slot].infrared > 0:
            mask.defence[DefenceChoice.FLARE.value] = me.flares > 0


@inlined
def allow_only_defaults(mask: ActionMask) -> None:
    clear_record(mask)
    mask.speed[0] = mask.turn[0] = mask.climb[0] = mask.shape[0] = mask.target[0] = mask.guns[0] = True
    mask.aim[0] = mask.defence[0] = mask.missile[0] = mask.strafe[0] = mask.maneuver[0] = True
    mask.bail_out[0] = True


@inlined
def write_mask(
    mask: ActionMask, observation: Observation, goals: ActionGoals, seen: Battle, me: Aircraft
) -> None:
    """Write the mask that goes with an observation. Choice 0 of each head is always allowed."""
    allow_only_defaults(mask)
    mask.bail_out[1] = needs_order(me) and (me.engine_stalled or me.points < me.card.min_speed)
    if can_be_flown(me):
        allow_flight_choices(mask, goals.enemies[0] != NONE or goals.ground[0] != NONE, seen, me)
        allow_weapon_choices(mask, observation, goals, seen, me)
