import asyncio
import stat
import subprocess
import sys

import pytest

from furball_cli import main
from furball_server.auth.tokens import AccessFile
from furball_server.journal.store import open_journal
from tests.server.sockets import http_get, raw_client, running_server


async def test_a_backup_taken_beside_a_running_server_opens_as_its_data(tmp_path):
    data, copy = tmp_path / "data", tmp_path / "backups" / "monday #1"
    async with running_server(data=data) as server, raw_client(server) as player:
        access_token = AccessFile(data / "access.sqlite").add("Ada", fleet=False)
        (data / "furball.toml").write_text("port = 9000\n")
        finished, match = await player.duel(), await player.duel()
        await player.play_out(finished)
        order = await player.order(match, "blue-1")
        await player.receive("accepted")
        command = [sys.executable, "-m", "furball_cli", "backup", copy, "--data", data]
        await asyncio.to_thread(subprocess.run, command, check=True)
        await player.play_turn(match)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (copy, *copy.iterdir())}
    assert modes == {copy.name: 0o700, "access.sqlite": 0o600, "furball.toml": 0o600, "journal.sqlite": 0o600}
    async with running_server(data=copy) as server, raw_client(server) as player:
        assert (await player.ask("hello", "welcome", token=access_token))["name"] == "Ada"
        snapshot = await player.resume(match, "blue-1")
        assert (snapshot["turn"], snapshot["order"]) == (1, order)
        assert (await http_get(server.port, f"/replays/{finished}")).status == 200


@pytest.fixture
def data(tmp_path):
    with open_journal(tmp_path / "data") as journal:
        return journal.folder


def test_the_config_file_names_the_folder_and_tokens_kept_elsewhere(data, tmp_path):
    AccessFile(tmp_path / "shared.db").add("Ada", fleet=False)
    (tmp_path / "furball.toml").write_text('data = "data"\naccess_file = "shared.db"\nport = 1\n')
    (copy := tmp_path / "empty").mkdir()
    assert main(["backup", str(copy), "--config", str(tmp_path / "furball.toml")]) == 0
    assert [token.name for token in AccessFile(copy / "access.sqlite").tokens()] == ["Ada"]


def test_a_backup_overwrites_nothing(data, tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    for taken in (data, tmp_path / "file"):
        assert main(["backup", str(taken), "--data", str(data)]) == 2
        assert "exists already" in capsys.readouterr().err
    assert (tmp_path / "file").read_text() == "mine"


def test_a_missing_or_damaged_journal_leaves_no_backup(data, tmp_path, capsys):
    assert main(["backup", str(tmp_path / "copy"), "--data", str(tmp_path / "typo")]) == 2
    assert "there is no journal.sqlite" in capsys.readouterr().err
    journal = data / "journal.sqlite"
    journal.write_bytes(journal.read_bytes()[:20_000].ljust(journal.stat().st_size, b"x"))
    assert main(["backup", str(tmp_path / "copy"), "--data", str(data)]) == 2
    assert "damaged" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [data]
