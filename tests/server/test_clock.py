"""Time banks, takeover, pause and expiry."""

import pytest

from furball import verify_replay
from furball_server.outbox import Peer
from tests.server.table import Table, duel, token_of

DAY = 24 * 3600


def miss_a_deadline(table, blue):
    table.order(blue, "blue-1")
    table.wait(30)
    table.answer_questions()


def test_time_past_the_deadline_comes_out_of_the_seats_own_bank():
    table, blue, red = duel(create={"bank_seconds": 20})
    table.order(blue, "blue-1")
    table.wait(45)
    assert table.ask(Peer(), "resume", seat="blue-1", token=token_of("blue-1"))["bank_ms"] == 20_000
    table.order(red, "red-1")
    assert table.got(red, "delta")[0]["bank_ms"] == 5_000
    table.wait(34.9)
    assert table.questions == []
    table.wait(0.2)
    assert [question.seat for question in table.questions] == ["red-1"]


def test_nobody_waits_twice_for_a_client_that_has_gone():
    table, blue, red = duel()
    table.drop(red)
    miss_a_deadline(table, blue)
    assert table.got(blue, "roster")[-1]["seats"]["red-1"]["taken_over"]
    table.answer_questions()
    table.order(blue, "blue-1")
    assert (table.game.turn, table.now) == (3, 30)


@pytest.mark.parametrize(("turn_seconds", "waits"), [(30, [30, 30, 10, 10]), (2, [2, 2, 2, 2])])
def test_a_match_never_runs_away_from_a_client_that_is_connected(turn_seconds, waits):
    table, blue, _ = duel(turn_seconds=turn_seconds)
    for seconds in waits:
        table.order(blue, "blue-1")
        table.wait(seconds - 0.5)
        assert table.questions == []
        table.wait(0.5)
        table.answer_questions()
    assert table.game.turn == len(waits) + 1


def test_a_restart_gives_a_late_client_time_to_come_back_after_a_quicker_one():
    table, blue, _ = duel()
    miss_a_deadline(table, blue)
    table.restart()
    table.order(table.resumed("blue-1"), "blue-1")
    table.wait(9.5)
    assert table.questions == []
    table.wait(0.5)
    assert [question.seat for question in table.questions] == ["red-1"]


def test_an_order_takes_the_seat_back_and_is_flown_in_place_of_its_pilots():
    table, blue, red = duel()
    miss_a_deadline(table, blue)
    table.wait(30)
    table.answer_questions()
    table.order(red, "red-1", legs=[{"forward": 40, "turn": 1}])
    assert "taken_over" not in table.got(blue, "roster")[-1]["seats"]["red-1"]
    table.order(blue, "blue-1")
    assert (table.game.view("red-1").me.facing, table.questions) == (7, [])


def test_a_resume_takes_the_seat_back_even_if_its_pilot_has_ordered():
    table, blue, red = duel()
    table.drop(red)
    miss_a_deadline(table, blue)
    table.answer_questions()
    table.resumed("red-1")
    table.order(blue, "blue-1")
    assert (table.game.turn, table.questions) == (2, [])


def test_a_turn_a_day_from_a_phone_survives_a_missed_day():
    table = Table(create={"turn_seconds": DAY})
    table.drop(table.seated("blue-1"))
    table.start()
    table.drop(table.creator)
    for hours in [23, 24, 1, 23]:
        turn = table.game.turn
        for _ in range(hours):
            table.answer_questions()
            table.wait(3600)
        table.answer_questions()
        if hours < 24:
            assert table.ask(Peer(), "peek", seat="blue-1", token=token_of("blue-1"))["owing"]
            phone = table.resumed("blue-1")
            table.order(phone, "blue-1")
            table.drop(phone)
        assert table.game.turn == turn + 1


def test_an_abandoned_match_ends_at_a_deadline_and_keeps_its_replay():
    table, blue, red = duel(create={"turn_seconds": DAY})
    table.wait(100)
    table.drop(blue, red)
    while table.id in table.lobby.matches:
        table.wait(table.lobby.alarm(table.id) - table.now)
        table.answer_questions()
    assert table.now == 4 * DAY
    verify_replay(replay := table.replay())
    assert (replay.result.reason, replay.turns) == ("abandoned", 3)
    assert table.got(table.resumed("red-1"), "result")[0]["reason"] == "abandoned"


def test_a_match_with_no_clock_expires_too():
    table, blue, red = duel(create={"turn_seconds": 0}, idle_seconds=50)
    table.drop(blue, red)
    table.wait(50)
    assert table.replay().turns == 0


def test_a_late_joiner_takes_a_pilots_seat_and_the_match_kept_to_its_clock_for_it():
    table = Table(create={"late_join": True})
    table.start()
    assert table.questions == []
    table.wait(30)
    table.answer_questions()
    assert table.send(Peer(), "list")["matches"][0]["open_seats"] == ["blue-1", "red-1"]
    blue = table.seated("blue-1")
    table.answer_questions()
    red = table.seated("red-1")
    table.order(blue, "blue-1")
    assert (table.got(red, "snapshot")[0]["turn"], table.game.turn) == (2, 2)
    assert table.ask(Peer(), "join")["code"] == "seat-taken"


def test_a_pause_stops_the_clock_and_the_turn():
    table, blue, red = duel()
    table.wait(10)
    table.command("pause")
    table.wait(DAY)
    table.order(blue, "blue-1")
    table.command("pause", paused=False)
    assert [clock.get("deadline_ms") for clock in table.got(red, "clock")] == [None, 20_000]
    table.command("pause")
    table.order(red, "red-1")
    assert (table.game.turn, table.questions) == (1, [])
    table.command("pause", paused=False)
    assert table.game.turn == 2


@pytest.mark.parametrize("paused", [False, True])
def test_a_creator_who_vanishes_strands_nobody(paused):
    table = Table()
    guest = table.seated("blue-1")
    if paused:
        table.start()
        table.command("pause")
    table.wait(DAY)
    table.drop(table.creator)
    assert table.got(guest, "roster")[-1]["starts_in_ms"] == 300_000
    table.wait(300)
    roster = table.got(guest, "roster")[-1]
    assert (roster["state"], "paused" in roster) == ("playing", False)


def test_a_creator_who_resumes_its_seat_is_back():
    table = Table("dogfight")
    table.ask(table.creator, "join", seat="blue-1", token=token_of("blue-1"))
    table.seated("red-1")
    table.restart()
    table.resumed("blue-1")
    table.wait(DAY)
    assert table.match.state == "waiting"


def test_a_built_in_pilot_may_compile_before_its_first_order_only():
    table = Table(create={"fill": "search", "turn_seconds": 1})
    table.start()
    table.wait(60)
    table.answer_questions()
    assert (table.game.turn, table.noted("pilot failed")) == (2, [])
    table.wait(1)
    assert len(table.noted("pilot failed")) == 2
