"""Commands and plans in a hosted match: who hears them, which pilots order again, and what is stored."""

import pytest

from furball import Leg, Order, verify_replay
from furball.game import straight_on
from furball.patch import apply_patch
from furball_server.effects import Peer
from furball_server.match import recovery
from tests.server.lobby_harness import LobbyHarness, token_of

TURNING = Order(legs=[Leg(forward=30, turn=2)], target="red-1")


class Obedient:
    obeys_commands = True


def flight(wingman="obedient", **create):
    """A dogfight in which clients fly blue-1 and red-1, and the pilots have been asked for their orders."""
    harness = LobbyHarness("dogfight", {"fill": wingman} | create, pilots={"obedient": Obedient})
    leader, enemy = (harness.seated(seat, wants_plans=True) for seat in ("blue-1", "red-1"))
    harness.start()
    return harness, leader, enemy


def command(harness, leader, kind, **fields):
    return harness.ask(leader, "command", seat="blue-1", kind=kind, **fields)


def obey(view):
    return TURNING if view.me.command else straight_on(view)


def fly_turn(harness, leader, enemy):
    harness.order(leader, "blue-1")
    harness.order(enemy, "red-1")
    harness.answer_order_requests(obey)


def test_the_team_is_told_at_once_and_every_client_keeps_a_true_view():
    harness = LobbyHarness("dogfight")
    peers = {seat: harness.seated(seat) for seat in harness.game.seats}
    leader, wingman = peers["blue-1"], peers["blue-2"]
    opening = view = harness.got(wingman, "snapshot")[0]["view"]
    for kind, target in [("attack", "red-2"), ("attack", "red-2"), ("cover", None)]:
        assert command(harness, leader, kind, target=target)["type"] == "done"
    assert [message["type"] for message in harness.received[leader][-2:]] == ["radio", "done"]
    first, second = harness.got(wingman, "radio")
    view = apply_patch(apply_patch(view, first["patch"]), second["patch"])
    assert view["aircraft"]["blue-2"]["command"] == {"kind": "cover", "leader": "blue-1", "turn": 1}
    for seat, peer in peers.items():
        harness.order(peer, seat)
    [delta] = harness.got(wingman, "delta")
    true_view = harness.game.view_data("blue") | {"seat": "blue-2"}
    assert apply_patch(view, delta["patch"]) == apply_patch(opening, delta["patch"]) == true_view


def test_other_teams_watchers_listings_and_the_log_cannot_tell_that_there_were_commands():
    def told(kinds):
        harness, leader, enemy = flight(reveal_after_turns=3)
        others = [enemy, harness.watcher(), harness.watcher(all_seeing=True)]
        for kind in kinds:
            harness.answer_order_requests()
            if kind:
                command(harness, leader, kind)
            harness.answer_order_requests()
            harness.ask(enemy, "peek", seat="red-1")
            harness.ask(enemy, "resume", seat="red-1")
            harness.ask(enemy, "recall", seat="red-1", turn=harness.game.turn - 1)
            harness.send(enemy, "list")
            harness.order(leader, "blue-1")
            harness.order(enemy, "red-1")
        assert harness.game.turn == 3
        return repr([[harness.received[peer] for peer in others], harness.log_lines]).replace(harness.id, "")

    assert told(["cover", "form-up"]) == told([None, None])


@pytest.mark.parametrize("has_answered", [True, False])
def test_a_command_just_before_the_last_order_is_obeyed_in_that_turn(has_answered):
    harness, leader, enemy = flight()
    stale = [(request, straight_on(harness.game.view(request.seat))) for request in harness.order_requests]
    harness.order_requests.clear()
    harness.order(enemy, "red-1")
    if has_answered:
        harness.run(harness.lobby.take_pilot_answers, stale)
    command(harness, leader, "form-up")
    harness.order(leader, "blue-1")
    harness.run(harness.lobby.take_pilot_answers, stale)
    assert (harness.game.turn, [request.seat for request in harness.order_requests]) == (1, ["blue-2"])
    harness.answer_order_requests(obey)
    assert (harness.game.turn, harness.game.view("blue-2").me.facing) == (2, 2)


def test_a_pilot_that_does_not_obey_is_not_asked_again_nor_listed_as_obedient():
    harness, leader, _ = flight("pursuit")
    harness.answer_order_requests()
    command(harness, leader, "form-up")
    assert harness.order_requests == []
    listed = harness.send(Peer(), "hello")["obedient_pilots"]
    assert ("obedient" in listed, {"pursuit", "search", "trained"} & set(listed)) == (True, set())


def test_commands_cannot_hold_a_turn_open_past_its_deadline():
    harness, leader, enemy = flight()
    harness.order(leader, "blue-1")
    harness.order(enemy, "red-1")
    harness.wait(31)
    asked = list(harness.order_requests)
    assert command(harness, leader, "cover")["type"] == "done"
    assert harness.order_requests == asked
    harness.answer_order_requests()
    assert harness.game.turn == 2


def test_a_team_that_asks_is_sent_its_own_pilots_plans_whenever_they_change():
    harness, leader, enemy = flight()
    harness.answer_order_requests(obey)
    command(harness, leader, "form-up")
    harness.answer_order_requests(obey)
    straight, thinking, turning = (message["plans"] for message in harness.got(leader, "plans"))
    assert (list(straight), thinking, turning["blue-2"]["target"]) == (["blue-2"], {}, "red-1")
    assert [list(message["plans"]) for message in harness.got(enemy, "plans")] == [["red-2"]]
    assert harness.got(harness.resumed("blue-1"), "plans") == []
    back = Peer(wants_plans=True)
    harness.ask(back, "resume", seat="blue-1", token=token_of("blue-1"))
    assert harness.received[back][-1]["plans"] == turning
    fly_turn(harness, back, enemy)
    flown = harness.game.view("blue-2").me
    assert turning["blue-2"]["path"][-1] == [flown.x_m, flown.y_m, flown.level, flown.facing]


def test_commands_of_past_turns_and_of_the_open_one_come_back_and_end_in_the_replay():
    harness, leader, enemy = flight()
    command(harness, leader, "attack", target="red-2")
    fly_turn(harness, leader, enemy)
    assert harness.game.view("blue-1") == harness.restart().view("blue-1")
    assert harness.game.commands_given() == {}
    command(harness, harness.resumed("blue-1"), "break-off")
    assert harness.game.view("blue-1") == harness.restart().view("blue-1")
    harness.play_out()
    replay = harness.replay()
    verify_replay(replay)
    assert [replay.commands(turn)["blue-2"].kind for turn in (1, 2)] == ["attack", "break-off"]


def test_a_match_flown_again_has_the_commands_of_earlier_turns_only():
    harness, leader, enemy = flight()
    for kind in ("cover", "break-off"):
        command(harness, leader, kind)
        fly_turn(harness, leader, enemy)
    harness.play_out()
    again = harness.ask(leader, "fly-again", seat="blue-1", turn=2, token=token_of("blue-1"))
    harness.id = again["match"]
    aircraft = harness.ask(leader, "resume", seat="blue-1")["view"]["aircraft"]
    assert aircraft["blue-2"]["command"] == {"kind": "cover", "leader": "blue-1", "turn": 1}


def test_a_match_that_new_rules_end_keeps_its_commands(monkeypatch):
    harness, leader, enemy = flight()
    command(harness, leader, "cover")
    fly_turn(harness, leader, enemy)
    monkeypatch.setattr(recovery, "RULES_VERSION", 2)
    harness.restart()
    assert (harness.replay().header.format, list(harness.replay().commands(1))) == (2, ["blue-2"])


def test_a_wrong_command_is_refused_by_name():
    harness, leader, enemy = flight()
    assert command(harness, enemy, "cover")["code"] == "wrong-seat"
    assert command(harness, leader, "dance")["code"] == "bad-message"
    assert command(harness, leader, "cover", to="red-2")["code"] == "illegal-command"
    assert harness.game.commands_given() == {}
