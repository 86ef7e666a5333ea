import random
from collections import Counter

import msgspec
import pytest

from furball.protocol import JSON, MAX_FRAME_BYTES
from furball_agents.ratings import Games, rate
from furball_server.ladder.anchors import ANCHORS
from furball_server.ladder.record import Record
from furball_server.outbox import Peer
from furball_server.rows import LadderRow
from furball_server.settings import ServerError
from tests.server.ladder.club import WAIT, Club

WEAKEST, STRONGEST = min(ANCHORS, key=ANCHORS.get), max(ANCHORS, key=ANCHORS.get)


def club_of(**records):
    """Each name's games against anchors."""
    club = Club()
    for name, anchors in records.items():
        record = msgspec.json.encode(Record(name=name, anchors=anchors)).decode()
        club.shelf.records["duel", name] = LadderRow("duel", name, record)
    club.restart()
    club.rate()
    return club


def test_a_lone_player_meets_the_nearest_anchor_after_the_wait():
    club = club_of(ace={STRONGEST: Games(wins=60, losses=40)}, dud={WEAKEST: Games(wins=40, losses=60)})
    for name, anchor in (("ace", STRONGEST), ("dud", WEAKEST)):
        peer = club.queue(name)
        roster = club.got(peer, "roster")[-1]
        assert (roster["state"], roster["rated"], roster["starts_in_ms"]) == ("waiting", True, WAIT * 1000)
        assert club.opponents() == {name, f"built-in {anchor}"}
    club.wait(WAIT)
    assert sorted(question.pilot for question in club.questions) == sorted([STRONGEST, WEAKEST])


def test_of_those_who_wait_the_nearest_is_met():
    even = Games(wins=50, losses=50)
    club = club_of(dud={WEAKEST: even}, ace={STRONGEST: even}, hero={STRONGEST: even})
    for name in ("dud", "ace", "hero"):
        club.queue(name)
    assert (club.opponents(), club.match.state) == ({"ace", "hero"}, "playing")


def test_opponents_vary_and_sides_even_out():
    club, dice, met, sides = Club(), random.Random(1), Counter(), Counter()
    for _ in range(25):
        peers = [club.queue(name) for name in dice.sample(["ada", "bo", "cy"], 3)]
        club.wait(WAIT)
        for match in list(club.lobby.matches):
            club.id = match
            met.update(club.opponents() - {"ada"} if "ada" in club.opponents() else ())
        for peer in dice.sample(peers, 3):
            sides[peer.name] += 1 if club.seat(peer) == "blue-1" else -1
            assert abs(sides[peer.name]) <= 2
            club.leave(peer)
    assert {"bo", "cy"} < met.keys() and len(met) >= 4 and max(met.values()) < 12
    assert [sum(score[:3]) for score in club.scores().values()] == [25] * 3


def test_two_alone_meet_each_other_and_anchors_too():
    club, together = Club(), 0
    for _ in range(12):
        peers = club.pair()
        together += len(club.lobby.matches) == 1
        club.wait(WAIT)
        for peer in peers:
            club.leave(peer)
    assert 3 <= together <= 9


@pytest.mark.parametrize("wait", [0, WAIT])
@pytest.mark.parametrize("restart", [False, True])
def test_a_name_that_queues_again_gets_its_own_seat_and_never_meets_itself(wait, restart):
    club = Club()
    first, match = club.queue("ada"), club.id
    club.wait(wait)
    if restart:
        club.restart()
    second = club.queue("ada", token="a-token-of-my-own")
    assert (list(club.lobby.matches), club.seat(second)) == ([match], club.seat(first))
    assert [left["reason"] for left in club.got(first, "left")] == ["replaced"] * (not restart)
    assert club.ask(second, "resume", seat="blue-1", token="a-token-of-my-own")["type"] != "error"


def test_one_connection_does_not_meet_itself_under_a_second_name():
    club = Club()
    peer = club.queue("ada")
    peer.name = "bo"
    assert club.send(peer, "queue")["match"] != club.id


def test_whoever_drops_or_leaves_before_the_start_loses_nothing():
    club = Club()
    club.drop(club.queue("ada"))
    waiting = club.match
    club.wait(10 * WAIT)
    club.leave(club.queue("bo"))
    assert (list(club.lobby.matches.values()), waiting.state) == ([waiting], "waiting")
    ada = club.queue("ada")
    club.wait(WAIT)
    assert waiting.state == "playing" and club.got(ada, "snapshot")
    club.drop(club.queue("cy"))
    club.wait(club.settings.idle_seconds)
    assert club.id not in club.lobby.matches and club.scores() == {}


@pytest.mark.parametrize(
    ("settings", "code"), [({"ladder": False}, "no-ladder"), ({"node": "2"}, "wrong-node")]
)
def test_there_may_be_no_ladder_here(settings, code):
    club = Club(**settings)
    assert {club.send(Peer(verified=True), kind)["code"] for kind in ("queue", "ladder")} == {code}


def test_a_guest_may_look_but_not_queue():
    club = Club()
    assert club.send(Peer(), "queue")["code"] == "needs-token"
    assert {row["name"]: row["rating"] for row in club.rows()} == ANCHORS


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
        Club(**settings)


def test_ratings_are_the_anchored_fit_and_a_name_is_not_its_namesake_pilot():
    games = Games(wins=30, draws=10, losses=20)
    rows = {(row["name"], "anchor" in row): row for row in club_of(random={"random": games}).rows()}
    expected = rate({("it", "random"): games}, anchors=ANCHORS)["it"]
    own, anchor = rows["random", False], rows["random", True]
    assert own["rating"] == expected.rating > anchor["rating"] == ANCHORS["random"]
    assert own["interval"][0] < own["rating"] < own["interval"][1] and "interval" not in anchor
    assert (own["games"], own["wins"], anchor["wins"], anchor["draws"]) == (60, 30, 20, 10)


def test_a_page_of_the_longest_names_fits_a_frame():
    club = club_of(**{chr(0x20000 + n) * 40: {"random": Games(10**6, n, 10**6)} for n in range(101)})
    first, rest = (club.send(Peer(), "ladder", offset=offset) for offset in (0, 100))
    assert len(JSON.encode(first)) < MAX_FRAME_BYTES
    assert len(first["standings"]) + len(rest["standings"]) == first["total"] == 101 + len(ANCHORS)
