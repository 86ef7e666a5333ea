import hashlib
import json
from itertools import permutations

import pytest
from msgspec.structs import replace

from furball import Leg, Order, load_scenario
from furball.patch import apply_patch
from furball_agents.pilots.registry import BUILTIN_PILOTS
from furball_server.outbox import Peer
from tests.server.table import Table, duel


def plain(data):
    return json.loads(json.dumps(data))


def test_a_full_match_starts_unasked_and_turns_once_everyone_has_ordered():
    table, blue, red = duel()
    [snapshot] = table.got(blue, "snapshot")
    assert (snapshot["turn"], snapshot["deadline_ms"], snapshot["view"]["seat"]) == (1, 30_000, "blue-1")
    assert "events" not in snapshot["view"]
    heard_by_red = len(table.heard[red])
    assert table.order(blue, "blue-1")["type"] == "accepted"
    assert len(table.heard[red]) == heard_by_red
    table.order(red, "red-1")
    assert [delta["turn"] for delta in table.got(blue, "delta")] == [2]
    assert table.questions == []


def test_the_last_order_given_is_the_one_flown():
    table, blue, red = duel()
    table.order(blue, "blue-1")
    table.order(blue, "blue-1", legs=[{"forward": 40.0, "turn": 1}])
    table.order(red, "red-1")
    assert table.game.view("blue-1").me.facing == 1


def test_any_arrival_order_gives_one_turn():
    turns = []
    for seats in list(permutations(["blue-1", "blue-2", "red-1", "red-2"]))[::5]:
        table = Table("dogfight")
        peers = {seat: table.seated(seat) for seat in seats}
        for seat in seats:
            table.order(peers[seat], seat)
        [delta] = table.got(peers["red-1"], "delta")
        turns.append((delta["patch"], delta["events"]))
    assert all(turn == turns[0] for turn in turns)


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"seat": "red-1"}, "wrong-seat", "red-1"),
        ({"seat": "green-1"}, "unknown-seat", "blue-1, red-1"),
        ({"turn": 2}, "wrong-turn", "turn 2, but turn 1"),
        ({"order": {"legs": [{"forward": 900}]}}, "illegal-order", "900 points ordered"),
        ({"order": {"legs": [], "burst": 1}}, "illegal-order", "`burst`"),
        ({"order": []}, "bad-message", "order"),
        ({"match": "1-none"}, "unknown-match", "1-none"),
        ({"match": "2-none"}, "wrong-node", "node 2"),
    ],
)
def test_a_refused_order_names_its_cause_and_leaves_the_pending_one(changes, code, words):
    table, blue, red = duel()
    table.order(blue, "blue-1", legs=[{"forward": 40, "turn": 1}])
    sound = {"match": table.id, "seat": "blue-1", "turn": 1, "order": {"legs": [{"forward": 40}]}}
    error = table.send(blue, "order", **sound | changes)
    assert (error["code"], "rule" in error) == (code, "points" in words)
    assert words in error["message"]
    table.order(red, "red-1")
    assert table.game.view("blue-1").me.facing == 1


def test_a_preview_shows_the_path_and_orders_nothing():
    table, blue, red = duel()
    table.order(red, "red-1")
    answer = table.ask(blue, "preview", seat="blue-1", order={"legs": [{"forward": 40}]})
    path = answer["preview"]["path"]
    assert path[-1][1] - path[0][1] == pytest.approx(400)
    assert table.game.turn == 1


def test_the_fill_pilot_flies_a_seat_that_misses_its_deadline():
    table, blue, red = duel(create={"fill": {"red-1": "random"}})
    table.order(blue, "blue-1")
    table.wait(29.9)
    assert table.questions == []
    table.wait(0.2)
    assert [(question.seat, question.pilot) for question in table.questions] == [("red-1", "random")]
    table.answer_questions()
    assert table.got(red, "delta")[0]["deadline_ms"] == 30_000
    assert table.ask(red, "order", seat="red-1", turn=1, order={"legs": []})["code"] == "wrong-turn"


def test_an_order_that_beats_the_fill_pilot_counts_and_the_turn_resolves_once():
    table, blue, red = duel()
    table.order(blue, "blue-1")
    table.wait(30)
    assert table.order(red, "red-1", legs=[{"forward": 40, "turn": 1}])["type"] == "accepted"
    table.order(blue, "blue-1")
    table.answer_questions()
    assert (table.game.turn, table.game.view("red-1").me.facing) == (2, 7)


@pytest.mark.parametrize("answer", [ValueError("oops"), Order(legs=[Leg(forward=900)]), None])
def test_a_pilot_that_raises_breaks_a_rule_or_hangs_costs_only_its_own_order(answer):
    table = Table()
    blue = table.seated("blue-1")
    table.start()
    table.order(blue, "blue-1")
    if answer is None:
        table.wait(10)
    else:
        table.answer_questions(lambda view: answer)
    assert (table.game.turn, table.game.view("red-1").me.facing) == (2, 6)
    assert [fields["seat"] for what, fields in table.notes if what == "pilot failed"] == ["red-1"]


def test_without_a_clock_a_match_waits():
    table, blue, _ = duel(create={"turn_seconds": 0})
    table.wait(1e7)
    assert "deadline_ms" not in table.got(blue, "snapshot")[0]
    assert (table.game.turn, table.questions) == (1, [])


def test_snapshot_and_patches_equal_a_fresh_view_from_every_joining_turn():
    table = Table("dogfight")
    blue = table.seated("blue-1")
    table.start()
    followers = [(blue, "blue", {"seat": "blue-1"})]
    pilot = BUILTIN_PILOTS["pursuit"]()
    while not table.game.result and table.game.turn < 15:
        followers.append((Peer(), None, {}))
        table.ask(followers[-1][0], "watch")
        table.wait(30)
        table.answer_questions(pilot.order)
        for peer, side, extra in followers:
            view = table.got(peer, "snapshot")[0]["view"]
            for delta in table.got(peer, "delta"):
                view = apply_patch(view, delta["patch"])
            assert plain(view) == plain(table.game.view_data(side) | extra)
    assert len(followers) > 3


def test_spectators_see_no_unspotted_aircraft_and_no_ammunition():
    murk = replace(load_scenario("duel"), visibility=-6)
    table, _, _ = duel(scenario="murk", scenarios={"murk": murk})
    assert table.ask(Peer(), "watch")["view"]["aircraft"] == {}
    clear = replace(murk, visibility=2)
    table, _, _ = duel(scenario="clear", scenarios={"clear": clear})
    aircraft = table.ask(Peer(), "watch")["view"]["aircraft"]
    assert ["rounds" in one for one in aircraft.values()] == [False, False]


def test_an_unseen_enemys_order_changes_nothing_that_we_are_sent():
    def heard(forward):
        murk = replace(load_scenario("duel"), visibility=-6, zone=None)
        table, blue, red = duel(scenario="murk", scenarios={"murk": murk})
        table.order(red, "red-1", legs=[{"forward": forward}])
        table.order(blue, "blue-1", legs=[{"forward": 30}])
        assert table.game.turn == 2
        return json.dumps(table.heard[blue]).replace(table.id, "")

    assert heard(30) == heard(40)


def test_the_secret_is_sent_only_in_the_result_and_fits_its_commitment():
    table, blue, _ = duel()
    table.play_out()
    *before, result = table.heard[blue]
    assert result["type"] == "result"
    assert hashlib.sha256(bytes.fromhex(result["secret"])).hexdigest() == table.created["commitment"]
    assert result["secret"] not in repr([before, table.notes])
    assert table.ask(blue, "order", seat="blue-1", turn=1, order={"legs": []})["code"] == "match-over"


def test_events_and_who_has_ordered_go_only_to_those_who_want_them():
    table = Table("dogfight")
    bot, player = table.seated("blue-1", wants_events=False), table.seated("blue-2", wants_ordered=True)
    table.start()
    table.order(bot, "blue-1")
    seats = table.got(player, "roster")[-1]["seats"]
    assert [seat.get("ordered") for seat in seats.values()] == [True, False, None, None]
    assert "ordered" not in repr(table.got(bot, "roster"))
    table.order(player, "blue-2")
    table.answer_questions()
    assert table.got(bot, "delta")[0]["events"] == []
    assert "flight" in [event["kind"] for event in table.got(player, "delta")[0]["events"]]


def test_sitting_in_a_seat_and_leaving_tells_nothing_of_its_next_pilots_seed():
    table, seeds = Table(), []
    for visitor in (Peer(), Peer()):
        seeds.append(table.ask(visitor, "join", seat="red-1")["seed"])
        table.ask(visitor, "leave")
    table.seated("blue-1")
    table.start()
    [question] = table.questions
    assert len({*seeds, question.seed}) == 3
