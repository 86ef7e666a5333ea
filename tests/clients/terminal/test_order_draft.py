from hypothesis import given, settings
from hypothesis import strategies as st

from furball import Game, Leg, load_scenario
from furball_clients.terminal.order_draft import OrderDraft
from furball_clients.terminal.order_options import ORDER_OPTIONS
from tests.clients.views import aircraft, truck, view_of


def draft_for(card="p-51d", ground=None, **changes):
    units = {"blue-1": aircraft(card=card, **changes), "red-1": aircraft("red", y_m=900.0)}
    return OrderDraft.first(view_of(units, ground=ground or {}))


def keys_of(draft):
    return {option.key for option in draft.offered()}


def press(draft, keys):
    for key in keys:
        draft.cycle(key)


def test_only_what_the_aircraft_can_use_is_offered():
    assert keys_of(draft_for()) == set("dbotame")
    assert keys_of(draft_for(rounds=[0, 0])) == set("dme")
    assert keys_of(draft_for("f-86f", ground={"red-g1": truck()})) == set("dbotamelg")
    assert keys_of(draft_for(engine_stalled=True)) == {"e"}


def test_defensive_flying_trades_attacks_for_flares_until_it_is_turned_off():
    draft = draft_for("grav-fighter")
    press(draft, "ladf")
    assert (draft.order.missile, draft.order.aim, draft.order.flare) == (None, None, True)
    press(draft, "d")
    assert (draft.order.missile, draft.order.aim, draft.order.flare) == ("infrared", "engine", False)


def test_turning_and_climbing_at_full_speed_come_out_of_the_forward_points():
    draft = draft_for()
    draft.throttle(500)
    draft.steer(-2)
    draft.climb(10)
    assert draft.order.legs == [Leg(90, -2, 10)]


def test_a_stall_takes_one_more_press():
    draft = draft_for()
    draft.throttle(-500)
    assert draft.order.legs == [Leg(22)]
    draft.throttle(-5)
    assert draft.order.legs == [Leg(17)]


def test_speed_and_gunnery_carry_over_but_turns_and_launches_do_not():
    draft = draft_for("f-86f")
    draft.throttle(10)
    draft.steer(1)
    press(draft, "btlme")
    order = draft.next_turn(draft.view).order
    assert (order.legs, order.bursts, order.target) == ([Leg(85)], 2, "red-1")
    assert (order.missile, order.maneuver_points, order.bail_out) == (None, 0, False)


EDITS = st.sampled_from(
    [
        ("steer", 1),
        ("steer", -1),
        ("throttle", 50),
        ("throttle", -50),
        ("climb", 40),
        ("climb", 1),
    ]
    + [("add_leg",), ("drop_leg",), ("select_leg", 1), ("stretch", -4), ("stretch", 3)]
    + [("cycle", option.key) for option in ORDER_OPTIONS]
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(EDITS, min_size=10, max_size=40), st.booleans())
def test_whatever_is_pressed_the_order_fits_the_points(edits, diving):
    game = Game(load_scenario("duel"), seed=1)
    draft = OrderDraft.first(game.view("blue-1"))
    for change, *arguments in edits:
        getattr(draft, change)(*([-arguments[0]] if diving and change == "climb" else arguments))
    assert game.preview("blue-1", draft.order).speed <= draft.points
