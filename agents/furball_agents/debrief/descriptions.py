"""An order, its shot and its danger, in words."""

from furball import Order, Preview, View
from furball.debrief import Forecast
from furball.drawing.symbols import DEGREES_PER_FACING


def describe_order(view: View, order: Order, path: Preview, forecast: Forecast) -> str:
    """Describe an order in a few words, as "right 60°, climb 2, speed 14, defensive"."""
    if order.bail_out:
        return "bail out"
    if view.me.engine_stalled:
        return "stay aboard"
    legs = [
        f"{'right' if leg.turn > 0 else 'left'} {abs(leg.turn) * DEGREES_PER_FACING}°"
        if leg.turn
        else f"ahead {leg.forward}"
        for leg in order.legs
        if leg.turn or leg.forward
    ]
    words = [" then ".join(legs) if any(leg.turn for leg in order.legs) else "straight"]
    if climb := sum(leg.climb for leg in order.legs):
        words.append(f"{'climb' if climb > 0 else 'dive'} {abs(climb)}")
    words.append(f"speed {path.speed}")
    fires = forecast.shot_chance > 0  # how it would fire matters only then
    options = {
        "defensive": order.defensive,
        "flare": order.flare,
        "hold fire": order.bursts == 0 and not order.defensive,
        f"target {order.target}": fires and len(view.enemies) > 1 and order.target in view.enemies,
        "1 burst" if order.bursts == 1 else f"{order.bursts} bursts": fires and order.bursts,
        f"fire within {order.open_fire_m} m": fires and order.open_fire_m is not None,
        f"aim at the {order.aim}": fires and order.aim,
        "missile": order.missile,
        f"strafe {order.strafe}": order.strafe in view.ground,
    }
    return ", ".join(words + [word for word, applies in options.items() if applies])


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
