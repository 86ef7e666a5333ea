"""Why one order was worse than another. Each sentence compares the numbers of their previews or forecasts."""

import math
from collections.abc import Callable, Iterator

from furball import Order, View
from furball.debrief import AssessedOrder, Forecast
from furball.game import straight_on
from furball.limits import CM_PER_LEVEL, CM_PER_M
from furball.narration import command_words
from furball_agents.debrief.order_search import is_under_command

# The least differences that are worth a reason. Those of forecasts are well above their noise.
LEAST_BLACKOUT_CHANCE = 0.05
LEAST_LOSS_CHANCE = 0.1
LEAST_CHANCE = 0.25
LEAST_DAMAGE, LEAST_NEXT_DAMAGE = 1.5, 2.5
LEAST_ZONE_M = 100
MOST_REASONS = 2
NOISE = 0.03  # two orders' chances may differ by this much through their playouts alone
EXPLAINED_SHARE = 1 / 3  # of an error, which its reasons must reach to stand alone

NO_BETTER_ORDER = "The search found no better order."
NO_SINGLE_REASON = (
    "No shot, risk or control point of this turn or the next explains it: "
    "the better order is only estimated to leave a better position."
)
SMALL_REASON = "That is only part of it: the better order is also estimated to leave a better position."
MAY_BE_NOISE = "A difference this small may be noise."

Reason = tuple[float, str]  # a rough share of a win, which is never shown; and the sentence


def give_reason(
    view: View, flown: AssessedOrder, better: AssessedOrder | None, next_turn: Callable[[Order], Forecast]
) -> str:
    """Say in what the flown order was worse, or that no number shows it.

    `next_turn` forecasts the turn after an order. It is slow, so it is asked only if this turn shows little.
    """
    if better is None:
        return NO_BETTER_ORDER
    reasons = list(_fatal_ends(flown, better))[:1]
    reasons = reasons or [*_risks(view, flown, better), *_shots(view, flown, better), *_points(flown, better)]
    error = better.win_chance - flown.win_chance
    enough = error * EXPLAINED_SHARE
    if sum(weight for weight, _ in reasons) < enough:
        reasons += _next_turn(view, next_turn(flown.order), next_turn(better.order))
        reasons += _distance_from_zone(view, flown, better)
    weightiest = sorted(reasons, reverse=True)[:MOST_REASONS]
    sentences = [reason[1] for reason in reasons if reason in weightiest]  # this turn's before the next's
    if not reasons:
        sentences.append(NO_SINGLE_REASON)
    elif sum(weight for weight, _ in reasons) < enough:
        sentences.append(SMALL_REASON)
    if error < NOISE:
        sentences.append(MAY_BE_NOISE)
    if flown.order == straight_on(view):
        sentences.append("It is the order that a seat gets when it gives none in time.")
    if is_under_command(view) and (command := view.me.command):
        sentences.append(f'Its standing command was "{command_words(command.kind, command.target)}".')
    return " ".join(sentences)


def _fatal_ends(flown: AssessedOrder, better: AssessedOrder) -> Iterator[Reason]:
    if flown.order.bail_out and not better.order.bail_out:
        yield 1.0, "Bailing out gave up an aircraft that was still in the fight."
    if flown.preview.crashes and not better.preview.crashes:
        yield 1.0, "It flew into the ground."
    if flown.preview.leaves_arena and not better.preview.leaves_arena:
        yield 1.0, "It flew out of the arena, which loses the aircraft."


def _risks(view: View, flown: AssessedOrder, better: AssessedOrder) -> Iterator[Reason]:
    path, other_path = flown.preview, better.preview
    if path.stalls and not other_path.stalls:
        yield 1.0, f"It stalled below {view.me.min_speed} forward points, which puts it out of control."
    if (risk := round(path.blackout_chance - other_path.blackout_chance, 2)) >= LEAST_BLACKOUT_CHANCE:
        chances = _chances(path.blackout_chance, other_path.blackout_chance)
        yield risk / 2, f"It pulled {path.gees:.1f} Gs, so its risk of a blackout was {chances}."
    chance, other_chance = flown.forecast.loss_chance, better.forecast.loss_chance
    if (risk := chance - other_chance) >= LEAST_LOSS_CHANCE:
        yield risk / 2, f"Its risk of being lost in this turn was {_chances(chance, other_chance)}."


def _shots(view: View, flown: AssessedOrder, better: AssessedOrder) -> Iterator[Reason]:
    mine, other = flown.forecast, better.forecast
    if (damage := mine.damage_taken - other.damage_taken) >= LEAST_DAMAGE:
        cause = "It was the easier target" if mine.danger_chance else "It was the riskier order"
        if mine.danger_chance - other.danger_chance >= LEAST_CHANCE:
            cause = "It offered the enemy a shot"
        elif mine.danger_chance and better.order.defensive and not flown.order.defensive:
            cause = "It did not fly defensively"
        yield _weight(view, damage), f"{cause}: {_damages('take', mine.damage_taken, other.damage_taken)}."
    if (damage := other.damage_dealt - mine.damage_dealt) >= LEAST_DAMAGE:
        cause = "It had the weaker shot"
        if other.shot_chance - mine.shot_chance >= LEAST_CHANCE:
            cause = "It passed up a shot"
        yield _weight(view, damage), f"{cause}: {_damages('deal', mine.damage_dealt, other.damage_dealt)}."
    if (chance := mine.enemy_edge_chance - other.enemy_edge_chance) >= LEAST_CHANCE:
        chances = _chances(mine.enemy_edge_chance, other.enemy_edge_chance)
        yield chance / 50, f"The enemy's chance of the edge over it was {chances}."
    elif (chance := other.edge_chance - mine.edge_chance) >= LEAST_CHANCE:
        yield chance / 50, f"Its chance of the edge was {_chances(mine.edge_chance, other.edge_chance)}."


def _points(flown: AssessedOrder, better: AssessedOrder) -> Iterator[Reason]:
    cause = "It was in the zone, but" if flown.preview.ends_in_zone else "It ended outside the zone, and"
    if flown.preview.ends_in_zone and flown.order.defensive:
        cause = "A defensive aircraft does not hold the zone, so"
    return _control_points(cause, flown.forecast, better.forecast)


def _control_points(lead: str, mine: Forecast, other: Forecast) -> Iterator[Reason]:
    gained = other.point_chance - mine.point_chance
    conceded = mine.enemy_point_chance - other.enemy_point_chance
    weight = (gained + conceded) / 15
    if gained >= max(conceded, LEAST_CHANCE):
        chances = _chances(mine.point_chance, other.point_chance)
        yield weight, f"{lead} its team's chance of a control point was {chances}."
    elif conceded >= LEAST_CHANCE:
        chances = _chances(mine.enemy_point_chance, other.enemy_point_chance)
        yield weight, f"{lead} the enemy's chance of a control point was {chances}."


def _next_turn(view: View, mine: Forecast, other: Forecast) -> Iterator[Reason]:
    if (damage := mine.damage_taken - other.damage_taken) >= LEAST_NEXT_DAMAGE:
        damages = _damages("take", mine.damage_taken, other.damage_taken)
        yield _weight(view, damage), f"It was exposed for the next turn: {damages}."
    if (damage := other.damage_dealt - mine.damage_dealt) >= LEAST_NEXT_DAMAGE:
        damages = _damages("deal", mine.damage_dealt, other.damage_dealt)
        yield _weight(view, damage), f"It was badly placed for the next turn: {damages}."
    yield from _control_points("In the next turn,", mine, other)


def _distance_from_zone(view: View, flown: AssessedOrder, better: AssessedOrder) -> Iterator[Reason]:
    outside_m, other_m = _outside_zone_m(view, flown), _outside_zone_m(view, better)
    if outside_m - other_m >= LEAST_ZONE_M:
        yield 0.0, f"It ended {outside_m:.0f} m from the zone (the better order: {other_m:.0f} m)."


def _outside_zone_m(view: View, order: AssessedOrder) -> float:
    """Return the distance from the end of an order's path to the zone, or 0 if there is none."""
    zone, end = view.zone, order.preview.path[-1]
    if zone is None or order.preview.ends_in_zone:
        return 0.0
    across_m = max(math.hypot(end.x_m - zone.x_m, end.y_m - zone.y_m) - zone.radius_m, 0)
    levels = max(zone.floor - end.level, end.level - zone.ceiling, 0)
    return math.hypot(across_m, levels * CM_PER_LEVEL / CM_PER_M)


def _weight(view: View, damage: float) -> float:
    return damage / view.cards.aircraft[view.me.card].hp / 2


def _chances(flown: float, better: float) -> str:
    return f"{flown:.0%} (the better order: {better:.0%})"


def _damages(verb: str, flown: float, better: float) -> str:
    amount, other_amount = round(flown) or "no", round(better) or "none"
    return f"it could expect to {verb} {amount} damage (the better order: {other_amount})"
