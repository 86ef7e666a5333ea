"""The client that holds the disk's space is the one that is refused."""

from furball import load_scenario
from furball_server.effects import Peer
from furball_server.lobby.disk_shares import bytes_to_play
from tests.server.lobby_harness import LobbyHarness


def matches_made(harness, client):
    answers = [harness.send(Peer(quota_key=client), "create", scenario="duel") for _ in range(20)]
    assert (answers[-1]["code"], "disk space" in answers[-1]["message"]) == ("server-full", True)
    return sum(answer["type"] == "created" for answer in answers)


def test_each_client_leaves_as_much_space_as_it_takes():
    harness = LobbyHarness()  # it has one match already
    harness.journal.usable_bytes = 17 * bytes_to_play(load_scenario("duel"))
    assert [matches_made(harness, client) for client in ("ann", "bob")] == [8, 4]
    harness.restart()
    assert [matches_made(harness, client) for client in ("ann", "cy")] == [0, 2]
    harness.wait(3_600)  # all expire but those of cy, who is connected
    assert matches_made(harness, "ann") == 7
