"""What comes back from the rows after a crash."""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

from furball import ReplayError, verify_replay
from furball_server.effects import Peer
from furball_server.journal.rows import SaveOrder, SaveReplayEntry
from furball_server.match import recovery, stored
from tests.server.lobby_harness import LobbyHarness, duel, token_of

GOLDEN = Path(__file__).parents[1] / "golden"


def play_turns(harness, blue, red, turns):
    for _ in range(turns):
        harness.order(blue, "blue-1")
        harness.order(red, "red-1")


def test_an_ordinary_turn_writes_one_order_and_one_entry():
    harness, blue, red = duel(create={"bank_seconds": 5})
    rows = []
    harness.journal.add = rows.append
    play_turns(harness, blue, red, 1)
    assert [type(row) for row in rows] == [SaveOrder, SaveReplayEntry]


def test_seats_orders_banks_pause_and_chat_come_back():
    harness = LobbyHarness(create={"bank_seconds": 20, "password": "tally-ho"})
    visitor, blue, red = Peer(), Peer(name="Ann", verified=True), Peer()
    harness.ask(visitor, "join", seat="blue-1", password="tally-ho")
    harness.ask(visitor, "leave")
    for peer, seat in ((blue, "blue-1"), (red, "red-1")):
        harness.ask(peer, "join", seat=seat, password="tally-ho", token=token_of(seat))
    harness.wait(35)
    play_turns(harness, blue, red, 2)
    harness.order(blue, "blue-1", legs=[{"forward": 41}])
    harness.ask(blue, "chat", seat="blue-1", to="team", text="break left")
    harness.wait(4)
    harness.command("pause")
    before = harness.received[harness.resumed("blue-1")]
    harness.now = 0.0
    harness.restart()
    harness.resumed("red-1")
    harness.command("pause")
    assert harness.received[harness.resumed("blue-1")] == before
    assert [message["type"] for message in before] == ["roster", "snapshot", "said"]
    assert (before[1]["bank_ms"], before[1]["order"]["legs"]) == (15_000, [{"forward": 41}])
    assert harness.ask(Peer(), "watch")["code"] == "wrong-password"
    watcher = harness.watcher(password="tally-ho")
    harness.command("pause", paused=False)
    assert harness.got(watcher, "clock")[0]["deadline_ms"] == 26_000
    assert not any(
        secret.encode() in harness.journal.stored[harness.id] for secret in ("tally-ho", "blue-1--")
    )


@pytest.mark.parametrize(("turn_seconds", "left_ms"), [(0.1, 10_000), (30, 29_950)])
def test_a_restart_leaves_no_less_time_and_enough_to_reconnect(turn_seconds, left_ms):
    harness, blue, red = duel(create={"turn_seconds": turn_seconds})
    play_turns(harness, blue, red, 1)
    harness.wait(0.05)
    harness.restart()
    assert harness.got(harness.resumed("red-1"), "snapshot")[0]["deadline_ms"] == left_ms


def test_a_deadline_that_a_pause_moved_stays_moved():
    harness, _, _ = duel()
    harness.command("pause")
    harness.wait(100)
    harness.command("pause", paused=False)
    harness.restart()
    assert harness.got(harness.resumed("red-1"), "snapshot")[0]["deadline_ms"] == 30_000


def test_pilots_are_asked_again_only_for_the_open_turn():
    harness = LobbyHarness()
    harness.start()
    for _ in range(3):
        harness.answer_order_requests()
    harness.restart()
    assert [request.turn for request in harness.order_requests] == [4, 4]


def test_create_can_be_repeated_across_a_restart():
    harness = LobbyHarness(create={"token": token_of("mine")})
    harness.restart()
    assert harness.send(Peer(may_create=False), "create", token=token_of("mine")) == harness.created


def edit_a_turn(journal, match):
    row = journal.entries[match][1]
    journal.entries[match][1] = row._replace(entry=row.entry.replace(b'"forward":22', b'"forward":23', 1))


def garble_the_stored_match(journal, match):
    journal.stored[match] = b"\xc1"


def store_a_newer_format(journal, match):
    journal.stored[match] = msgspec.msgpack.encode({"format": stored.STORED_MATCH_FORMAT + 1})


@pytest.mark.parametrize(
    ("damage", "words"),
    [(edit_a_turn, "turn 1"), (garble_the_stored_match, ""), (store_a_newer_format, "newer")],
)
def test_a_match_that_cannot_be_restored_keeps_its_rows_and_stops_no_other(damage, words):
    harness, blue, red = duel()
    other = harness.send(Peer(), "create")["match"]
    play_turns(harness, blue, red, 2)
    damage(harness.journal, harness.id)
    rows = harness.journal.live_matches()
    harness.restart()
    assert (list(harness.lobby.matches), harness.journal.live_matches()) == ([other], rows)
    assert words in str(harness.logged("match not restored")[0]["exc_info"])
    assert "could not be restored" in harness.ask(Peer(), "watch")["message"]


def test_an_entry_with_its_keys_in_another_order_is_the_same_entry():
    harness, blue, red = duel()
    play_turns(harness, blue, red, 1)
    row = harness.journal.entries[harness.id][1]
    shuffled = json.dumps(json.loads(row.entry), sort_keys=True).encode()
    harness.journal.entries[harness.id][1] = row._replace(entry=shuffled)
    assert harness.restart().turn == harness.match.turn.number == 2


def test_under_other_rules_an_open_match_ends_with_its_replay_whole(monkeypatch):
    harness, blue, red = duel()
    play_turns(harness, blue, red, 3)
    monkeypatch.setattr(recovery, "RULES_VERSION", recovery.RULES_VERSION + 1)
    harness.restart()
    replay = harness.replay()
    assert (harness.lobby.matches, replay.result.reason, replay.turns) == ({}, "rules-changed", 3)
    assert replay.view(3, "blue").aircraft == harness.game.view("blue-1").aircraft
    verify_replay(replay)
    _, snapshot, result = harness.received[harness.resumed("blue-1")]
    assert (snapshot["turn"], result["reason"]) == (4, "rules-changed")
    assert harness.ask(Peer(), "rematch", seat="red-1", token=token_of("red-1"))["type"] == "seated"


def test_a_replay_that_is_cut_short_names_no_winner():
    harness, blue, red = duel(create={"turn_seconds": 0})
    harness.drop(blue, red)
    harness.wait_until(1e7)
    text = gzip.decompress(harness.lobby.replay(harness.id, None))
    row = harness.journal.done[harness.id]
    harness.journal.done[harness.id] = row._replace(
        replay=gzip.compress(text.replace(b'"winner":null', b'"winner":"red"'))
    )
    with pytest.raises(ReplayError, match="does not fit"):
        harness.replay()


@pytest.mark.parametrize("version", range(1, stored.STORED_MATCH_FORMAT + 1))
def test_a_stored_match_of_each_format_still_opens(version):
    harness, golden = LobbyHarness(), (GOLDEN / f"standing-{version}.msgpack").read_bytes()
    harness.journal.stored = {harness.id: golden}
    harness.restart()
    if version == stored.STORED_MATCH_FORMAT:
        assert msgspec.msgpack.decode(harness.match.to_row().stored) == msgspec.msgpack.decode(golden)
    roster, said = harness.received[harness.resumed("blue-1")]
    assert (roster["seats"]["blue-1"]["name"], said["text"]) == ("Ann", "ready?")
    assert harness.ask(Peer(), "join", password="tally-ho")["seat"] == "red-1"
    assert (harness.match.state, harness.match.options.bank_seconds) == ("playing", 20)
