"""Quick matches."""

from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, guest, holder, token_of


def places(harness, peers):
    """Each peer's match, numbered in order of appearance, and its seat."""
    answers = [harness.send(peer, "quick") for peer in peers]
    matches = list(dict.fromkeys(answer["match"] for answer in answers))
    return [(matches.index(answer["match"]), answer["seat"]) for answer in answers]


def test_a_quick_match_gathers_for_a_few_seconds_and_guests_only_join_one():
    harness, ann, bob = LobbyHarness(), Peer(), Peer(may_create=False)
    assert harness.send(bob, "quick")["code"] == harness.send(bob, "create")["code"] == "needs-token"
    first = harness.send(ann, "quick", token=token_of("ann"))
    harness.wait(2)
    assert harness.send(bob, "quick")["match"] == first["match"]
    assert harness.got(bob, "roster")[0]["starts_in_ms"] == 3_000
    harness.wait(3)
    assert [request.seat for request in harness.order_requests] == ["blue-2", "red-2"]
    harness.restart()
    assert harness.send(Peer(), "quick", token=token_of("ann")) == first
    assert harness.send(Peer(), "quick")["match"] != first["match"]


def test_the_first_to_ask_chooses_the_pilots_of_the_free_seats():
    harness, ann, bob = LobbyHarness(), Peer(), Peer()
    assert harness.send(ann, "quick", fill="nobody")["code"] == "unknown-pilot"
    harness.send(ann, "quick", fill="random")
    harness.send(bob, "quick", fill="pursuit")
    [roster] = harness.got(bob, "roster")
    assert roster["quick"] and {seat["pilot"] for seat in roster["seats"].values()} == {"random"}


def test_a_quick_match_that_everyone_leaves_is_forgotten():
    harness, ann = LobbyHarness(), Peer()
    harness.send(ann, "leave", match=harness.send(ann, "quick")["match"])
    assert list(harness.lobby.matches) == list(harness.journal.stored) == [harness.id]


def test_asking_twice_gives_one_seat_but_each_of_a_fleets_bots_gets_its_own():
    keyless = guest("there")
    peers = [guest("home", "ann"), guest("work", "ann"), keyless, keyless]
    assert places(LobbyHarness(), peers) == [(0, "blue-1"), (0, "blue-1"), (0, "red-1"), (0, "red-1")]
    assert len(set(places(LobbyHarness(), [holder("swarm", fleet=True)] * 4))) == 4


def test_one_address_has_one_team_against_a_stranger_and_both_when_alone():
    peers = [guest("home"), *(guest("school", key) for key in "abcd"), guest("work")]
    expected = [(0, "blue-1"), (0, "red-1"), (0, "red-2"), (1, "blue-1"), (1, "red-1"), (0, "blue-2")]
    assert places(LobbyHarness(), peers) == expected


def test_one_who_has_gone_is_not_paired():
    harness, ann, bob = LobbyHarness(), guest("home"), guest("work")
    harness.send(ann, "quick", scenario="duel")
    harness.drop(ann)
    harness.id = harness.send(bob, "quick", scenario="duel")["match"]
    harness.wait(5)
    assert (harness.match.state, harness.match.info().names["blue-1"]) == ("playing", "tactician")
