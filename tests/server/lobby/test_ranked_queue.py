import random
from collections import Counter

import msgspec
import pytest

from furball.protocol import JSON, MAX_FRAME_BYTES
from furball_agents.ratings import GameCounts, rate
from furball_server.effects import Peer
from furball_server.journal.rows import LadderRow
from furball_server.ladder.leaderboard import ANCHORS, WinLossRecord
from furball_server.settings import ServerError
from tests.server.ladder.ladder_harness import WAIT, LadderHarness

WEAKEST, STRONGEST = min(ANCHORS, key=ANCHORS.get), max(ANCHORS, key=ANCHORS.get)


def harness_with(**records):
    """Each name's games against anchors."""
    harness = LadderHarness()
    for name, anchors in records.items():
        record = msgspec.json.encode(WinLossRecord(name=name, anchors=anchors)).decode()
        harness.journal.records["duel", name] = LadderRow("duel", name, record)
    harness.restart()
    harness.rate()
    return harness


def test_a_lone_player_meets_the_nearest_anchor_after_the_wait():
    harness = harness_with(
        ace={STRONGEST: GameCounts(wins=60, losses=40)}, dud={WEAKEST: GameCounts(wins=40, losses=60)}
    )
    for name, anchor in (("ace", STRONGEST), ("dud", WEAKEST)):
        peer = harness.queue(name)
        roster = harness.got(peer, "roster")[-1]
        assert (roster["state"], roster["rated"], roster["starts_in_ms"]) == ("waiting", True, WAIT * 1000)
        assert harness.opponents() == {name, f"built-in {anchor}"}
    harness.wait(WAIT)
    assert sorted(request.pilot for request in harness.order_requests) == sorted([STRONGEST, WEAKEST])


def test_of_those_who_wait_the_nearest_is_met():
    even = GameCounts(wins=50, losses=50)
    harness = harness_with(dud={WEAKEST: even}, ace={STRONGEST: even}, hero={STRONGEST: even})
    for name in ("dud", "ace", "hero"):
        harness.queue(name)
    assert (harness.opponents(), harness.match.state) == ({"ace", "hero"}, "playing")


def test_opponents_vary_and_sides_even_out():
    harness, dice, met, sides = LadderHarness(), random.Random(1), Counter(), Counter()
    for _ in range(25):
        peers = [harness.queue(name) for name in dice.sample(["ada", "bo", "cy"], 3)]
        harness.wait(WAIT)
        for match in list(harness.lobby.matches):
            harness.id = match
            met.update(harness.opponents() - {"ada"} if "ada" in harness.opponents() else ())
        for peer in dice.sample(peers, 3):
            sides[peer.name] += 1 if harness.seat(peer) == "blue-1" else -1
            assert abs(sides[peer.name]) <= 2
            harness.leave(peer)
    assert {"bo", "cy"} < met.keys() and len(met) >= 4 and max(met.values()) < 12
    assert [sum(score[:3]) for score in harness.scores().values()] == [25] * 3


def test_two_alone_meet_each_other_and_anchors_too():
    harness, together = LadderHarness(), 0
    for _ in range(12):
        peers = harness.pair()
        together += len(harness.lobby.matches) == 1
        harness.wait(WAIT)
        for peer in peers:
            harness.leave(peer)
    assert 3 <= together <= 9


@pytest.mark.parametrize("wait", [0, WAIT])
@pytest.mark.parametrize("restart", [False, True])
def test_a_name_that_queues_again_gets_its_own_seat_and_never_meets_itself(wait, restart):
    harness = LadderHarness()
    first, match = harness.queue("ada"), harness.id
    harness.wait(wait)
    if restart:
        harness.restart()
    second = harness.queue("ada", token="a-token-of-my-own")
    assert (list(harness.lobby.matches), harness.seat(second)) == ([match], harness.seat(first))
    assert [left["reason"] for left in harness.got(first, "left")] == ["replaced"] * (not restart)
    assert harness.ask(second, "resume", seat="blue-1", token="a-token-of-my-own")["type"] != "error"


def test_one_connection_does_not_meet_itself_under_a_second_name():
    harness = LadderHarness()
    peer = harness.queue("ada")
    peer.name = "bo"
    assert harness.send(peer, "queue")["match"] != harness.id


def test_whoever_drops_or_leaves_before_the_start_loses_nothing():
    harness = LadderHarness()
    harness.drop(harness.queue("ada"))
    waiting = harness.match
    harness.wait(10 * WAIT)
    harness.leave(harness.queue("bo"))
    assert (list(harness.lobby.matches.values()), waiting.state) == ([waiting], "waiting")
    ada = harness.queue("ada")
    harness.wait(WAIT)
    assert waiting.state == "playing" and harness.got(ada, "snapshot")
    harness.drop(harness.queue("cy"))
    harness.wait(harness.settings.idle_seconds)
    assert harness.id not in harness.lobby.matches and harness.scores() == {}


@pytest.mark.parametrize(
    ("settings", "code"), [({"ladder": False}, "no-ladder"), ({"node": "2"}, "wrong-node")]
)
def test_there_may_be_no_ladder_here(settings, code):
    harness = LadderHarness(**settings)
    assert {harness.send(Peer(verified=True), kind)["code"] for kind in ("queue", "ladder")} == {code}


def test_a_guest_may_look_but_not_queue():
    harness = LadderHarness()
    assert harness.send(Peer(), "queue")["code"] == "needs-token"
    assert {row["name"]: row["rating"] for row in harness.rows()} == ANCHORS


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ladder_scenario": "dogfight"}, "one-on-one scenario; this server has duel"),
        ({"ladder_scenario": "nowhere"}, "'nowhere'"),
        ({"ladder_turn_seconds": 0}, "ladder_turn_seconds 0"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(ServerError, match=words):
        LadderHarness(**settings)


def test_ratings_are_the_anchored_fit_and_a_name_is_not_its_namesake_pilot():
    games = GameCounts(wins=30, draws=10, losses=20)
    rows = {(row["name"], "anchor" in row): row for row in harness_with(random={"random": games}).rows()}
    expected = rate({("it", "random"): GameCounts(10, 3, 7)}, anchors=ANCHORS)["it"]  # scaled down to 20
    own, anchor = rows["random", False], rows["random", True]
    assert own["rating"] == expected.rating > anchor["rating"] == ANCHORS["random"]
    assert own["interval"][0] < own["rating"] < own["interval"][1] and "interval" not in anchor
    assert (own["games"], own["wins"], anchor["wins"], anchor["draws"]) == (60, 30, 20, 10)


def test_a_page_of_the_longest_names_fits_a_frame():
    harness = harness_with(
        **{chr(0x20000 + n) * 40: {"random": GameCounts(10**6, n, 10**6)} for n in range(101)}
    )
    first, rest = (harness.send(Peer(), "ladder", offset=offset) for offset in (0, 100))
    assert len(JSON.encode(first)) < MAX_FRAME_BYTES
    assert len(first["standings"]) + len(rest["standings"]) == first["total"] == 101 + len(ANCHORS)
