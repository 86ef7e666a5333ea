"""Revoking an access token ends all that it gave."""

import shutil

import pytest

from furball import verify_replay
from furball_server.auth.hashing import digest
from furball_server.auth.token_players import TokenPlayers
from furball_server.auth.tokens import AccessFile, AccessToken
from furball_server.effects import Peer
from furball_server.journal.data_folder import JOURNAL_FILE
from furball_server.settings import ACCESS_FILE
from tests.server.lobby_harness import LobbyHarness, guest, holder
from tests.server.sockets import raw_client, running_server
from tests.server.test_golden_journal import GOLDEN


def anns_match(*others):
    """It has started. Also returns the token of Ann's seat."""
    harness = LobbyHarness("dogfight", {"private": True, "turn_seconds": 0}, holder("ann"))
    token = harness.ask(harness.creator, "join", seat="blue-1")["token"]
    for peer in others:
        harness.ask(peer, "join")
    harness.start()
    return harness, token


@pytest.mark.parametrize("when", ["live", "down", "idle", "replaced"])
def test_a_match_that_nobody_else_sits_in_ends_and_keeps_its_replay(when):
    harness, token = anns_match(herself := guest("ann", "another name"))
    if when == "idle":
        harness.drop(harness.creator, herself)
        harness.wait_until(3700)
    if when == "down":
        harness.token_players = TokenPlayers([AccessToken("ann", None, False, "")])
        harness.restart()
    else:
        harness.revoke("ann", new_digest=digest("new") if when == "replaced" else None)
    assert harness.ask(guest("ann"), "resume", token=token)["code"] == "wrong-token"
    assert (harness.lobby.matches, harness.command("start")["code"]) == ({}, "wrong-token")
    verify_replay(replay := harness.replay())
    assert replay.result.reason == "abandoned"
    herself.may_create = False
    assert harness.ask(herself, "rematch")["code"] == "needs-token"


def test_others_finish_their_match_under_a_new_host_and_it_counts_against_them():
    harness, token = anns_match(bob := guest("away", "bob"))
    harness.revoke("ann")
    assert harness.got(harness.creator, "left")[0]["reason"] == "revoked"
    assert (harness.roster(bob)["hosting"], harness.match.info().names["blue-1"]) == (True, "tactician")
    assert (
        harness.ask(Peer(), "resume", token=token)["code"]
        == harness.command("pause")["code"]
        == "wrong-token"
    )
    harness.restart()
    assert harness.match.options.client_digest == digest(bob.quota_key)


def test_a_seat_taken_as_a_guest_on_a_connection_that_showed_the_token_goes_too():
    signed_out = guest("away", "cy")
    signed_out.token_players = holder("bob").token_players
    harness, _ = anns_match(signed_out, holder("bob"))
    harness.revoke("bob")
    assert [seat.name for seat in harness.match.seating.held()] == ["ann"]


def test_a_name_that_the_file_lacks_is_not_revoked():
    harness, token = anns_match()
    harness.revoke("someone else")
    assert harness.ask(Peer(), "resume", token=token)["type"] == "snapshot"


async def test_a_seat_stored_by_the_first_release_is_its_tokens_until_that_is_revoked(tmp_path):
    shutil.copyfile(GOLDEN / "journal-1.sqlite", tmp_path / JOURNAL_FILE)
    access = AccessFile(tmp_path / ACCESS_FILE)
    tokens = {name: access.add(name) for name in ("Ada", "Bo")}
    async with running_server(data=tmp_path) as server, raw_client(server) as ada:
        await ada.ask("hello", "welcome", token=tokens["Ada"])
        [rated] = (await ada.ask("list", "matches", mine=True))["matches"]
    access.revoke("Bo")
    access.add("Bo")
    async with running_server(data=tmp_path) as server, raw_client(server) as ada:
        await ada.ask("hello", "welcome", token=tokens["Ada"])
        [ended] = (await ada.ask("list", "matches", mine=True, finished=True))["matches"]
    assert (ended["match"], ended["reason"]) == (rated["match"], "forfeit")
    assert ended["mine"]["seats"] == [f"{ended['winner']}-1"]
