"""Who hears which chat, and what watchers see."""

import json

import pytest
from msgspec.structs import replace

from furball import View, load_scenario
from furball.patch import apply_patch
from furball_server.lobby.gallery import MOST_FOLLOWED
from furball_server.outbox import Outbox, Peer
from tests.server.table import Table, duel, token_of


def texts(table, peer):
    return [said["text"] for said in table.got(peer, "said")]


def views_shown(table, peer):
    view = None
    for message in table.heard[peer]:
        if message["type"] in ("snapshot", "delta"):
            view = message["view"] if "view" in message else apply_patch(view, message["patch"])
            assert view["turn"] == message["turn"]
            yield View.from_data(json.loads(json.dumps(view)), message["events"])


def test_each_line_reaches_only_its_audience_live_and_on_resume():
    table = Table("dogfight")
    lead, wing, enemy = (table.seated(seat) for seat in ("blue-1", "blue-2", "red-1"))
    watcher = table.watcher()
    table.start()
    table.ask(lead, "chat", seat="blue-1", text="all")
    table.ask(lead, "chat", seat="blue-1", to="team", text="team")
    table.ask(watcher, "chat", text="stands")
    assert table.ask(watcher, "chat", to="team", text="x")["code"] == "not-allowed"
    assert table.ask(enemy, "chat", seat="blue-1", to="team", text="x")["code"] == "wrong-seat"
    assert table.ask(Peer(), "chat", text="x")["code"] == "wrong-seat"
    table.restart()
    for peers in ([wing, enemy, watcher], [table.resumed("blue-2"), table.resumed("red-1"), table.watcher()]):
        assert [texts(table, peer) for peer in peers] == [["all", "team"], ["all"], ["all", "stands"]]


def test_changing_sides_does_not_show_what_the_other_team_said():
    table = Table("dogfight")
    table.ask(table.seated("blue-1"), "chat", seat="blue-1", to="team", text="dive at once")
    spy = table.seated("red-1")
    table.ask(spy, "move", seat="red-1", to="blue-2")
    table.ask(spy, "resume", seat="blue-2", token=token_of("red-1"))
    assert texts(table, spy) == []


def test_a_repeated_line_is_said_once_and_only_recent_lines_are_kept():
    table, blue, red = duel()
    for number in [*range(30), 29]:
        table.ask(blue, "chat", seat="blue-1", text=str(number), key=str(number))
    assert len(texts(table, red)) == 30
    assert texts(table, table.resumed("red-1")) == [str(number) for number in range(20, 30)]


def test_everyone_talks_together_after_the_end_even_in_one_frame():
    table, blue, _ = duel()
    watcher, out = table.watcher(), Outbox()
    table.play_out()
    table.ask(watcher, "chat", text="well flown")
    assert texts(table, blue) == ["well flown"]
    for text in "ab":
        table.lobby.receive(blue, {"type": "chat", "match": table.id, "seat": "blue-1", "text": text}, 0, out)
    assert [message.number for peer, message in out.messages if peer is watcher] == [2, 3]


def test_watchers_see_everything_once_it_ends():
    table, _, _ = duel()
    early = table.watcher()
    table.play_out()
    *live, last = views_shown(table, early)
    assert [last] == list(views_shown(table, table.watcher())) == table.replay().views()[-1:]
    assert not any(one.rounds for view in live for one in view.aircraft.values())


@pytest.mark.parametrize("delay", [1, 3, 1_000])
def test_an_all_seeing_watcher_sees_everything_late_and_the_seats_are_told(delay):
    table, blue, _ = duel(create={"reveal_after_turns": delay})
    assert table.got(blue, "roster")[-1]["reveal_after_turns"] == delay
    watcher = table.watcher(all_seeing=True)
    while table.id in table.lobby.matches:
        *_, view = views_shown(table, watcher)
        revealed = any(one.rounds for one in view.aircraft.values())
        assert (view.turn, revealed) == (max(1, table.game.turn - delay), table.game.turn > delay)
        if table.game.turn == 5:
            table.restart()
            watcher = table.watcher(all_seeing=True)
            assert [view] == list(views_shown(table, watcher))
        table.wait(30)
        table.answer_questions()
    _, *shown = views_shown(table, watcher)
    assert shown == table.replay().views()[-len(shown) :]
    assert table.heard[watcher][-1]["type"] == "result"


def test_nobody_sees_everything_unless_the_creator_allowed_it():
    assert Table().ask(Peer(), "watch", all_seeing=True)["code"] == "not-allowed"


def test_a_connection_follows_only_its_latest_finished_matches():
    table, fleet = Table(scenarios={"brief": replace(load_scenario("duel"), turn_limit=1)}), Peer()
    for _ in range(MOST_FOLLOWED + 3):
        made = table.send(fleet, "create", scenario="brief")
        table.send(fleet, "watch", match=made["match"])
        table.send(fleet, "start", match=made["match"], token=made["token"])
        table.answer_questions()
    assert (len(table.lobby.gallery.followers), fleet.matches) == (MOST_FOLLOWED, set())
    table.drop(fleet)
    assert table.lobby.gallery.followers == {}
