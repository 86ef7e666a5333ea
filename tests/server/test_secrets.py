"""Rule 10.5 over the wire: two hosted matches that differ only in a secret send the other team the same."""

import json

import pytest

from tests.core.rules.staged_match import Match
from tests.server.lobby_harness import duel


def sent_to_red(staged, order):
    harness, blue, red = duel()
    harness.start()
    Match(game=harness.game).stage("blue-1", **staged)
    harness.received.clear()
    for _ in range(2):
        assert harness.order(blue, "blue-1", **order)["type"] == "accepted"
        returning = harness.resumed("red-1")
        assert harness.order(returning, "red-1")["type"] == "accepted"
        harness.received[red] += harness.received[returning]
    assert len(harness.got(red, "delta")) == 2
    return json.dumps(harness.received[red]).replace(harness.id, "")


@pytest.mark.parametrize(
    ("staged", "order"),
    [
        ({"rounds": [30]}, {}),
        ({"flares": 2}, {}),
        ({"crew_hp": [4]}, {}),
        ({}, {"target": "red-1", "aim": "crew", "open_fire_m": 5, "bursts": 2}),
    ],
)
def test_a_secret_leaves_no_trace_in_the_other_teams_messages(staged, order):
    assert sent_to_red(staged, order) == sent_to_red({}, {})


def test_what_can_be_seen_does_leave_a_trace():
    assert sent_to_red({"hp": 4}, {}) != sent_to_red({}, {})
