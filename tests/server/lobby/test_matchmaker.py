"""Rematches."""

from furball.scenario.load import DATA
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, duel, guest, holder, token_of

DUEL_TOML = (DATA / "scenarios" / "duel.toml").read_text()


def test_a_rematch_is_offered_keeps_each_seat_and_starts_when_all_are_back():
    harness = LobbyHarness("dogfight")
    blue, red = harness.seated("blue-1", may_create=False), harness.seated("red-2")
    assert harness.ask(blue, "rematch", seat="blue-1", token=token_of("blue-1"))["code"] == "not-over"
    harness.start()
    harness.play_out()
    rematch = harness.ask(blue, "rematch", seat="blue-1", token=token_of("blue-1"))["match"]
    assert harness.got(red, "offered") == [
        {"type": "offered", "match": harness.id, "by": "blue-1", "sequel": rematch}
    ]
    harness.restart()
    assert harness.send(Peer(), "join", match=rematch, seat="red-2")["code"] == "seat-taken"
    assert harness.ask(Peer(), "rematch", seat="red-2", token=token_of("red-2"))["match"] == rematch
    assert harness.lobby.matches[rematch].state == "playing"
    assert harness.lobby.matches[rematch].secret != harness.game.secret


def test_a_refused_rematch_makes_no_match():
    harness, pest = LobbyHarness("dogfight"), guest("there", "pest")
    harness.seated("blue-1")
    harness.command("kick", seat=harness.ask(pest, "join")["seat"])
    harness.start()
    harness.play_out()
    assert harness.ask(pest, "rematch", seat="blue-1", token=token_of("blue-1"))["code"] == "kicked"
    assert not harness.lobby.matches


def test_a_rematch_starts_without_a_straggler_who_can_still_come():
    harness, blue, red = duel()
    harness.play_out()
    harness.ask(blue, "rematch", seat="blue-1", token=token_of("blue-1"))
    harness.wait(30)
    assert [request.seat for request in harness.order_requests] == ["red-1"]
    harness.ask(red, "rematch", seat="red-1", token=token_of("red-1"))
    assert harness.got(red, "snapshot")[-1]["turn"] == 1


def test_one_invitation_does_not_make_matches_for_ever():
    harness = LobbyHarness(create={"scenario_toml": DUEL_TOML.replace("turn_limit = 60", "turn_limit = 1")})
    guest, place = harness.seated("blue-1", may_create=False), {"seat": "blue-1", "token": token_of("blue-1")}
    harness.start()
    for _ in range(10):
        harness.play_out()
        harness.id = harness.ask(guest, "rematch", **place)["match"]
        harness.restart()
        guest = Peer(may_create=False)
    harness.play_out()
    assert harness.ask(guest, "rematch", **place)["code"] == "needs-token"
    harness.id = harness.ask(Peer(), "rematch", **place)["match"]
    harness.play_out()
    assert harness.ask(guest, "rematch", **place)["type"] == "seated"


def test_a_rematch_is_among_the_matches_of_each_player_who_can_take_their_seat_by_joining():
    harness, ann, bob = LobbyHarness(create={"password": "x"}), holder("ann"), holder("bob")
    for peer in (ann, bob):
        harness.ask(peer, "join", password="x")
    harness.play_out()
    assert harness.mine(bob, finished=True) == {harness.id: {"seats": ["red-1"]}}
    harness.id = harness.ask(ann, "rematch")["match"]
    assert harness.mine(bob) == {harness.id: {"seats": [], "reserved": ["red-1"]}}
    assert harness.roster(ann)["seats"]["red-1"]["reserved"]
    assert harness.ask(holder("bob"), "join")["seat"] == "red-1"
    assert harness.match.state == "playing"
