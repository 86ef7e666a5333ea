from furball import Event, Roll
from furball_clients.terminal.widgets import missed_turns, turn_summary
from tests.clients.views import aircraft, view_of

MISS = Roll(dice="1d20", value=3, at_least=14, outcome="failure")
EVENTS = [
    Event(kind="burst", impulse=1, unit="red-1", target="blue-1", amount=200, roll=MISS),
    Event(kind="burst", impulse=1, unit="red-1", target="blue-2", amount=300, roll=MISS),
    Event(kind="damage", impulse=2, unit="blue-2", target="red-1", amount=9),
    Event(kind="damage", impulse=3, unit="red-1", target="blue-1", amount=7),
    Event(kind="airframe-stress", impulse=11, unit="blue-1", amount=1),
]
VIEW = view_of({"blue-1": aircraft(), "blue-2": aircraft(), "red-1": aircraft("red")}, turn=4, events=EVENTS)


def test_a_turns_summary_ends_with_its_damage():
    assert turn_summary(VIEW).plain.endswith("\nTurn 3 cost red-1 9 hp, you 8 hp")


def test_misses_between_others_are_only_in_the_full_summary():
    assert "fires at blue-1" in turn_summary(VIEW).plain
    assert "fires at blue-2" not in turn_summary(VIEW).plain
    assert "fires at blue-2" in turn_summary(VIEW, in_full=True).plain


def test_a_pilot_who_comes_round_is_told_which_turns_went_by():
    awake = view_of({"blue-1": aircraft()}, turn=6, awaiting=["blue-1"])
    out = [view_of({"blue-1": aircraft(blackout_turns=6 - turn)}, turn=turn, awaiting=[]) for turn in (4, 5)]
    assert missed_turns([VIEW, *out], awake).startswith("You were blacked out for turns 4 to 5.")
    assert missed_turns([VIEW, out[1]], awake).startswith("You were blacked out for turn 5.")
    assert missed_turns([VIEW, out[0]], out[1]) is None
    assert missed_turns([*out, awake], awake) is None
