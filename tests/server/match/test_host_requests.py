"""What the host may do."""

from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, duel, guest, holder, token_of


def test_only_the_creator_fills_kicks_and_pauses():
    harness, _, red = duel()
    for kind in ("fill", "kick", "pause"):
        refused = harness.ask(red, kind, token=token_of("red-1"), seat="blue-1", pilot="random")
        assert refused["code"] == "wrong-token"
    assert harness.command("fill", seat="red-1", pilot="bot.py:Bot")["code"] == "unknown-pilot"
    harness.command("fill", seat="red-1", pilot="random")
    harness.command("kick", seat="red-1")
    assert (harness.got(red, "left")[0]["reason"], red.matches) == ("kicked", set())
    assert [(request.seat, request.pilot) for request in harness.order_requests] == [("red-1", "random")]
    assert harness.ask(red, "resume", seat="red-1", token=token_of("red-1"))["code"] == "wrong-token"


def test_only_the_creator_starts_a_match_and_then_nobody_joins():
    harness = LobbyHarness()
    assert harness.ask(Peer(), "start", token="guess")["code"] == "wrong-token"
    assert [harness.start()["type"] for _ in range(2)] == ["started", "started"]
    assert [request.seat for request in harness.order_requests] == ["blue-1", "red-1"]
    assert harness.ask(Peer(), "join")["code"] == "already-started"


def test_the_host_needs_no_token_from_any_device_and_keeps_the_powers_through_a_move_and_a_rematch():
    harness = LobbyHarness("dogfight", creator=guest("home", "ann"))
    token = harness.ask(harness.creator, "join", seat="blue-1")["token"]
    harness.ask(harness.creator, "move", seat="blue-1", to="red-1")
    assert harness.ask(guest("home", "bob"), "start")["code"] == "wrong-token"
    assert harness.ask(guest("work", "ann"), "start")["type"] == "started"
    harness.play_out()
    harness.id = harness.ask(guest("work", "ann"), "rematch")["match"]
    by_link = guest("cafe")
    assert harness.ask(by_link, "resume", token=token)["seat"] == "red-1"
    assert harness.roster(by_link)["hosting"]
    assert harness.ask(by_link, "pause")["type"] == harness.command("pause")["type"] == "done"


def test_a_kick_keeps_out_the_player_and_new_guests_at_their_address_and_nobody_else():
    harness = LobbyHarness("dogfight", {"private": True})
    pest, lurker, sibling = guest("there", "pest"), guest("there"), guest("there", "sibling")
    seats = [harness.ask(peer, "join")["seat"] for peer in (pest, pest, sibling)]
    harness.ask(lurker, "watch")
    harness.command("kick", seat=seats[0])
    assert [left["seat"] for left in harness.got(pest, "left")] == seats[:2]
    assert harness.got(lurker, "left")[0]["reason"] == "kicked"
    harness.restart()
    for peer in (guest("elsewhere", "pest"), guest("there", "fresh key"), guest("there")):
        assert [harness.ask(peer, kind)["code"] for kind in ("join", "watch")] == ["kicked", "kicked"]
    assert harness.ask(guest("there", "sibling"), "join", rejoin=True)["seat"] == seats[2]
    assert harness.ask(holder("ann", "there"), "join")["type"] == "seated"
    harness.start()
    harness.play_out()
    harness.id = harness.ask(holder("ann"), "rematch")["match"]
    assert harness.ask(guest("there", "pest"), "join")["code"] == "kicked"
