"""How people come together: private and custom matches, seats, quick matches and rematches."""

import json

import pytest

from furball import verify_replay
from furball.protocol import MAX_FRAME_BYTES, Refusal
from furball.scenario.load import DATA
from furball_server.outbox import Peer
from tests.server.table import Table, duel, token_of

DUEL_TOML = (DATA / "scenarios" / "duel.toml").read_text()


def test_a_private_match_is_never_listed():
    table = Table(create={"private": True})
    assert table.send(Peer(), "list")["total"] == 0
    table.start()
    table.play_out()
    assert table.send(Peer(), "list", finished=True)["matches"] == []


def test_a_finished_match_is_listed_and_its_replay_needs_its_password():
    table = Table(create={"password": "tally-ho"})
    with pytest.raises(Refusal, match="not over"):
        table.replay("tally-ho")
    table.start()
    table.play_out()
    [listed] = table.send(Peer(), "list", finished=True)["matches"]
    assert listed["reason"] == table.replay("tally-ho").result.reason
    with pytest.raises(Refusal, match="wrong password"):
        table.replay("tally")


def test_a_list_fits_a_frame_and_its_pages_hold_every_match():
    table = Table()
    for _ in range(70):
        match = table.send(Peer(), "create", scenario="dogfight")["match"]
        for _ in range(4):
            table.send(Peer(name="\0" * 40), "join", match=match)
    seen = []
    while page := table.send(Peer(), "list", before=seen[-1] if seen else None)["matches"]:
        assert len(json.dumps(page, separators=(",", ":"))) < MAX_FRAME_BYTES
        seen += [info["match"] for info in page]
    assert sorted(seen) == sorted(table.lobby.matches)


def test_a_move_keeps_the_token_and_frees_the_seat():
    table = Table("dogfight")
    ann, _ = table.seated("blue-1"), table.seated("red-1")
    assert table.ask(ann, "move", seat="blue-1", to="red-1")["code"] == "seat-taken"
    moved = table.ask(ann, "move", seat="blue-1", to="red-2")
    assert (moved["seat"], moved["token"]) == ("red-2", token_of("blue-1"))
    table.seated("blue-1")
    table.start()
    assert table.ask(ann, "move", seat="red-2", to="blue-2")["code"] == "already-started"
    assert table.ask(Peer(), "resume", seat="red-2", token=moved["token"])["type"] == "snapshot"


def test_only_the_creator_fills_kicks_and_pauses():
    table, _, red = duel()
    for kind in ("fill", "kick", "pause"):
        refused = table.ask(red, kind, token=token_of("red-1"), seat="blue-1", pilot="random")
        assert refused["code"] == "wrong-token"
    assert table.command("fill", seat="red-1", pilot="bot.py:Bot")["code"] == "unknown-pilot"
    table.command("fill", seat="red-1", pilot="random")
    table.command("kick", seat="red-1")
    assert (table.got(red, "left")[0]["reason"], red.matches) == ("kicked", set())
    assert [(question.seat, question.pilot) for question in table.questions] == [("red-1", "random")]
    assert table.ask(red, "resume", seat="red-1", token=token_of("red-1"))["code"] == "wrong-token"


def test_a_quick_match_gathers_for_a_few_seconds_and_guests_only_join_one():
    table, ann, guest = Table(), Peer(), Peer(may_create=False)
    assert table.send(guest, "quick")["code"] == table.send(guest, "create")["code"] == "needs-token"
    first = table.send(ann, "quick", token=token_of("ann"))
    table.wait(2)
    assert table.send(guest, "quick")["match"] == first["match"]
    assert table.got(guest, "roster")[0]["starts_in_ms"] == 3_000
    table.wait(3)
    assert [question.seat for question in table.questions] == ["blue-2", "red-2"]
    table.restart()
    assert table.send(Peer(), "quick", token=token_of("ann")) == first
    assert table.send(Peer(), "quick")["match"] != first["match"]


def test_a_quick_match_that_everyone_leaves_is_forgotten():
    table, ann = Table(), Peer()
    table.send(ann, "leave", match=table.send(ann, "quick")["match"])
    assert list(table.lobby.matches) == list(table.shelf.standings) == [table.id]


def test_a_rematch_is_offered_keeps_each_seat_and_starts_when_all_are_back():
    table = Table("dogfight")
    blue, red = table.seated("blue-1", may_create=False), table.seated("red-2")
    assert table.ask(blue, "rematch", seat="blue-1", token=token_of("blue-1"))["code"] == "not-over"
    table.start()
    table.play_out()
    sequel = table.ask(blue, "rematch", seat="blue-1", token=token_of("blue-1"))["match"]
    assert table.got(red, "offered") == [
        {"type": "offered", "match": table.id, "by": "blue-1", "sequel": sequel}
    ]
    table.restart()
    assert table.send(Peer(), "join", match=sequel, seat="red-2")["code"] == "seat-taken"
    assert table.ask(Peer(), "rematch", seat="red-2", token=token_of("red-2"))["match"] == sequel
    assert table.lobby.matches[sequel].state == "playing"
    assert table.lobby.matches[sequel].secret != table.game.secret


def test_a_rematch_starts_without_a_straggler_who_can_still_come():
    table, blue, red = duel()
    table.play_out()
    table.ask(blue, "rematch", seat="blue-1", token=token_of("blue-1"))
    table.wait(30)
    assert [question.seat for question in table.questions] == ["red-1"]
    table.ask(red, "rematch", seat="red-1", token=token_of("red-1"))
    assert table.got(red, "snapshot")[-1]["turn"] == 1


def test_one_invitation_does_not_make_matches_for_ever():
    table = Table(create={"scenario_toml": DUEL_TOML.replace("turn_limit = 60", "turn_limit = 1")})
    guest, place = table.seated("blue-1", may_create=False), {"seat": "blue-1", "token": token_of("blue-1")}
    table.start()
    for _ in range(10):
        table.play_out()
        table.id = table.ask(guest, "rematch", **place)["match"]
        table.restart()
        guest = Peer(may_create=False)
    table.play_out()
    assert table.ask(guest, "rematch", **place)["code"] == "needs-token"
    table.id = table.ask(Peer(), "rematch", **place)["match"]
    table.play_out()
    assert table.ask(guest, "rematch", **place)["type"] == "seated"


@pytest.mark.parametrize("text", [DUEL_TOML, "\ufeff" + DUEL_TOML.replace("\n", "\r\n")])
def test_a_custom_scenario_is_played_and_survives_a_restart(text):
    table = Table(create={"scenario_toml": text.replace("turn_limit = 60", "turn_limit = 2")})
    table.restart()
    assert table.send(Peer(), "list")["matches"][0]["scenario"] == "custom: Duel"
    table.start()
    table.play_out()
    verify_replay(table.replay())
    assert table.replay().turns == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (str(DATA / "scenarios" / "duel.toml"), "not valid TOML"),
        ("", "name"),
        ("a = " + "[" * 2_000, "nested too deeply"),
        ("a = [" + "1," * 9_000 + "]", "too intricate"),
        (DUEL_TOML + "#" * 40_000, "32768 allowed"),
        (DUEL_TOML.replace("turn_limit", "turn_limt"), "turn_limt"),
        (
            DUEL_TOML.replace("turn_limit = 60", "turn_limit = 900").replace("facing", "count = 4, facing"),
            "500",
        ),
    ],
    ids=["path", "empty", "deep", "intricate", "long", "misspelt", "heavy"],
)
def test_a_bad_custom_scenario_is_refused_with_its_cause(text, words):
    error = Table().send(Peer(), "create", scenario_toml=text)
    assert (error["code"], words in error["message"]) == ("bad-scenario", True), error


def test_one_client_cannot_fill_the_server_by_reconnecting():
    table = Table(max_matches_per_client=2)
    made = [table.send(Peer(client="ann"), "create") for _ in range(2)]
    table.restart()
    assert table.send(Peer(client="ann"), "quick")["code"] == "server-full"
    assert table.send(Peer(client="bob"), "create")["type"] == made[0]["type"] == "created"
    table.wait(3_600)
    assert table.send(Peer(client="ann"), "create")["type"] == "created"
