import pytest

from furball.replay.verify import verify_replay
from furball_server.outbox import Peer
from furball_server.rows import Finish
from tests.server.ladder.club import BANK, ILLEGAL, TURN, WAIT, Club


def test_a_missed_deadline_flies_straight_and_the_third_forfeits():
    club = Club()
    ada, bo = club.pair()
    straight = club.straight(bo)
    for seconds in (TURN + BANK, TURN, TURN):
        club.fly(ada)
        turn = club.game.turn
        club.wait(seconds - 0.01)
        assert len(club.noted("fault")) == turn - 1
        club.wait(0.02)
        club.wait(0)
    [result] = club.got(ada, "result")
    assert (result["winner"], result["reason"], result["turns"]) == ("blue", "forfeit", 2)
    assert club.questions == []
    assert club.got(ada, "roster")[-1]["seats"]["red-1"]["faults"] == 3
    assert club.replay().orders(1)["red-1"] == straight and straight.bursts == 0
    verify_replay(club.replay())
    assert club.scores() == {"ada": (1, 0, 0, 0), "bo": (0, 0, 1, 3)}


@pytest.mark.parametrize("order", [ILLEGAL, {"legs": "none"}, {"wings": 2}])
def test_an_illegal_order_is_one_fault_however_often_it_is_sent_and_settles_the_turn(order):
    club = Club()
    ada, bo = club.pair()
    for turn in (1, 2, 3):
        assert club.ask(ada, "preview", seat="blue-1", order=order)["code"] == "illegal-order"
        club.fly(bo)
        assert club.fly(bo, **order)["code"] == "illegal-order"  # its accepted order stands
        assert club.fly(ada, **order)["code"] == "illegal-order"
        again = club.ask(ada, "order", seat="blue-1", turn=turn, order=order)
        assert again["code"] == ("wrong-turn" if turn < 3 else "match-over")
    assert club.got(bo, "result")[0]["turns"] == 2
    assert club.scores() == {"ada": (0, 0, 1, 3), "bo": (1, 0, 0, 0)}


def test_a_fault_and_its_turn_survive_a_restart():
    club = Club()
    ada, _ = club.pair()
    club.fly(ada, **ILLEGAL)
    club.restart()
    ada, bo = club.pair()
    assert club.fly(ada)["code"] == "wrong-turn"
    club.fly(bo)
    assert club.game.turn == 2
    club.leave(bo)
    assert club.scores() == {"ada": (1, 0, 0, 1), "bo": (0, 0, 1, 0)}


@pytest.mark.parametrize("restart", [False, True])
def test_whoever_walks_away_loses_and_is_never_abandoned(restart):
    club = Club(idle_seconds=0)
    ada = club.queue("ada")
    club.wait(WAIT)
    club.drop(ada)
    if restart:
        club.restart()
    club.wait(1_000_000)
    club.play_out()
    assert club.replay().result.reason == "forfeit"
    assert club.scores() == {"ada": (0, 0, 1, 3)}


def test_two_who_both_walk_away_draw():
    club = Club()
    club.drop(*club.pair())
    club.play_out()
    assert club.scores() == {"ada": (0, 1, 0, 3), "bo": (0, 1, 0, 3)}


def test_a_result_is_in_its_matchs_finish_and_in_no_later_one():
    club = Club()
    ada, bo = club.pair()
    out = club.run(club.lobby.receive, ada, {"type": "leave", "match": club.id})
    [finish] = [row for row in out.rows if isinstance(row, Finish)]
    assert [row.name for row in finish.ladder] == ["ada", "bo"]
    assert (finish.info.names, finish.info.rated) == ({"blue-1": "ada", "red-1": "bo"}, True)
    club.ask(bo, "chat", seat="red-1", text="good game")
    assert club.shelf.done[club.id].ladder == ()
    club.leave(bo)
    club.restart()
    assert club.scores() == {"ada": (0, 0, 1, 0), "bo": (1, 0, 0, 0)}


def test_a_match_flown_to_its_end_counts_and_its_rematch_does_not():
    club = Club()
    ada, bo = club.pair()
    while club.id in club.lobby.matches:
        for peer in (ada, bo):
            if club.id in club.lobby.matches and club.seat(peer) in club.game.awaiting:
                club.fly(peer)
    winner = club.got(ada, "result")[0]["winner"]
    expected = (int(winner == "blue"), int(winner is None), int(winner == "red"), 0)
    for peer in (ada, bo):
        token = club.got(peer, "seated")[0]["token"]
        sequel = club.ask(peer, "rematch", seat=club.seat(peer), token=token)["match"]
    club.id = sequel
    assert "rated" not in club.got(ada, "roster")[-1]
    club.play_out()
    assert club.scores()["ada"] == expected


def test_a_match_that_the_server_cannot_go_on_with_is_not_counted():
    club = Club()
    club.pair()
    club.run(lambda now, out: club.lobby.hangar.give_up(club.match, "failed", out))
    assert club.scores() == {}


@pytest.mark.parametrize("started", [False, True])
def test_nobody_can_interfere(started):
    club = Club()
    ada, other = club.queue("ada"), Peer(name="cy", verified=True)
    club.wait(WAIT if started else 0)
    token = club.got(ada, "seated")[0]["token"]
    for kind, fields in {
        "start": {},
        "pause": {},
        "kick": {"seat": "red-1"},
        "fill": {"seat": "red-1", "pilot": "random"},
    }.items():
        assert club.ask(ada, kind, token=token, **fields)["code"] == "wrong-token"
    assert club.ask(other, "join")["code"] == "not-allowed"
    assert club.ask(other, "watch", all_seeing=True)["code"] == "not-allowed"
    assert club.ask(ada, "move", seat="blue-1", to="red-1")["type"] == "error"
    for stranger in (other, Peer(name="ada")):
        for kind in ("resume", "join"):
            assert club.ask(stranger, kind, seat="blue-1", token=token)["code"] == "needs-token"
    listed = club.send(other, "list", before=None if started else club.id)["matches"]
    assert [(info["rated"], info["open_seats"]) for info in listed] == [(True, [])] * started
    club.ask(club.watcher(), "leave")
    assert club.match.seating.seats["blue-1"].peer is ada
