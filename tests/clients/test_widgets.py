from furball import Event, Roll
from furball_clients.terminal.widgets import turn_account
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


def test_a_turns_account_ends_with_what_it_cost():
    assert turn_account(VIEW).plain.endswith("\nTurn 3 cost red-1 9 hp, you 8 hp")


def test_misses_between_others_are_only_in_the_full_account():
    assert "fires at blue-1" in turn_account(VIEW).plain
    assert "fires at blue-2" not in turn_account(VIEW).plain
    assert "fires at blue-2" in turn_account(VIEW, in_full=True).plain
