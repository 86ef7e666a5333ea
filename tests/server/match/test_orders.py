"""Orders and previews."""

import pytest

from tests.server.lobby_harness import duel


def test_the_last_order_given_is_the_one_flown():
    harness, blue, red = duel()
    harness.order(blue, "blue-1")
    harness.order(blue, "blue-1", legs=[{"forward": 40.0, "turn": 1}])
    harness.order(red, "red-1")
    assert harness.game.view("blue-1").me.facing == 1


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
    harness, blue, red = duel()
    harness.order(blue, "blue-1", legs=[{"forward": 40, "turn": 1}])
    sound = {"match": harness.id, "seat": "blue-1", "turn": 1, "order": {"legs": [{"forward": 40}]}}
    error = harness.send(blue, "order", **sound | changes)
    assert (error["code"], "rule" in error) == (code, "points" in words)
    assert words in error["message"]
    harness.order(red, "red-1")
    assert harness.game.view("blue-1").me.facing == 1


def test_a_preview_shows_the_path_and_orders_nothing():
    harness, blue, red = duel()
    harness.order(red, "red-1")
    answer = harness.ask(blue, "preview", seat="blue-1", order={"legs": [{"forward": 40}]})
    path = answer["preview"]["path"]
    assert path[-1][1] - path[0][1] == pytest.approx(400)
    assert harness.game.turn == 1
