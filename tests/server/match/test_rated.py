import pytest

from furball.replay.resimulate import verify_replay
from furball_server.effects import Peer
from furball_server.journal.rows import FinishMatch
from tests.server.ladder.ladder_harness import BANK, ILLEGAL, TURN, WAIT, LadderHarness
from tests.server.lobby_harness import deliver


def test_a_missed_deadline_flies_straight_and_the_third_forfeits():
    harness = LadderHarness()
    ada, bo = harness.pair()
    straight = harness.straight(bo)
    for seconds in (TURN + BANK, TURN, TURN):
        harness.fly(ada)
        turn = harness.game.turn
        harness.wait(seconds - 0.01)
        assert len(harness.logged("fault")) == turn - 1
        harness.wait(0.02)
        harness.wait(0)
    [result] = harness.got(ada, "result")
    assert (result["winner"], result["reason"], result["turns"]) == ("blue", "forfeit", 2)
    assert harness.order_requests == []
    assert harness.got(ada, "roster")[-1]["seats"]["red-1"]["faults"] == 3
    assert harness.replay().orders(1)["red-1"] == straight and straight.bursts == 0
    verify_replay(harness.replay())
    assert harness.scores() == {"ada": (1, 0, 0, 0), "bo": (0, 0, 1, 3)}


def test_reading_gets_no_more_time():
    harness = LadderHarness()
    ada, _ = harness.pair()
    harness.ask(ada, "resume", seat="blue-1", reading=True)
    assert harness.ask(ada, "peek", seat="blue-1")["deadline_ms"] == 1000 * TURN


@pytest.mark.parametrize("order", [ILLEGAL, {"legs": "none"}, {"wings": 2}])
def test_an_illegal_order_is_one_fault_however_often_it_is_sent_and_settles_the_turn(order):
    harness = LadderHarness()
    ada, bo = harness.pair()
    for turn in (1, 2, 3):
        assert harness.ask(ada, "preview", seat="blue-1", order=order)["code"] == "illegal-order"
        harness.fly(bo)
        assert harness.fly(bo, **order)["code"] == "illegal-order"  # its accepted order stands
        assert harness.fly(ada, **order)["code"] == "illegal-order"
        again = harness.ask(ada, "order", seat="blue-1", turn=turn, order=order)
        assert again["code"] == ("wrong-turn" if turn < 3 else "match-over")
    assert harness.got(bo, "result")[0]["turns"] == 2
    assert harness.scores() == {"ada": (0, 0, 1, 3), "bo": (1, 0, 0, 0)}


def test_a_fault_and_its_turn_survive_a_restart():
    harness = LadderHarness()
    ada, _ = harness.pair()
    harness.fly(ada, **ILLEGAL)
    harness.restart()
    ada, bo = harness.pair()
    assert harness.fly(ada)["code"] == "wrong-turn"
    harness.fly(bo)
    assert harness.game.turn == 2
    harness.leave(bo)
    assert harness.scores() == {"ada": (1, 0, 0, 1), "bo": (0, 0, 1, 0)}


@pytest.mark.parametrize("restart", [False, True])
def test_whoever_walks_away_loses_and_is_never_abandoned(restart):
    harness = LadderHarness(idle_seconds=0)
    ada = harness.queue("ada")
    harness.wait(WAIT)
    harness.drop(ada)
    if restart:
        harness.restart()
    harness.wait(1_000_000)
    harness.play_out()
    assert harness.replay().result.reason == "forfeit"
    assert harness.scores() == {"ada": (0, 0, 1, 3)}


def test_two_who_both_walk_away_draw():
    harness = LadderHarness()
    harness.drop(*harness.pair())
    harness.play_out()
    assert harness.scores() == {"ada": (0, 1, 0, 3), "bo": (0, 1, 0, 3)}


def test_a_result_is_in_its_matchs_finish_and_in_no_later_one():
    harness = LadderHarness()
    ada, bo = harness.pair()
    effects = harness.run(deliver, harness.lobby, ada, {"type": "leave", "match": harness.id})
    [finish] = [row for row in effects.rows if isinstance(row, FinishMatch)]
    assert [row.name for row in finish.ladder] == ["ada", "bo"]
    assert (finish.info.names, finish.info.rated) == ({"blue-1": "ada", "red-1": "bo"}, True)
    chat = {"type": "chat", "match": harness.id, "seat": "red-1", "text": "good game"}
    assert [row.ladder for row in harness.run(deliver, harness.lobby, bo, chat).rows] == [()]
    harness.leave(bo)
    harness.restart()
    assert harness.scores() == {"ada": (0, 0, 1, 0), "bo": (1, 0, 0, 0)}


def test_a_match_flown_to_its_end_counts_and_its_rematch_does_not():
    harness = LadderHarness()
    ada, bo = harness.pair()
    while harness.id in harness.lobby.matches:
        for peer in (ada, bo):
            if harness.id in harness.lobby.matches and harness.seat(peer) in harness.game.awaiting:
                harness.fly(peer)
    winner = harness.got(ada, "result")[0]["winner"]
    expected = (int(winner == "blue"), int(winner is None), int(winner == "red"), 0)
    for peer in (ada, bo):
        token = harness.got(peer, "seated")[0]["token"]
        rematch = harness.ask(peer, "rematch", seat=harness.seat(peer), token=token)["match"]
    harness.id = rematch
    assert "rated" not in harness.got(ada, "roster")[-1]
    harness.play_out()
    assert harness.scores()["ada"] == expected


def test_a_match_that_the_server_cannot_go_on_with_is_not_counted():
    harness = LadderHarness()
    harness.pair()
    harness.run(lambda now, effects: harness.lobby.registry.abort(harness.match, "failed", effects))
    assert harness.scores() == {}


@pytest.mark.parametrize("started", [False, True])
def test_nobody_can_interfere(started):
    harness = LadderHarness()
    ada, other = harness.queue("ada"), Peer(name="cy", verified=True)
    harness.wait(WAIT if started else 0)
    token = harness.got(ada, "seated")[0]["token"]
    for kind, fields in {
        "start": {},
        "pause": {},
        "kick": {"seat": "red-1"},
        "fill": {"seat": "red-1", "pilot": "random"},
    }.items():
        assert harness.ask(ada, kind, token=token, **fields)["code"] == "wrong-token"
    assert harness.ask(other, "join")["code"] == "not-allowed"
    assert harness.ask(other, "watch", all_seeing=True)["code"] == "not-allowed"
    assert harness.ask(ada, "move", seat="blue-1", to="red-1")["type"] == "error"
    for stranger in (other, Peer(name="ada")):
        for kind in ("resume", "join"):
            assert harness.ask(stranger, kind, seat="blue-1", token=token)["code"] == "needs-token"
    listed = harness.send(other, "list", before=None if started else harness.id)["matches"]
    assert [(info["rated"], info["open_seats"]) for info in listed] == [(True, [])] * started
    harness.ask(harness.watcher(), "leave")
    assert harness.match.seating.seats["blue-1"].peer is ada
