"""Sentences about orders. Each states numbers from the rules: a preview's, or a forecast's."""

import math
from collections.abc import Iterator

from furball import Order, Preview, View
from furball.debrief import AssessedOrder, Forecast
from furball.drawing.symbols import DEGREES_PER_FACING
from furball.game import straight_on
from furball.limits import CM_PER_LEVEL, CM_PER_M
from furball.narration import command_words
from furball_agents.debrief.order_search import is_under_command

# The least differences between two orders that are worth a reason.
LEAST_RISK = 0.05  # of a blackout, which is exact
LEAST_LOSS_CHANCE = 0.1
LEAST_CHANCE = 0.25
LEAST_DAMAGE = 1.0
LEAST_ZONE_M = 100
MOST_REASONS = 2

NO_BETTER_ORDER = "The search found no better order."
NO_SINGLE_REASON = (
    "This turn's shots, risks and control points do not explain it: "
    "the better order is rated for the position that it leaves."
)

Reason = tuple[float, str]  # a rough share of a win, which only sorts the reasons; and the sentence


def percent(chance: float) -> str:
    return f"{chance:.0%}"


def describe_order(view: View, order: Order, path: Preview) -> str:
    """Describe an order in a few words, as "right 60°, climb 2, speed 14, defensive"."""
    if order.bail_out:
        return "bail out"
    if view.me.engine_stalled:
        return "stay aboard"
    turns = [leg.turn * DEGREES_PER_FACING for leg in order.legs if leg.turn]
    words = [" then ".join(f"{'right' if turn > 0 else 'left'} {abs(turn)}°" for turn in turns) or "straight"]
    if turns and not order.legs[0].turn and order.legs[0].forward:
        words[0] = f"ahead {order.legs[0].forward} then {words[0]}"
    if climb := sum(leg.climb for leg in order.legs):
        words.append(f"{'climb' if climb > 0 else 'dive'} {abs(climb)}")
    words.append(f"speed {path.speed}")
    extras = {
        "defensive": order.defensive,
        "flare": order.flare,
        "hold fire": order.bursts == 0 and not order.defensive,
        f"aim at the {order.aim}": order.aim,
        "missile": order.missile,
        f"strafe {order.strafe}": order.strafe in view.ground,
    }
    return ", ".join(words + [word for word, applies in extras.items() if applies])


def describe_shot(order: Order, forecast: Forecast) -> str:
    if not forecast.shot_chance:
        return "No shot: it flies defensively." if order.defensive else "No shot is likely this turn."
    chance, damage = percent(forecast.shot_chance), forecast.damage_dealt
    return f"{chance} chance of a shot, for {damage:.1f} damage on average."


def describe_danger(path: Preview, forecast: Forecast) -> str:
    sentences = ["No fire is likely to reach it."]
    if forecast.danger_chance:
        chance, damage = percent(forecast.danger_chance), forecast.damage_taken
        sentences = [f"{chance} chance of coming under fire, for {damage:.1f} damage on average."]
    if path.blackout_chance:
        sentences.append(f"{percent(path.blackout_chance)} risk of a blackout.")
    certain = {
        "It stalls.": path.stalls,
        "It crashes.": path.crashes,
        "It leaves the arena.": path.leaves_arena,
    }
    return " ".join(sentences + [sentence for sentence, applies in certain.items() if applies])


def give_reason(view: View, flown: AssessedOrder, better: AssessedOrder | None) -> str:
    """Say in what the flown order was worse, or that no number shows it."""
    if better is None:
        return NO_BETTER_ORDER
    if fatal := _fatal_reason(flown, better):
        return fatal
    reasons = sorted([*_risks(view, flown, better), *_missed_chances(view, flown, better)], reverse=True)
    sentences = [sentence for _, sentence in reasons[:MOST_REASONS]] or [NO_SINGLE_REASON]
    if flown.order == straight_on(view):
        sentences.append("It is the order that a seat gets when it gives none in time.")
    if is_under_command(view) and (command := view.me.command):
        sentences.append(f'Its standing command was "{command_words(command.kind, command.target)}".')
    return " ".join(sentences)


def _fatal_reason(flown: AssessedOrder, better: AssessedOrder) -> str | None:
    if flown.order.bail_out and not better.order.bail_out:
        return "Bailing out gave up an aircraft that was still in the fight."
    if flown.preview.crashes and not better.preview.crashes:
        return "It flew into the ground."
    if flown.preview.leaves_arena and not better.preview.leaves_arena:
        return "It flew out of the arena, which loses the aircraft."
    return None


def _risks(view: View, flown: AssessedOrder, better: AssessedOrder) -> Iterator[Reason]:
    path, other_path, mine, other = flown.preview, better.preview, flown.forecast, better.forecast
    if path.stalls and not other_path.stalls:
        least = view.me.min_speed
        yield (
            1.0,
            f"It stalled, with fewer than {least} forward points, and a stalled aircraft takes no orders.",
        )
    if (risk := round(path.blackout_chance - other_path.blackout_chance, 2)) >= LEAST_RISK:
        chances = _against(path.blackout_chance, other_path.blackout_chance)
        yield risk / 2, f"It pulled {path.gees:.1f} Gs and risked a blackout: {chances}."
    if (risk := mine.loss_chance - other.loss_chance) >= LEAST_LOSS_CHANCE:
        yield (
            risk / 2,
            f"It risked losing the aircraft this turn: {_against(mine.loss_chance, other.loss_chance)}.",
        )
    if (damage := mine.damage_taken - other.damage_taken) >= LEAST_DAMAGE:
        numbers = f"{mine.damage_taken:.1f} damage on average, against {other.damage_taken:.1f}"
        if mine.danger_chance - other.danger_chance >= LEAST_CHANCE:
            numbers = f"{_against(mine.danger_chance, other.danger_chance)}, and {numbers}"
            yield damage / view.me.hp / 2, f"It offered the enemy a shot: {numbers}."
        else:
            how = (
                "flying defensively" if better.order.defensive and not flown.order.defensive else "the other"
            )
            yield damage / view.me.hp / 2, f"It stood to take {numbers} for {how}."
    if (chance := mine.enemy_edge_chance - other.enemy_edge_chance) >= LEAST_CHANCE:
        chances = _against(mine.enemy_edge_chance, other.enemy_edge_chance)
        yield chance / 50, f"It was likelier to give the enemy the edge: {chances}."


def _missed_chances(view: View, flown: AssessedOrder, better: AssessedOrder) -> Iterator[Reason]:
    mine, other = flown.forecast, better.forecast
    if (damage := other.damage_dealt - mine.damage_dealt) >= LEAST_DAMAGE:
        weight = damage / view.cards.aircraft[view.me.card].hp / 2
        numbers = f"{mine.damage_dealt:.1f} damage on average, against {other.damage_dealt:.1f}"
        if other.shot_chance - mine.shot_chance >= LEAST_CHANCE:
            chances = _against(mine.shot_chance, other.shot_chance)
            yield weight, f"It missed a shot: its chance of firing was {chances}, for {numbers}."
        else:
            yield weight, f"Its shot was weaker: {numbers}."
    gained, conceded = (
        other.point_chance - mine.point_chance,
        mine.enemy_point_chance - other.enemy_point_chance,
    )
    how = "It ended outside the zone" if not flown.preview.ends_in_zone else "It did not hold the zone"
    if gained >= max(conceded, LEAST_CHANCE):
        chances = _against(mine.point_chance, other.point_chance)
        yield (gained + conceded) / 15, f"{how}: its team's chance of a control point was {chances}."
    elif conceded >= LEAST_CHANCE:
        chances = _against(mine.enemy_point_chance, other.enemy_point_chance)
        yield (gained + conceded) / 15, f"{how}: the enemy's chance of a control point was {chances}."
    elif (outside_m := _outside_zone_m(view, flown)) - (
        other_m := _outside_zone_m(view, better)
    ) >= LEAST_ZONE_M:
        other_end = f"{other_m:.0f} m from it" if other_m else "inside it"
        yield 0.0, f"It ended {outside_m:.0f} m from the zone; the better order ends {other_end}."
    if (chance := other.edge_chance - mine.edge_chance) >= LEAST_CHANCE:
        yield (
            chance / 50,
            f"It was less likely to win the edge: {_against(mine.edge_chance, other.edge_chance)}.",
        )


def _outside_zone_m(view: View, order: AssessedOrder) -> float:
    """Return the distance from the end of an order's path to the zone, or 0 if there is none."""
    zone, end = view.zone, order.preview.path[-1]
    if zone is None or order.preview.ends_in_zone:
        return 0.0
    across_m = max(math.hypot(end.x_m - zone.x_m, end.y_m - zone.y_m) - zone.radius_m, 0)
    levels = max(zone.floor - end.level, end.level - zone.ceiling, 0)
    return max(math.hypot(across_m, levels * CM_PER_LEVEL / CM_PER_M), 1.0)


def _against(flown_chance: float, better_chance: float) -> str:
    return f"{percent(flown_chance)}, against {percent(better_chance)}"
