"""An order, its shot and its danger, in words."""

from furball import Order, Preview, View
from furball.debrief import Forecast
from furball.drawing.symbols import DEGREES_PER_FACING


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
    chance, damage = forecast.shot_chance, forecast.damage_dealt
    return f"{chance:.0%} chance of a shot, for {damage:.1f} damage on average."


def describe_danger(path: Preview, forecast: Forecast) -> str:
    sentences = ["No fire is likely to reach it."]
    if forecast.danger_chance:
        chance, damage = forecast.danger_chance, forecast.damage_taken
        sentences = [f"{chance:.0%} chance of coming under fire, for {damage:.1f} damage on average."]
    if path.blackout_chance:
        sentences.append(f"{path.blackout_chance:.0%} risk of a blackout.")
    certain = {
        "It stalls.": path.stalls,
        "It crashes.": path.crashes,
        "It leaves the arena.": path.leaves_arena,
    }
    return " ".join(sentences + [sentence for sentence, applies in certain.items() if applies])
