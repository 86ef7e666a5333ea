"""What seats and watchers are sent, and what is kept from them."""

import hashlib
import json

import pytest
from msgspec.structs import replace

from furball import View, load_scenario
from furball.patch import apply_patch
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, duel


def views_shown(harness, peer):
    view = None
    for message in harness.received[peer]:
        if message["type"] in ("snapshot", "delta"):
            view = message["view"] if "view" in message else apply_patch(view, message["patch"])
            assert view["turn"] == message["turn"]
            yield View.from_data(json.loads(json.dumps(view)), message["events"])


def plain(data):
    return json.loads(json.dumps(data))


def test_watchers_see_everything_once_it_ends():
    harness, _, _ = duel()
    early = harness.watcher()
    harness.play_out()
    *live, last = views_shown(harness, early)
    assert [last] == list(views_shown(harness, harness.watcher())) == harness.replay().views()[-1:]
    assert not any(one.rounds for view in live for one in view.aircraft.values())


@pytest.mark.parametrize("delay", [1, 3, 1_000])
def test_an_all_seeing_watcher_sees_everything_late_and_the_seats_are_told(delay):
    harness, blue, _ = duel(create={"reveal_after_turns": delay})
    assert harness.got(blue, "roster")[-1]["reveal_after_turns"] == delay
    watcher = harness.watcher(all_seeing=True)
    while harness.id in harness.lobby.matches:
        *_, view = views_shown(harness, watcher)
        revealed = any(one.rounds for one in view.aircraft.values())
        assert (view.turn, revealed) == (max(1, harness.game.turn - delay), harness.game.turn > delay)
        if harness.game.turn == 5:
            harness.restart()
            watcher = harness.watcher(all_seeing=True)
            assert [view] == list(views_shown(harness, watcher))
        harness.wait(30)
        harness.answer_order_requests()
    _, *shown = views_shown(harness, watcher)
    assert shown == harness.replay().views()[-len(shown) :]
    assert harness.received[watcher][-1]["type"] == "result"


def test_nobody_sees_everything_unless_the_creator_allowed_it():
    assert LobbyHarness().ask(Peer(), "watch", all_seeing=True)["code"] == "not-allowed"


def test_snapshot_and_patches_equal_a_fresh_view_from_every_joining_turn():
    harness = LobbyHarness("dogfight")
    blue = harness.seated("blue-1")
    harness.start()
    followers = [(blue, "blue", {"seat": "blue-1"})]
    pilot = BUILT_IN_PILOTS["pursuit"].factory()
    while not harness.game.result and harness.game.turn < 15:
        followers.append((Peer(), None, {}))
        harness.ask(followers[-1][0], "watch")
        harness.wait(30)
        harness.answer_order_requests(pilot.order)
        for peer, side, extra in followers:
            view = harness.got(peer, "snapshot")[0]["view"]
            for delta in harness.got(peer, "delta"):
                view = apply_patch(view, delta["patch"])
            assert plain(view) == plain(harness.game.view_data(side) | extra)
    assert len(followers) > 3


def test_spectators_see_no_unspotted_aircraft_and_no_ammunition():
    murk = replace(load_scenario("duel"), visibility=-6)
    harness, _, _ = duel(scenario="murk", scenarios={"murk": murk})
    assert harness.ask(Peer(), "watch")["view"]["aircraft"] == {}
    clear = replace(murk, visibility=2)
    harness, _, _ = duel(scenario="clear", scenarios={"clear": clear})
    aircraft = harness.ask(Peer(), "watch")["view"]["aircraft"]
    assert ["rounds" in one for one in aircraft.values()] == [False, False]


def test_an_unseen_enemys_order_changes_nothing_that_we_are_sent():
    def received(forward):
        murk = replace(load_scenario("duel"), visibility=-6, zone=None)
        harness, blue, red = duel(scenario="murk", scenarios={"murk": murk})
        harness.order(red, "red-1", legs=[{"forward": forward}])
        harness.order(blue, "blue-1", legs=[{"forward": 30}])
        assert harness.game.turn == 2
        return json.dumps(harness.received[blue]).replace(harness.id, "")

    assert received(30) == received(40)


def test_the_secret_is_sent_only_in_the_result_and_fits_its_commitment():
    harness, blue, _ = duel()
    harness.play_out()
    *before, result = harness.received[blue]
    assert result["type"] == "result"
    assert hashlib.sha256(bytes.fromhex(result["secret"])).hexdigest() == harness.created["commitment"]
    assert result["secret"] not in repr([before, harness.log_lines])


def test_events_and_who_has_ordered_go_only_to_those_who_want_them():
    harness = LobbyHarness("dogfight")
    bot, player = harness.seated("blue-1", wants_events=False), harness.seated("blue-2", wants_ordered=True)
    harness.start()
    harness.order(bot, "blue-1")
    seats = harness.got(player, "roster")[-1]["seats"]
    assert [seat.get("ordered") for seat in seats.values()] == [True, False, None, None]
    assert "ordered" not in repr(harness.got(bot, "roster"))
    harness.order(player, "blue-2")
    harness.answer_order_requests()
    assert harness.got(bot, "delta")[0]["events"] == []
    assert "flight" in [event["kind"] for event in harness.got(player, "delta")[0]["events"]]


def test_only_a_client_that_asks_hears_why_its_guns_held_and_the_replay_never_does():
    harness = LobbyHarness()
    blue, red = harness.seated("blue-1", wants_held_fire=True), harness.seated("red-1")
    watcher = harness.watcher()
    while not harness.game.view("blue-1").enemies or harness.game.turn < 3:
        harness.order(blue, "blue-1")
        harness.order(red, "red-1")
    held = harness.got(blue, "delta")[-1]["events"][-1]
    assert (held["kind"], held["unit"], held["target"]) == ("guns-held", "blue-1", "red-1")
    for peer, seat in (blue, "blue-1"), (red, "red-1"):
        preview = harness.ask(peer, "preview", seat=seat, order={"legs": [{"forward": 40}]})["preview"]
        assert ("held_fire" in preview) == (peer is blue)
    harness.play_out()
    assert "held" not in json.dumps([harness.received[red], harness.received[watcher]])
    assert not any("held" in event.kind for view in harness.replay().views() for event in view.events)
