"""Who hears each line of chat."""

from furball_server.effects import Effects, Peer
from tests.server.lobby_harness import LobbyHarness, deliver, duel, token_of


def texts(harness, peer):
    return [said["text"] for said in harness.got(peer, "said")]


def test_each_line_reaches_only_its_audience_live_and_on_resume():
    harness = LobbyHarness("dogfight")
    lead, wing, enemy = (harness.seated(seat) for seat in ("blue-1", "blue-2", "red-1"))
    watcher = harness.watcher()
    harness.start()
    harness.ask(lead, "chat", seat="blue-1", text="all")
    harness.ask(lead, "chat", seat="blue-1", to="team", text="team")
    harness.ask(watcher, "chat", text="stands")
    assert harness.ask(watcher, "chat", to="team", text="x")["code"] == "not-allowed"
    assert harness.ask(enemy, "chat", seat="blue-1", to="team", text="x")["code"] == "wrong-seat"
    assert harness.ask(Peer(), "chat", text="x")["code"] == "wrong-seat"
    harness.restart()
    for peers in (
        [wing, enemy, watcher],
        [harness.resumed("blue-2"), harness.resumed("red-1"), harness.watcher()],
    ):
        assert [texts(harness, peer) for peer in peers] == [["all", "team"], ["all"], ["all", "stands"]]


def test_changing_sides_does_not_show_what_the_other_team_said():
    harness = LobbyHarness("dogfight")
    harness.ask(harness.seated("blue-1"), "chat", seat="blue-1", to="team", text="dive at once")
    spy = harness.seated("red-1")
    harness.ask(spy, "move", seat="red-1", to="blue-2")
    harness.ask(spy, "resume", seat="blue-2", token=token_of("red-1"))
    assert texts(harness, spy) == []


def test_a_repeated_line_is_said_once_and_only_recent_lines_are_kept():
    harness, blue, red = duel()
    for number in [*range(30), 29]:
        harness.ask(blue, "chat", seat="blue-1", text=str(number), key=str(number))
    assert len(texts(harness, red)) == 30
    assert texts(harness, harness.resumed("red-1")) == [str(number) for number in range(20, 30)]


def test_everyone_talks_together_after_the_end_even_in_one_frame():
    harness, blue, _ = duel()
    watcher, effects = harness.watcher(), Effects()
    harness.play_out()
    harness.ask(watcher, "chat", text="well flown")
    assert texts(harness, blue) == ["well flown"]
    for text in "ab":
        deliver(
            harness.lobby,
            blue,
            {"type": "chat", "match": harness.id, "seat": "blue-1", "text": text},
            0,
            effects,
        )
    assert [message.number for peer, message in effects.messages if peer is watcher] == [2, 3]


def test_chat_and_listings_tell_a_tokens_holder_from_a_guest_of_the_same_name():
    harness = LobbyHarness()
    real, fake = harness.seated("blue-1", name="ann", verified=True), harness.seated("red-1", name="ann")
    for peer, seat in ((real, "blue-1"), (fake, "red-1")):
        harness.ask(peer, "chat", seat=seat, text="hi")
    assert [line.get("verified") for line in harness.got(real, "said")] == [True, None]
    assert harness.send(Peer(), "list")["matches"][0]["verified"] == ["blue-1"]
    harness.play_out()
    assert harness.send(Peer(), "list", finished=True)["matches"][0]["verified"] == ["blue-1"]
