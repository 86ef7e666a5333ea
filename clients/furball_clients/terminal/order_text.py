"""The cockpit's rows of text about the order being edited."""

from rich.text import Text

from furball import Leg, Order, Preview, View
from furball.drawing.symbols import CAUTION, DANGER, DEGREES_PER_FACING, FAINT, GOOD
from furball.narration import describe_forecast
from furball.protocol import OrderRules
from furball.text import printable
from furball_clients.terminal.order_draft import DEFAULT_ORDER, OrderDraft
from furball_clients.terminal.widgets import key_hint

HIGH_BLACKOUT_RISK = 0.25


def flight_phrases(draft: OrderDraft, preview: Preview | None) -> list[Text]:
    """Describe the draft's legs, and the preview's speed and Gs."""
    if draft.view.me.engine_stalled:
        return [Text("The engine has stalled. Stay and try to restart it, or bail out.", CAUTION)]
    legs = draft.order.legs
    phrases = [
        Text(f" {_describe_leg(leg)} ", f"reverse {CAUTION}" if place == draft.selected else CAUTION)
        for place, leg in enumerate(legs)
    ]
    if preview:
        phrases.append(Text(f"speed {preview.speed}/{draft.points}, {preview.gees:.1f} G"))
        if preview.ends_in_zone:
            phrases.append(Text("ends in the zone", GOOD))
    return phrases


def option_phrases(draft: OrderDraft) -> list[Text]:
    """Describe each option that is offered, with its key."""
    order = draft.order
    phrases = []
    for option in draft.offered():
        value = getattr(order, option.field)
        if value == getattr(DEFAULT_ORDER, option.field):
            phrases.append(key_hint(option.key, option.default_label))
        else:
            phrases.append(
                key_hint(option.key, printable(option.chosen_label.format(value)), f"bold {CAUTION}")
            )
    return phrases


def warnings(view: View, order: Order, preview: Preview) -> list[Text]:
    """Return an order's risks and reminders, the most serious first."""
    risk = preview.blackout_chance
    possible = [
        (preview.crashes, "HITS THE GROUND", DANGER),
        (preview.leaves_arena, "LEAVES THE ARENA AND IS LOST", DANGER),
        (preview.stalls, "STALLS: too few points forward", DANGER),
        (risk > 0, f"blackout risk {risk:.0%}", DANGER if risk >= HIGH_BLACKOUT_RISK else CAUTION),
        (preview.strain > 0, f"strain {preview.strain} spoils your aim", CAUTION),
        (preview.damage_rolls > 0, f"airframe may lose {preview.damage_rolls} hp", CAUTION),
        (order.maneuver_points > 0, f"push succeeds {preview.maneuver_chance:.0%}", CAUTION),
    ]
    risks = [Text(words, style) for holds, words, style in possible if holds]
    notes = risks + reminders(view, order) + held_fire_warnings(order, preview)
    return notes or ([] if order.bail_out else [Text("A safe flight.", FAINT)])


def bail_out_warning(preview: Preview, rules: OrderRules | None) -> Text:
    """Say what an order to bail out will do."""
    if rules and preview.path[-1].level < rules.lowest_bail_out_level:
        return Text(f"TOO LOW TO BAIL OUT: end at level {rules.lowest_bail_out_level} or above", DANGER)
    return Text("YOU WILL ABANDON THE AIRCRAFT", DANGER)


def reminders(view: View, order: Order) -> list[Text]:
    """Say what a chosen weapon needs before it will fire, and how to evade a missile."""
    notes = []
    if order.missile:
        card = view.cards.missiles[order.missile]
        aspect = ", from behind" if card.seeker == "infrared" else ""
        notes.append(f"launches at {card.min_range_m}-{card.max_range_m} m, nose on{aspect}")
    seekers = {view.cards.missiles[it.card].seeker for it in view.missiles.values() if it.target == view.seat}
    if seekers and not order.defensive:
        notes.append("a missile is chasing you: d tries to shake it off")
    if "infrared" in seekers and view.me.flares and not order.flare:
        notes.append(f"against a heat-seeker, {'f' if order.defensive else 'd, then f,'} drops a flare")
    if order.flare and "infrared" not in seekers:
        notes.append("no infrared missile is chasing you, so the flare is wasted")
    return [Text(note, CAUTION) for note in notes]


def held_fire_warnings(order: Order, preview: Preview) -> list[Text]:
    """Warn of each weapon that the server does not expect to fire.

    It leaves out the guns of a player who flies defensively, or is still far off and has chosen no target.
    """
    return [
        Text(describe_forecast(event), CAUTION)
        for event in preview.held_fire
        if not order.defensive
        and not ((event.kind, event.detail) == ("guns-held", "range") and not order.target)
    ]


def _describe_leg(leg: Leg) -> str:
    parts = [f"{leg.forward} forward"]
    if leg.turn:
        parts.append(f"{'right' if leg.turn > 0 else 'left'} {abs(leg.turn) * DEGREES_PER_FACING}°")
    if leg.climb:
        parts.append(f"{'up' if leg.climb > 0 else 'down'} {abs(leg.climb)}")
    return ", ".join(parts)
