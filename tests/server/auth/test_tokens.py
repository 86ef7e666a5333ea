"""Access tokens: their file, their commands and the names that they give."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
import structlog
from websockets.exceptions import ConnectionClosed

from furball_cli import main
from furball_server import ServerError
from furball_server.auth.authenticator import Authenticator
from furball_server.auth.identity import token_player
from furball_server.auth.names import guest_name, skeleton
from furball_server.auth.tokens import AccessFile, find_token
from furball_server.journal.store import open_journal
from tests.server.sockets import ask, open_socket, running_server

GOLDEN = Path(__file__).parents[1] / "edge" / "golden" / "access-1.sqlite"
GOLDEN_TOKEN = "furball_mKtdWc5hMQ57buma7zWEVlOg"


@pytest.fixture
def access(tmp_path):
    return AccessFile(tmp_path / "access.sqlite")


def test_the_first_format_still_opens(access):
    shutil.copy(GOLDEN, access.path)
    stored = access.tokens()
    assert [(token.name, token.fleet, bool(token.digest)) for token in stored] == [
        ("Zoë", False, False),
        ("swarm", True, True),
    ]
    assert find_token(GOLDEN_TOKEN, stored).name == "swarm"
    assert find_token(access.add("Zoë"), access.tokens()).name == "Zoë"


def test_the_commands_add_list_and_revoke_and_show_a_token_once(access, tmp_path, capsys):
    name, data = "o'hara; --", ["--data", str(tmp_path)]
    assert main(["token", "add", name, "--fleet", *data]) == 0
    token = capsys.readouterr().out.strip()
    assert find_token(token + "\r\n", access.tokens()).fleet
    assert token.encode() not in access.path.read_bytes()
    assert main(["token", "add", name, *data]) == 2
    assert main(["token", "revoke", "nobody", *data]) == 2
    assert main(["token", "revoke", name, *data]) == 0
    capsys.readouterr()
    assert main(["token", "list", "--json", *data]) == 0
    (listed,) = json.loads(capsys.readouterr().out)["tokens"]
    assert listed == {"name": name, "fleet": True, "revoked": True, "added": listed["added"]}
    assert find_token(token, access.tokens()) is None


@pytest.mark.parametrize("name", ["", " ann", "x" * 41, "a\x1b[2J", "...", "Guest", "bo (guest)", "A.N.N"])
def test_a_name_that_would_mislead_gets_no_token(access, name):
    access.add("ann")
    with pytest.raises(ServerError):
        access.add(name)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("PRAGMA user_version = 2", "newer than this Furball"),
        ("PRAGMA application_id = 7", "not a file of access"),
    ],
)
def test_a_file_that_is_not_ours_is_named_and_left_alone(access, script, cause):
    access.add("ann")
    with closing(sqlite3.connect(access.path)) as database:
        database.execute(script)
    before = access.path.read_bytes()
    with pytest.raises(ServerError, match=cause):
        access.add("bob")
    assert access.path.read_bytes() == before


@pytest.mark.parametrize(
    "asked",
    [
        "Alice",
        "ALICE ",
        "a1ice",
        "Àl-ice",
        "\u0410lice",
        "Ali\u200bce\u3164",
        "a|ice",
        "@lice",
        "\u237alice\u1427",
        "alice!",
    ],
)
def test_a_guest_cannot_pass_for_a_tokens_name(asked):
    assert guest_name(asked, [skeleton("Alice")]).endswith(" (guest)")


def test_a_guest_cannot_pass_for_a_pilot_or_push_its_mark_out_of_sight():
    assert guest_name("Tact1cian", [], [skeleton("tactician")]) == "Tact1cian (guest)"
    assert guest_name("alice" + "\u2800" * 35, [skeleton("Alice")]) == "alice (guest)"
    assert guest_name("Дмитрий", [], [skeleton("pursuit")]) == "Дмитрий"


def test_other_guests_keep_their_names_as_text():
    assert guest_name("Alicia", [skeleton("Alice")]) == "Alicia"
    assert guest_name("b\x1b\u202eob", []) == "b\ufffd\ufffdob"


@pytest.mark.parametrize(
    ("settings", "forwarded", "may_create"),
    [
        ({}, None, True),
        ({}, "203.0.113.7", False),
        ({}, "127.0.0.1", False),
        ({"behind_proxy": True}, None, False),
        ({"behind_proxy": True, "open": True}, "203.0.113.7", True),
    ],
)
async def test_creating_needs_a_token_past_loopback_unless_open(settings, forwarded, may_create):
    async with running_server(**settings) as server, open_socket(server.url, forwarded=forwarded) as ws:
        without_hello = await ask(ws, "create")
        assert (await ask(ws, "hello"))["may_create"] == may_create
        for answer in (without_hello, await ask(ws, "create")):
            assert answer.get("code") == (None if may_create else "needs-token")


async def test_a_token_works_from_its_adding_to_its_revoking_and_is_never_logged(access, tmp_path, capsys):
    async with (
        running_server(data=tmp_path, behind_proxy=True, log=True) as server,
        open_socket(server.url) as ann,
        open_socket(server.url) as guest,
    ):
        token = access.add("ann")
        welcome = await ask(ann, "hello", name="other", token=token)
        assert (welcome["name"], welcome["verified"]) == ("ann", True)
        match = (await ask(ann, "create", password="swordfish"))["match"]
        assert (await ask(guest, "hello", token=token[:-1]))["code"] == "wrong-token"
        assert (await ask(guest, "hello", name="tactician"))["name"] == "tactician (guest)"
        welcome = await ask(guest, "hello", name="Ann")
        assert (welcome["name"], welcome.get("verified", False)) == ("Ann (guest)", False)
        assert (await ask(guest, "join", match=match, password="swordfish"))["type"] == "seated"

        access.revoke("ann")
        with pytest.raises(ConnectionClosed) as closed:
            await ask(ann, "nothing", id="never answered")
        assert closed.value.rcvd.code == 1008
        assert (await ask(guest, "hello", token=token))["code"] == "wrong-token"
    logged = capsys.readouterr().err
    assert "access revoked" in logged
    assert token[:-1] not in logged
    assert "swordfish" not in logged


async def test_a_revocation_reaches_a_connection_that_has_said_hello_again(access, tmp_path):
    async with running_server(data=tmp_path, behind_proxy=True) as server, open_socket(server.url) as ws:
        await ask(ws, "hello", token=access.add("ann"))
        await ask(ws, "create")
        await ask(ws, "hello", name="someone else")
        access.revoke("ann")
        server.sessions.check_connections()
        await ws.wait_closed()
        assert (ws.close_code, server.runtime.lobby.matches) == (1008, {})


async def test_a_key_is_one_player_on_every_connection():
    async with (
        running_server() as server,
        open_socket(server.url) as first,
        open_socket(server.url) as second,
    ):
        await ask(first, "hello", key="k" * 16)
        match = (await ask(first, "create", private=True))["match"]
        for key, expected in (("x" * 16, []), ("k" * 16, [match])):
            await ask(second, "hello", key=key)
            assert [it["match"] for it in (await ask(second, "list", mine=True))["matches"]] == expected


async def test_the_last_tokens_hold_while_their_file_is_damaged(access, tmp_path):
    token = access.add("ann")
    async with running_server(data=tmp_path) as server, open_socket(server.url) as ws:
        access.path.write_text("half copied" * 100)
        assert (await ask(ws, "hello", token=token))["name"] == "ann"
    with pytest.raises(ServerError, match="not a database"):
        await running_server(data=tmp_path).__aenter__()


@pytest.mark.parametrize("earlier", [[], ["ann"]])
def test_a_command_killed_in_its_commit_leaves_the_tokens_as_they_were(access, tmp_path, earlier):
    for name in earlier:
        access.add(name)
    killed = AccessFile(tmp_path / "killed.sqlite")
    with closing(sqlite3.connect(access.path, isolation_level=None)) as writer:
        # So small a cache makes SQLite write to the file before the commit.
        writer.executescript("PRAGMA cache_size = 1; BEGIN; CREATE TABLE half AS SELECT zeroblob(99999)")
        for ending in ("", "-journal"):
            shutil.copy(f"{access.path}{ending}", f"{killed.path}{ending}")
    assert killed.path.stat().st_size > 50_000
    assert [token.name for token in killed.tokens()] == earlier
    assert find_token(killed.add("bo"), killed.tokens()).name == "bo"


@pytest.mark.parametrize(
    "change", ["name = CAST(x'ff' AS TEXT)", "name = NULL", "digest = 'é'", "digest = x''", "fleet = 'no'"]
)
def test_a_damaged_row_costs_that_token_alone_and_is_reported(access, tmp_path, capsys, change):
    ann, bob = access.add("ann"), access.add("bob")
    anns_player = token_player("ann", access.tokens()[0].digest)
    with open_journal(tmp_path), closing(sqlite3.connect(access.path)) as database, database:
        database.execute(f"UPDATE tokens SET {change} WHERE name = 'ann'")
    log = structlog.testing.CapturingLogger()
    authenticator = Authenticator(access, [], log)
    authenticator.refresh()
    assert [call.args for call in log.calls] == [("damaged row set aside",)]
    assert (find_token(ann, authenticator.tokens), find_token(bob, authenticator.tokens).name) == (
        None,
        "bob",
    )
    assert not authenticator.players.is_revoked(anns_player)
    assert main(["token", "list", "--data", str(tmp_path)]) == 0
    assert "is damaged" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="1"):
        sys.exit(main(["backup", str(tmp_path / "copy"), "--data", str(tmp_path)]))
    assert "damaged in table tokens" in capsys.readouterr().err
    assert find_token(access.add("ann"), access.tokens()).name == "ann"
