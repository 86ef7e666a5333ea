"""Joining, moving, resuming and leaving."""

from functools import reduce

import pytest

from furball.patch import apply_patch
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, duel, guest, token_of

BLUE_TOKEN = f"{'blue-1':-<16}"


def test_a_late_joiner_takes_a_pilots_seat_and_the_match_kept_to_its_clock_for_it():
    harness = LobbyHarness(create={"late_join": True})
    harness.start()
    assert harness.order_requests == []
    harness.wait(30)
    harness.answer_order_requests()
    assert harness.send(Peer(), "list")["matches"][0]["open_seats"] == ["blue-1", "red-1"]
    blue = harness.seated("blue-1")
    harness.answer_order_requests()
    red = harness.seated("red-1")
    harness.order(blue, "blue-1")
    assert (harness.got(red, "snapshot")[0]["turn"], harness.game.turn) == (2, 2)
    assert harness.ask(Peer(), "join")["code"] == "seat-taken"


def test_a_move_keeps_the_token_and_frees_the_seat():
    harness = LobbyHarness("dogfight")
    ann, _ = harness.seated("blue-1"), harness.seated("red-1")
    assert harness.ask(ann, "move", seat="blue-1", to="red-1")["code"] == "seat-taken"
    moved = harness.ask(ann, "move", seat="blue-1", to="red-2")
    assert (moved["seat"], moved["token"]) == ("red-2", token_of("blue-1"))
    harness.seated("blue-1")
    harness.start()
    assert harness.ask(ann, "move", seat="red-2", to="blue-2")["code"] == "already-started"
    assert harness.ask(Peer(), "resume", seat="red-2", token=moved["token"])["type"] == "snapshot"


def test_joining_balances_the_teams_and_the_list_shows_what_is_left():
    harness, peer = LobbyHarness("dogfight"), Peer()
    assert [harness.ask(peer, "join")["seat"] for _ in range(3)] == ["blue-1", "red-1", "blue-2"]
    assert harness.ask(Peer(), "join", seat="red-1")["code"] == "seat-taken"
    assert harness.ask(peer, "order", seat="red-1", turn=1, order={})["code"] == "not-started"
    [listed] = harness.send(peer, "list")["matches"]
    assert (listed["match"], listed["state"], listed["open_seats"]) == (harness.id, "waiting", ["red-2"])


@pytest.mark.parametrize("kind", ["join", "watch"])
def test_a_password_guards_seats_and_watching(kind):
    harness = LobbyHarness(create={"password": "tally-ho"})
    assert (
        harness.ask(Peer(), kind)["code"]
        == harness.ask(Peer(), kind, password="x")["code"]
        == "wrong-password"
    )
    assert harness.ask(Peer(), kind, password="tally-ho")["type"] in ("seated", "roster")


def test_a_join_with_the_clients_own_token_is_safe_to_repeat():
    harness, again = LobbyHarness(), Peer()
    harness.seated("blue-1")
    harness.seated("red-1")
    assert harness.ask(again, "join", token=BLUE_TOKEN)["seat"] == "blue-1"
    assert harness.got(again, "snapshot")[0]["turn"] == 1


def test_resuming_brings_back_the_pending_order_and_the_old_socket_cannot_unseat_it():
    harness, new = LobbyHarness(), Peer()
    old, red = harness.seated("blue-1"), harness.seated("red-1")
    assert harness.ask(new, "resume", seat="red-1", token=BLUE_TOKEN)["code"] == "wrong-token"
    harness.order(old, "blue-1", legs=[{"forward": 41}])
    harness.wait(10)
    snapshot = harness.ask(new, "resume", seat="blue-1", token=BLUE_TOKEN)
    assert (snapshot["order"]["legs"], snapshot["deadline_ms"]) == ([{"forward": 41}], 20_000)
    assert harness.got(old, "left")[0]["reason"] == "replaced"
    harness.run(harness.lobby.disconnect, old)
    harness.order(red, "red-1")
    assert (len(harness.got(new, "delta")), len(harness.got(old, "delta"))) == (1, 0)


def test_a_client_that_drops_at_any_message_and_repeats_it_gets_the_same_match():
    def play(drop_at):
        harness, blue = LobbyHarness(), Peer()
        red = harness.seated("red-1")
        steps = [lambda: harness.ask(blue, "join", seat="blue-1", token=BLUE_TOKEN)]
        for turn in (1, 2):
            order = {"legs": [{"forward": 40, "turn": turn}]}
            steps.append(lambda t=turn, o=order: harness.ask(blue, "order", seat="blue-1", turn=t, order=o))
            steps.append(lambda: harness.order(red, "red-1"))
        for number, step in enumerate(steps):
            step()
            if number == drop_at:
                old, blue = blue, harness.resumed("blue-1")
                harness.drop(old)
                if number in (0, 1, 3):
                    assert step()["type"] != "error"
        view = harness.got(blue, "snapshot")[-1]["view"]
        return reduce(apply_patch, [delta["patch"] for delta in harness.got(blue, "delta")], view)

    assert [play(drop_at) for drop_at in range(5)] == [play(None)] * 5


def test_a_dropped_seat_is_kept_and_a_left_one_goes_to_its_pilot():
    harness = LobbyHarness()
    blue, red = harness.seated("blue-1", name="Ann"), harness.seated("red-1")
    harness.run(harness.lobby.disconnect, blue)
    seat = harness.got(red, "roster")[-1]["seats"]["blue-1"]
    assert (seat["name"], seat.get("connected"), harness.order_requests) == ("Ann", None, [])
    assert harness.ask(red, "leave")["type"] == "left"
    assert [request.seat for request in harness.order_requests] == ["red-1"]
    assert red.matches == set()


def test_sitting_in_a_seat_and_leaving_tells_nothing_of_its_next_pilots_seed():
    harness, seeds = LobbyHarness(), []
    for visitor in (Peer(), Peer()):
        seeds.append(harness.ask(visitor, "join", seat="red-1")["seed"])
        harness.ask(visitor, "leave")
    harness.seated("blue-1")
    harness.start()
    [request] = harness.order_requests
    assert len({*seeds, request.seed}) == 3


def test_a_player_gets_its_seat_on_another_device_and_every_link_keeps_working():
    harness, phone = LobbyHarness("dogfight"), guest("away", "ann")
    first = harness.ask(guest("home", "ann"), "join", seat="red-1")["token"]
    second = harness.ask(phone, "join", rejoin=True)["token"]
    assert harness.ask(phone, "move", seat="red-1", to="blue-2")["token"] == second != first
    for token in (first, second):
        harness.ask(by_link := Peer(), "resume", token=token)
        assert harness.got(by_link, "seated")[0]["seat"] == "blue-2"
    assert harness.ask(guest("home", "bob"), "resume", seat="blue-2")["code"] == "wrong-token"
    assert harness.ask(guest("work", "ann"), "leave", seat="blue-2")["type"] == "left"
    assert (harness.got(by_link, "left")[0]["seat"], harness.match.seating.held()) == ("blue-2", [])


def test_a_seat_that_was_taken_with_no_key_goes_to_the_player_who_has_its_token():
    harness = LobbyHarness()
    harness.ask(harness.creator, "join", seat="blue-1", token=BLUE_TOKEN)
    harness.ask(guest("home", "ann"), "resume", token=BLUE_TOKEN)
    assert harness.mine(guest("away", "ann")) == {harness.id: {"seats": ["blue-1"], "host": True}}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("join", {"token": BLUE_TOKEN}),
        ("move", {"seat": "blue-1", "to": "red-2"}),
        ("leave", {"seat": "blue-1"}),
        ("leave", {}),
        ("resume", {"seat": "blue-1", "token": BLUE_TOKEN}),
        ("chat", {"seat": "blue-1", "text": "hi", "key": "1"}),
        ("fill", {"seat": "red-1", "pilot": "random"}),
        ("start", {}),
        ("quick", {"token": token_of("quick")}),
        ("create", {"token": token_of("create")}),
    ],
)
def test_a_repeated_request_gets_the_same_answer_and_changes_nothing(kind, fields):
    harness = LobbyHarness("dogfight")
    harness.ask(harness.creator, "join", seat="blue-1", token=BLUE_TOKEN)
    first, stored = harness.ask(harness.creator, kind, **fields), dict(harness.journal.stored)
    assert first["type"] != "error"
    assert (harness.ask(harness.creator, kind, **fields), harness.journal.stored) == (first, stored)


def test_a_repeated_last_order_is_for_the_wrong_turn():
    harness, blue, _ = duel()
    harness.play_out()
    last = harness.got(blue, "result")[0]["turns"]
    answers = [harness.ask(blue, "order", seat="blue-1", turn=turn, order={}) for turn in (last, last + 1)]
    assert [answer["code"] for answer in answers] == ["wrong-turn", "match-over"]
