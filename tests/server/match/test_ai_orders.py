"""Time banks, and the server's pilot taking over a late seat."""

import pytest

from furball import Leg, Order
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, duel, token_of

DAY = 24 * 3600


def miss_a_deadline(harness, blue):
    harness.order(blue, "blue-1")
    harness.wait(30)
    harness.answer_order_requests()


def test_time_past_the_deadline_comes_out_of_the_seats_own_bank():
    harness, blue, red = duel(create={"bank_seconds": 20})
    harness.order(blue, "blue-1")
    harness.wait(45)
    assert harness.ask(Peer(), "resume", seat="blue-1", token=token_of("blue-1"))["bank_ms"] == 20_000
    harness.order(red, "red-1")
    assert harness.got(red, "delta")[0]["bank_ms"] == 5_000
    harness.wait(34.9)
    assert harness.order_requests == []
    harness.wait(0.2)
    assert [request.seat for request in harness.order_requests] == ["red-1"]


def test_nobody_waits_twice_for_a_client_that_has_gone():
    harness, blue, red = duel()
    harness.drop(red)
    miss_a_deadline(harness, blue)
    assert harness.got(blue, "roster")[-1]["seats"]["red-1"]["taken_over"]
    harness.answer_order_requests()
    harness.order(blue, "blue-1")
    assert (harness.game.turn, harness.now) == (3, 30)


@pytest.mark.parametrize(("turn_seconds", "waits"), [(30, [30, 30, 10, 10]), (2, [2, 2, 2, 2])])
def test_a_match_never_runs_away_from_a_client_that_is_connected(turn_seconds, waits):
    harness, blue, _ = duel(turn_seconds=turn_seconds)
    for seconds in waits:
        harness.order(blue, "blue-1")
        harness.wait(seconds - 0.5)
        assert harness.order_requests == []
        harness.wait(0.5)
        harness.answer_order_requests()
    assert harness.game.turn == len(waits) + 1


def test_a_restart_gives_a_late_client_time_to_come_back_after_a_quicker_one():
    harness, blue, _ = duel()
    miss_a_deadline(harness, blue)
    harness.restart()
    harness.order(harness.resumed("blue-1"), "blue-1")
    harness.wait(9.5)
    assert harness.order_requests == []
    harness.wait(0.5)
    assert [request.seat for request in harness.order_requests] == ["red-1"]


def test_the_roster_gives_the_first_missed_turn_until_the_client_orders_again():
    harness, blue, red = duel()
    harness.drop(red)
    miss_a_deadline(harness, blue)
    harness.answer_order_requests()
    harness.order(blue, "blue-1")
    harness.restart()
    red = harness.resumed("red-1")
    assert (harness.game.turn, harness.got(red, "roster")[-1]["seats"]["red-1"]["first_missed_turn"]) == (
        3,
        1,
    )
    harness.order(red, "red-1")
    assert "first_missed_turn" not in harness.got(red, "roster")[-1]["seats"]["red-1"]


def test_an_order_takes_the_seat_back_and_is_flown_in_place_of_its_pilots():
    harness, blue, red = duel()
    miss_a_deadline(harness, blue)
    harness.wait(30)
    harness.answer_order_requests()
    harness.order(red, "red-1", legs=[{"forward": 40, "turn": 1}])
    assert "taken_over" not in harness.got(blue, "roster")[-1]["seats"]["red-1"]
    harness.order(blue, "blue-1")
    assert (harness.game.view("red-1").me.facing, harness.order_requests) == (7, [])


def test_a_resume_takes_the_seat_back_even_if_its_pilot_has_ordered():
    harness, blue, red = duel()
    harness.drop(red)
    miss_a_deadline(harness, blue)
    harness.answer_order_requests()
    harness.resumed("red-1")
    harness.order(blue, "blue-1")
    assert (harness.game.turn, harness.order_requests) == (2, [])


def test_a_turn_a_day_from_a_phone_survives_a_missed_day():
    harness = LobbyHarness(create={"turn_seconds": DAY})
    harness.drop(harness.seated("blue-1"))
    harness.start()
    harness.drop(harness.creator)
    for hours in [23, 24, 1, 23]:
        turn = harness.game.turn
        harness.wait_until(harness.now + hours * 3600 + 60)
        if hours < 24:
            assert harness.ask(Peer(), "peek", seat="blue-1", token=token_of("blue-1"))["owing"]
            phone = harness.resumed("blue-1")
            harness.order(phone, "blue-1")
            harness.answer_order_requests()
            harness.drop(phone)
        assert harness.game.turn == turn + 1


def test_a_built_in_pilot_may_compile_before_its_first_order_only():
    harness = LobbyHarness(create={"fill": "search", "turn_seconds": 1})
    harness.start()
    harness.start_pilots_thinking()
    harness.wait(60)
    harness.answer_order_requests()
    assert (harness.game.turn, harness.logged("pilot failed")) == (2, [])
    harness.start_pilots_thinking()
    harness.wait(1)
    assert len(harness.logged("pilot failed")) == 2


def test_a_pilots_time_limit_leaves_out_its_waits_for_a_thread_and_for_its_answer_to_be_taken():
    harness = LobbyHarness(create={"fill": "pursuit"})
    harness.start()
    harness.wait(100)
    harness.start_pilots_thinking()
    harness.wait(9)
    for request in harness.order_requests:
        harness.run(harness.lobby.set_pilot_clock, request, False)
    harness.wait(100)
    harness.answer_order_requests()
    assert (harness.game.turn, harness.logged("pilot failed")) == (2, [])


def test_the_fill_pilot_flies_a_seat_that_misses_its_deadline():
    harness, blue, red = duel(create={"fill": {"red-1": "random"}})
    harness.order(blue, "blue-1")
    harness.wait(29.9)
    assert harness.order_requests == []
    harness.wait(0.2)
    assert [(request.seat, request.pilot) for request in harness.order_requests] == [("red-1", "random")]
    harness.answer_order_requests()
    assert harness.got(red, "delta")[0]["deadline_ms"] == 30_000
    assert harness.ask(red, "order", seat="red-1", turn=1, order={"legs": []})["code"] == "wrong-turn"


def test_an_order_that_beats_the_fill_pilot_counts_and_the_turn_resolves_once():
    harness, blue, red = duel()
    harness.order(blue, "blue-1")
    harness.wait(30)
    assert harness.order(red, "red-1", legs=[{"forward": 40, "turn": 1}])["type"] == "accepted"
    harness.order(blue, "blue-1")
    harness.answer_order_requests()
    assert (harness.game.turn, harness.game.view("red-1").me.facing) == (2, 7)


@pytest.mark.parametrize("answer", [ValueError("oops"), Order(legs=[Leg(forward=900)]), None])
def test_a_pilot_that_raises_breaks_a_rule_or_hangs_costs_only_its_own_order(answer):
    harness = LobbyHarness()
    blue = harness.seated("blue-1")
    harness.start()
    harness.order(blue, "blue-1")
    if answer is None:
        harness.start_pilots_thinking()
        harness.wait(10)
    else:
        harness.answer_order_requests(lambda view: answer)
    assert (harness.game.turn, harness.game.view("red-1").me.facing) == (2, 6)
    assert [fields["seat"] for what, fields in harness.log_lines if what == "pilot failed"] == ["red-1"]
