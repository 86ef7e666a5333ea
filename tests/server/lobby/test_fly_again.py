"""Flying a finished match again from one of its positions."""

import pytest
from msgspec.structs import replace

from furball import RULES_VERSION, Game, Replay, ReplayError, View, load_scenario, verify_replay
from furball.dice_secret import EarlierDice, commitment
from furball.game import straight_on
from furball.replay.recorder import Recorder
from furball_server.effects import Peer
from furball_server.lobby import fly_again
from tests.core.replay.recorded_matches import DUEL, edited
from tests.server.lobby_harness import LobbyHarness, guest, token_of

TOKEN = token_of("red-1")
GOLDEN = DUEL.with_name("flown-again-3.furball")


def finished(scenario="duel", **create):
    harness = LobbyHarness(scenario, create | {"fill": "pursuit"})
    harness.start()
    harness.play_out()
    return harness


def enter(harness, turn, seat="red-1", **fields):
    """Fly it again, and make the new match the harness's own. Return the peer and its snapshot."""
    peer = guest("home", key="a-key")
    harness.id = harness.ask(peer, "fly-again", seat=seat, turn=turn, token=TOKEN, **fields)["match"]
    return peer, harness.ask(peer, "resume", seat=seat)


def fly_out(harness, peer, seat="red-1"):
    while harness.id in harness.lobby.matches:
        if seat in harness.game.awaiting:
            harness.order(peer, seat)
        harness.answer_order_requests()
        harness.wait(0)


@pytest.mark.parametrize("turn", [1, 4])
def test_it_opens_the_same_position_with_new_dice_and_has_a_replay_of_its_own(turn):
    harness = finished()
    old = harness.replay()
    peer, snapshot = enter(harness, turn)
    assert View.from_data(snapshot["view"]) == replace(old.view(turn - 1, "red"), seat="red-1", events=[])
    assert snapshot["commitment"] != old.header.commitment
    assert harness.roster(peer)["seats"]["blue-1"]["pilot"] == "pursuit"
    assert harness.send(Peer(), "list")["matches"] == []
    fly_out(harness, peer)
    new = harness.replay()
    verify_replay(new)
    assert new.entries[: turn - 1] == old.entries[: turn - 1]
    assert (new.header.format, new.header.commitment) == (3, snapshot["commitment"])
    assert new.credits()["red-1"] == ("pursuit, then a-key" if turn > 1 else "a-key")
    # The orders are those of the first flight, so only the dice can differ.
    assert new.orders(turn) == old.orders(turn)
    assert [one.events for one in new.entries[turn - 1 :]] != [one.events for one in old.entries[turn - 1 :]]


def test_a_seeded_server_that_restarts_never_gives_it_dice_that_were_used():
    harness = finished()
    first, secrets = harness.id, [harness.game.secret]
    for again, turn, token in [
        (False, 2, TOKEN),
        (False, 2, token_of("other")),
        (False, 1, TOKEN),
        (True, 1, TOKEN),
    ]:
        harness.lobby = type(harness.lobby)(harness.settings, harness.journal)
        request = {"match": harness.id if again else first, "seat": "red-1", "turn": turn, "token": token}
        harness.id = harness.send(peer := Peer(), "fly-again", **request)["match"]
        harness.ask(peer, "resume", seat="red-1", token=token)
        secrets.append(harness.game.secret)
        fly_out(harness, peer)
    assert len(set(secrets)) == len(secrets)


def test_it_survives_a_restart_before_it_is_resumed_and_after():
    harness = finished()
    created = harness.ask(guest("home", key="a-key"), "fly-again", seat="red-1", turn=3, token=TOKEN)
    harness.id = created["match"]
    harness.lobby = type(harness.lobby)(harness.settings, harness.journal)
    assert harness.mine(guest("away", key="a-key"))[harness.id]["owing"] == ["red-1"]
    harness.order(harness.resumed("red-1"), "red-1")
    harness.answer_order_requests()
    view = harness.game.view("red-1")
    assert (view.turn, harness.restart().view("red-1")) == (4, view)
    fly_out(harness, harness.resumed("red-1"))
    verify_replay(harness.replay())


@pytest.mark.parametrize(("second", "last_turns"), [(2, [1]), (4, [3]), (5, [3, 4])])
def test_a_match_that_was_flown_again_can_be_flown_again(second, last_turns):
    harness = finished()
    for turn in (4, second):
        fly_out(harness, enter(harness, turn)[0])
    verify_replay(replay := harness.replay())
    assert [dice.last_turn for dice in replay.header.earlier_dice] == last_turns


def test_commands_given_before_the_position_still_stand():
    harness = LobbyHarness("dogfight", {"fill": "tactician"})
    leader = harness.seated("blue-1")
    harness.start()
    harness.ask(leader, "command", seat="blue-1", kind="cover")
    fly_out(harness, leader, "blue-1")
    peer, snapshot = enter(harness, 2, "blue-1")
    assert snapshot["view"]["aircraft"]["blue-2"]["command"]["kind"] == "cover"
    harness.ask(peer, "command", seat="blue-1", kind="engage")
    fly_out(harness, peer, "blue-1")
    verify_replay(replay := harness.replay())
    assert replay.header.format == 3


def test_the_same_request_gives_the_same_match_whatever_has_become_of_it():
    harness = finished()
    request = {"match": harness.id, "seat": "red-1", "turn": 2, "token": TOKEN}
    first = harness.send(Peer(), "fly-again", **request)
    assert harness.send(Peer(), "fly-again", **request) == first
    harness.id = first["match"]
    peer = harness.resumed("red-1")
    assert harness.send(Peer(), "fly-again", **request) == first
    fly_out(harness, peer)
    assert harness.send(Peer(), "fly-again", **request) == first
    assert (harness.journal.idle_rows, len(harness.journal.done)) == ({}, 2)


def test_it_takes_the_password_and_keeps_it():
    harness = finished(password="pw")
    assert harness.ask(Peer(), "fly-again", seat="red-1", turn=2)["code"] == "wrong-password"
    enter(harness, 2, password="pw")
    assert harness.ask(Peer(), "watch")["code"] == "wrong-password"


@pytest.mark.parametrize(
    ("peer", "fields", "code"),
    [
        ({"may_create": False}, {}, "needs-token"),
        ({}, {"seat": "red-9"}, "unknown-seat"),
        ({}, {"turn": 61}, "wrong-turn"),
    ],
)
def test_a_refusal_leaves_nothing(peer, fields, code):
    harness = finished()
    assert harness.ask(Peer(**peer), "fly-again", **{"seat": "red-1", "turn": 2} | fields)["code"] == code
    assert not harness.journal.idle_rows


def test_a_seat_that_was_out_of_the_fight_is_refused():
    harness = LobbyHarness("dogfight")
    peer = harness.seated("blue-1")
    harness.start()
    order = straight_on(harness.game.view("blue-1")).to_data() | {"bail_out": True}
    harness.ask(peer, "order", seat="blue-1", turn=1, order=order)
    harness.play_out()
    assert harness.ask(peer, "fly-again", seat="blue-1", turn=2)["code"] == "not-awaited"


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("RULES_VERSION", 0, "rules version"), ("MAX_EARLIER_BYTES", 100, "too large")],
)
def test_other_rules_and_huge_matches_say_why_not(monkeypatch, name, value, words):
    harness = finished()
    monkeypatch.setattr(fly_again, name, value)
    assert words in harness.ask(Peer(), "fly-again", seat="red-1", turn=2)["message"]


def test_a_replay_cannot_pass_off_other_dice_as_earlier_ones(tmp_path):
    promised, chosen = bytes(16), EarlierDice(secret="ab" * 16, last_turn=99)
    game = Game(load_scenario("duel"), secret=promised, earlier_dice=[chosen])
    (path := tmp_path / "a.furball").write_bytes(Recorder(game).cut_short("abandoned")[1])
    verify_replay(Replay(path.read_bytes()))
    with pytest.raises(ReplayError, match="does not fit the commitment"):
        verify_replay(Replay(edited(path, 0, "commitment", commitment(promised))))


def test_a_stored_replay_of_a_match_flown_again_verifies():
    replay = Replay(GOLDEN.read_bytes())
    assert (replay.header.format, len(replay.header.earlier_dice)) == (3, 1)
    if replay.rules_version == RULES_VERSION:
        verify_replay(replay)
