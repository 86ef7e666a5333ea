"""What comes back from the rows after a crash."""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

from furball import ReplayError, verify_replay
from furball_server.match import recovery, standing
from furball_server.outbox import Peer
from furball_server.rows import SaveEntry, SaveOrder
from tests.server.table import Table, duel, token_of

GOLDEN = Path(__file__).with_name("golden") / "standing-1.msgpack"


def play_turns(table, blue, red, turns):
    for _ in range(turns):
        table.order(blue, "blue-1")
        table.order(red, "red-1")


def test_an_ordinary_turn_writes_one_order_and_one_entry():
    table, blue, red = duel(create={"bank_seconds": 5})
    rows = []
    table.shelf.keep = rows.append
    play_turns(table, blue, red, 1)
    assert [type(row) for row in rows] == [SaveOrder, SaveEntry]


def test_seats_orders_banks_pause_and_chat_come_back():
    table = Table(create={"bank_seconds": 20, "password": "tally-ho"})
    visitor, blue, red = Peer(), Peer(name="Ann", verified=True), Peer()
    table.ask(visitor, "join", seat="blue-1", password="tally-ho")
    table.ask(visitor, "leave")
    for peer, seat in ((blue, "blue-1"), (red, "red-1")):
        table.ask(peer, "join", seat=seat, password="tally-ho", token=token_of(seat))
    table.wait(35)
    play_turns(table, blue, red, 2)
    table.order(blue, "blue-1", legs=[{"forward": 41}])
    table.ask(blue, "chat", seat="blue-1", to="team", text="break left")
    table.wait(4)
    table.command("pause")
    before = table.heard[table.resumed("blue-1")]
    table.now = 0.0
    table.restart()
    table.resumed("red-1")
    table.command("pause")
    assert table.heard[table.resumed("blue-1")] == before
    assert [message["type"] for message in before] == ["roster", "snapshot", "said"]
    assert (before[1]["bank_ms"], before[1]["order"]["legs"]) == (15_000, [{"forward": 41}])
    assert table.ask(Peer(), "watch")["code"] == "wrong-password"
    watcher = table.watcher(password="tally-ho")
    table.command("pause", paused=False)
    assert table.got(watcher, "clock")[0]["deadline_ms"] == 26_000
    assert not any(secret.encode() in table.shelf.standings[table.id] for secret in ("tally-ho", "blue-1--"))


@pytest.mark.parametrize(("turn_seconds", "left_ms"), [(0.1, 10_000), (30, 29_950)])
def test_a_restart_leaves_no_less_time_and_enough_to_reconnect(turn_seconds, left_ms):
    table, blue, red = duel(create={"turn_seconds": turn_seconds})
    play_turns(table, blue, red, 1)
    table.wait(0.05)
    table.restart()
    assert table.got(table.resumed("red-1"), "snapshot")[0]["deadline_ms"] == left_ms


def test_a_deadline_that_a_pause_moved_stays_moved():
    table, _, _ = duel()
    table.command("pause")
    table.wait(100)
    table.command("pause", paused=False)
    table.restart()
    assert table.got(table.resumed("red-1"), "snapshot")[0]["deadline_ms"] == 30_000


def test_pilots_are_asked_again_only_for_the_open_turn():
    table = Table()
    table.start()
    for _ in range(3):
        table.answer_questions()
    table.restart()
    assert [question.view.turn for question in table.questions] == [4, 4]


def test_create_can_be_repeated_across_a_restart():
    table = Table(create={"token": token_of("mine")})
    table.restart()
    assert table.send(Peer(may_create=False), "create", token=token_of("mine")) == table.created


def edit_a_turn(shelf, match):
    row = shelf.entries[match][1]
    shelf.entries[match][1] = row._replace(entry=row.entry.replace(b'"forward":22', b'"forward":23', 1))


def garble_the_standing(shelf, match):
    shelf.standings[match] = b"\xc1"


def store_a_newer_format(shelf, match):
    shelf.standings[match] = msgspec.msgpack.encode({"format": standing.STANDING_FORMAT + 1})


@pytest.mark.parametrize(
    ("damage", "words"), [(edit_a_turn, "turn 1"), (garble_the_standing, ""), (store_a_newer_format, "newer")]
)
def test_a_match_that_cannot_be_restored_keeps_its_rows_and_stops_no_other(damage, words):
    table, blue, red = duel()
    other = table.send(Peer(), "create")["match"]
    play_turns(table, blue, red, 2)
    damage(table.shelf, table.id)
    rows = table.shelf.open_matches()
    table.restart()
    assert (list(table.lobby.matches), table.shelf.open_matches()) == ([other], rows)
    assert words in str(table.noted("match not restored")[0]["exc_info"])
    assert "could not be restored" in table.ask(Peer(), "watch")["message"]


def test_an_entry_with_its_keys_in_another_order_is_the_same_entry():
    table, blue, red = duel()
    play_turns(table, blue, red, 1)
    row = table.shelf.entries[table.id][1]
    shuffled = json.dumps(json.loads(row.entry), sort_keys=True).encode()
    table.shelf.entries[table.id][1] = row._replace(entry=shuffled)
    assert table.restart().turn == table.match.turn.number == 2


def test_under_other_rules_an_open_match_ends_with_its_replay_whole(monkeypatch):
    table, blue, red = duel()
    play_turns(table, blue, red, 3)
    monkeypatch.setattr(recovery, "RULES_VERSION", recovery.RULES_VERSION + 1)
    table.restart()
    replay = table.replay()
    assert (table.lobby.matches, replay.result.reason, replay.turns) == ({}, "rules-changed", 3)
    assert replay.view(3, "blue").aircraft == table.game.view("blue-1").aircraft
    verify_replay(replay)
    _, snapshot, result = table.heard[table.resumed("blue-1")]
    assert (snapshot["turn"], result["reason"]) == (4, "rules-changed")
    assert table.ask(Peer(), "rematch", seat="red-1", token=token_of("red-1"))["type"] == "seated"


def test_a_replay_that_is_cut_short_names_no_winner():
    table, blue, red = duel(create={"turn_seconds": 0})
    table.drop(blue, red)
    table.wait(1e6)
    text = gzip.decompress(table.lobby.replay(table.id, None))
    row = table.shelf.done[table.id]
    table.shelf.done[table.id] = row._replace(
        replay=gzip.compress(text.replace(b'"winner":null', b'"winner":"red"'))
    )
    with pytest.raises(ReplayError, match="does not fit"):
        table.replay()


def test_a_standing_of_the_first_format_still_opens():
    table = Table()
    table.shelf.standings = {table.id: GOLDEN.read_bytes()}
    table.restart()
    written = recovery.standing_row(table.match).standing
    assert msgspec.msgpack.decode(written) == msgspec.msgpack.decode(GOLDEN.read_bytes())
    roster, said = table.heard[table.resumed("blue-1")]
    assert (roster["seats"]["blue-1"]["name"], said["text"]) == ("Ann", "ready?")
    assert table.ask(Peer(), "join", password="tally-ho")["seat"] == "red-1"
    assert (table.match.state, table.match.terms.bank_seconds) == ("playing", 20)
