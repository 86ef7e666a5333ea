from functools import reduce

import pytest

from furball.patch import apply_patch
from furball_server.outbox import Peer
from tests.server.table import Table

BLUE_TOKEN = f"{'blue-1':-<16}"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"scenario": "core/furball/data/scenarios/duel.toml"}, "unknown-scenario"),
        ({"fill": "bot.py:Bot"}, "unknown-pilot"),
        ({"fill": {"green-1": "random"}}, "unknown-seat"),
        ({"turn_seconds": 0.001}, "bad-message"),
    ],
)
def test_a_match_is_made_only_from_what_the_server_offers(fields, code):
    table = Table()
    assert table.send(Peer(), "create", **fields)["code"] == code
    assert len(table.lobby.matches) == 1


def test_joining_balances_the_teams_and_the_list_shows_what_is_left():
    table, peer = Table("dogfight"), Peer()
    assert [table.ask(peer, "join")["seat"] for _ in range(3)] == ["blue-1", "red-1", "blue-2"]
    assert table.ask(Peer(), "join", seat="red-1")["code"] == "seat-taken"
    assert table.ask(peer, "order", seat="red-1", turn=1, order={})["code"] == "not-started"
    [listed] = table.send(peer, "list")["matches"]
    assert (listed["match"], listed["state"], listed["open_seats"]) == (table.id, "waiting", ["red-2"])


def test_only_the_creator_starts_a_match_and_then_nobody_joins():
    table = Table()
    assert table.ask(Peer(), "start", token="guess")["code"] == "wrong-token"
    assert [table.start()["type"] for _ in range(2)] == ["started", "started"]
    assert [question.seat for question in table.questions] == ["blue-1", "red-1"]
    assert table.ask(Peer(), "join")["code"] == "already-started"


@pytest.mark.parametrize("kind", ["join", "watch"])
def test_a_password_guards_seats_and_watching(kind):
    table = Table(create={"password": "tally-ho"})
    assert (
        table.ask(Peer(), kind)["code"] == table.ask(Peer(), kind, password="x")["code"] == "wrong-password"
    )
    assert table.ask(Peer(), kind, password="tally-ho")["type"] in ("seated", "roster")


def test_a_join_with_the_clients_own_token_is_safe_to_repeat():
    table, again = Table(), Peer()
    table.seated("blue-1")
    table.seated("red-1")
    assert table.ask(again, "join", token=BLUE_TOKEN)["seat"] == "blue-1"
    assert table.got(again, "snapshot")[0]["turn"] == 1


def test_resuming_brings_back_the_pending_order_and_the_old_socket_cannot_unseat_it():
    table, new = Table(), Peer()
    old, red = table.seated("blue-1"), table.seated("red-1")
    assert table.ask(new, "resume", seat="red-1", token=BLUE_TOKEN)["code"] == "wrong-token"
    table.order(old, "blue-1", legs=[{"forward": 41}])
    table.wait(10)
    snapshot = table.ask(new, "resume", seat="blue-1", token=BLUE_TOKEN)
    assert (snapshot["order"]["legs"], snapshot["deadline_ms"]) == ([{"forward": 41}], 20_000)
    assert table.got(old, "left")[0]["reason"] == "replaced"
    table.run(table.lobby.disconnect, old)
    table.order(red, "red-1")
    assert (len(table.got(new, "delta")), len(table.got(old, "delta"))) == (1, 0)


def test_a_client_that_drops_at_any_message_and_repeats_it_gets_the_same_match():
    def play(drop_at):
        table, blue = Table(), Peer()
        red = table.seated("red-1")
        steps = [lambda: table.ask(blue, "join", seat="blue-1", token=BLUE_TOKEN)]
        for turn in (1, 2):
            order = {"legs": [{"forward": 40, "turn": turn}]}
            steps.append(lambda t=turn, o=order: table.ask(blue, "order", seat="blue-1", turn=t, order=o))
            steps.append(lambda: table.order(red, "red-1"))
        for number, step in enumerate(steps):
            step()
            if number == drop_at:
                old, blue = blue, table.resumed("blue-1")
                table.drop(old)
                if number in (0, 1, 3):
                    assert step()["type"] != "error"
        view = table.got(blue, "snapshot")[-1]["view"]
        return reduce(apply_patch, [delta["patch"] for delta in table.got(blue, "delta")], view)

    assert [play(drop_at) for drop_at in range(5)] == [play(None)] * 5


def test_a_dropped_seat_is_kept_and_a_left_one_goes_to_its_pilot():
    table = Table()
    blue, red = table.seated("blue-1", name="Ann"), table.seated("red-1")
    table.run(table.lobby.disconnect, blue)
    seat = table.got(red, "roster")[-1]["seats"]["blue-1"]
    assert (seat["name"], seat.get("connected"), table.questions) == ("Ann", None, [])
    assert table.ask(red, "leave")["type"] == "left"
    assert [question.seat for question in table.questions] == ["red-1"]
    assert red.matches == set()


def test_a_finished_match_leaves_memory_and_still_gives_its_result():
    table, late = Table(), Peer()
    table.seated("blue-1")
    table.start()
    table.play_out()
    table.ask(late, "resume", seat="blue-1", token=BLUE_TOKEN)
    assert [message["type"] for message in table.heard[late]] == ["roster", "snapshot", "result"]
    assert (table.lobby.matches, late.matches) == ({}, set())


def test_a_match_expires_only_with_nobody_connected():
    table = Table(idle_seconds=100)
    watcher = table.watcher()
    for peer in (table.creator, watcher):
        table.wait(1_000)
        table.drop(peer)
    table.wait(99)
    assert table.id in table.lobby.matches
    table.wait(1)
    assert (table.lobby.matches, table.shelf.standings, table.shelf.done) == ({}, {}, {})


def test_a_full_server_refuses_a_match_until_one_has_finished():
    table = Table(max_matches=1)
    assert table.send(Peer(), "create")["code"] == "server-full"
    table.start()
    table.play_out()
    assert [table.send(Peer(), "create")["match"]] == list(table.lobby.matches)


def test_a_turn_that_cannot_resolve_ends_only_its_own_match(monkeypatch):
    table = Table()
    other = table.send(Peer(), "create")["match"]
    blue, red = table.seated("blue-1"), table.seated("red-1")
    monkeypatch.setattr(type(table.game), "step", lambda game, orders: 1 / 0)
    table.order(blue, "blue-1")
    table.order(red, "red-1")
    assert table.got(blue, "left")[0]["reason"] == "failed"
    assert table.replay().result.reason == "failed"
    assert list(table.lobby.matches) == [other]
