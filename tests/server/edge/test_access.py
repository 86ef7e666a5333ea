"""Access tokens: their file, their commands and the names that they give."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed

from furball_cli import main
from furball_server import ServerError
from furball_server.access import AccessFile, find_grant
from furball_server.names import guest_name, likeness
from tests.server.edge.callers import ask, dial, serving

GOLDEN = Path(__file__).parent / "golden" / "access-1.sqlite"
GOLDEN_TOKEN = "furball_mKtdWc5hMQ57buma7zWEVlOg"


@pytest.fixture
def tokens(tmp_path):
    return AccessFile(tmp_path / "access.sqlite")


def test_the_first_format_still_opens(tokens):
    shutil.copy(GOLDEN, tokens.path)
    grants = tokens.grants()
    assert [(grant.name, grant.fleet, bool(grant.digest)) for grant in grants] == [
        ("Zoë", False, False),
        ("swarm", True, True),
    ]
    assert find_grant(GOLDEN_TOKEN, grants).name == "swarm"
    assert find_grant(tokens.add("Zoë"), tokens.grants()).name == "Zoë"


def test_the_commands_add_list_and_revoke_and_show_a_token_once(tokens, tmp_path, capsys):
    name, data = "o'hara; --", ["--data", str(tmp_path)]
    assert main(["token", "add", name, "--fleet", *data]) == 0
    token = capsys.readouterr().out.strip()
    assert find_grant(token + "\r\n", tokens.grants()).fleet
    assert token.encode() not in tokens.path.read_bytes()
    assert main(["token", "add", name, *data]) == 2
    assert main(["token", "revoke", "nobody", *data]) == 2
    assert main(["token", "revoke", name, *data]) == 0
    capsys.readouterr()
    assert main(["token", "list", "--json", *data]) == 0
    (listed,) = json.loads(capsys.readouterr().out)["tokens"]
    assert listed == {"name": name, "fleet": True, "revoked": True, "added": listed["added"]}
    assert find_grant(token, tokens.grants()) is None


@pytest.mark.parametrize("name", ["", " ann", "x" * 41, "a\x1b[2J", "...", "Guest", "bo (guest)", "A.N.N"])
def test_a_name_that_would_mislead_gets_no_token(tokens, name):
    tokens.add("ann")
    with pytest.raises(ServerError):
        tokens.add(name)


@pytest.mark.parametrize(
    ("script", "cause"),
    [("PRAGMA user_version = 2", "newer Furball"), ("PRAGMA application_id = 7", "not a file of access")],
)
def test_a_file_that_is_not_ours_is_named_and_left_alone(tokens, script, cause):
    tokens.add("ann")
    with closing(sqlite3.connect(tokens.path)) as database:
        database.execute(script)
    before = tokens.path.read_bytes()
    with pytest.raises(ServerError, match=cause):
        tokens.add("bob")
    assert tokens.path.read_bytes() == before


@pytest.mark.parametrize("asked", ["Alice", "ALICE ", "a1ice", "Àl-ice", "\u0410lice", "Ali\u200bce\u3164"])
def test_a_guest_cannot_pass_for_a_tokens_name(asked):
    assert guest_name(asked, [likeness("Alice")]).endswith(" (guest)")


def test_other_guests_keep_their_names_as_text():
    assert guest_name("Alicia", [likeness("Alice")]) == "Alicia"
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
    async with serving(**settings) as server, dial(server.url, forwarded=forwarded) as ws:
        without_hello = await ask(ws, "create")
        assert (await ask(ws, "hello"))["may_create"] == may_create
        for answer in (without_hello, await ask(ws, "create")):
            assert answer.get("code") == (None if may_create else "needs-token")


async def test_a_token_works_from_its_adding_to_its_revoking_and_is_never_logged(tokens, tmp_path, capsys):
    async with (
        serving(data=tmp_path, behind_proxy=True, log=True) as server,
        dial(server.url) as ann,
        dial(server.url) as guest,
    ):
        token = tokens.add("ann")
        welcome = await ask(ann, "hello", name="other", token=token)
        assert (welcome["name"], welcome["verified"]) == ("ann", True)
        match = (await ask(ann, "create", password="swordfish"))["match"]
        assert (await ask(guest, "hello", token=token[:-1]))["code"] == "wrong-token"
        welcome = await ask(guest, "hello", name="Ann")
        assert (welcome["name"], welcome.get("verified", False)) == ("Ann (guest)", False)
        assert (await ask(guest, "join", match=match, password="swordfish"))["type"] == "seated"

        tokens.revoke("ann")
        with pytest.raises(ConnectionClosed) as closed:
            await ask(ann, "nothing", id="never answered")
        assert closed.value.rcvd.code == 1008
        assert (await ask(guest, "hello", token=token))["code"] == "wrong-token"
    logged = capsys.readouterr().err
    assert "access revoked" in logged
    assert token[:-1] not in logged
    assert "swordfish" not in logged


async def test_the_last_tokens_hold_while_their_file_is_damaged(tokens, tmp_path):
    token = tokens.add("ann")
    async with serving(data=tmp_path) as server, dial(server.url) as ws:
        tokens.path.write_text("half copied" * 100)
        assert (await ask(ws, "hello", token=token))["name"] == "ann"
    with pytest.raises(ServerError, match="not a database"):
        await serving(data=tmp_path).__aenter__()
