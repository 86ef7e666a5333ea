"""The list of matches."""

import json

from furball.protocol import MAX_FRAME_BYTES
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness


def test_a_private_match_is_never_listed():
    harness = LobbyHarness(create={"private": True})
    assert harness.send(Peer(), "list")["total"] == 0
    harness.start()
    harness.play_out()
    assert harness.send(Peer(), "list", finished=True)["matches"] == []


def test_a_list_fits_a_frame_and_its_pages_hold_every_match():
    harness = LobbyHarness()
    for _ in range(70):
        match = harness.send(Peer(), "create", scenario="dogfight")["match"]
        for _ in range(4):
            harness.send(Peer(name="\0" * 40), "join", match=match)
    seen = []
    while page := harness.send(Peer(), "list", before=seen[-1] if seen else None)["matches"]:
        assert len(json.dumps(page, separators=(",", ":"))) < MAX_FRAME_BYTES
        seen += [info["match"] for info in page]
    assert sorted(seen) == sorted(harness.lobby.matches)
