import asyncio
import signal
import stat
import subprocess
import sys

import pytest

from furball_cli import main
from furball_server.auth.tokens import AccessFile
from furball_server.journal.backup import back_up
from furball_server.journal.store import open_journal
from tests.programs import read_only_mount
from tests.server.journal.test_damage import run_sql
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


def test_a_damaged_row_is_named_and_fails_the_command_though_the_copy_is_made(data, tmp_path, capsys):
    run_sql(data, "INSERT INTO ladder VALUES ('duel', 'ann' || char(27), '{')")
    with pytest.raises(SystemExit, match="1"):
        main(["backup", str(tmp_path / "copy"), "--data", str(data)])
    assert "damaged in table ladder: ann\N{REPLACEMENT CHARACTER} in duel" in capsys.readouterr().err
    assert run_sql(tmp_path / "copy", "SELECT record FROM ladder") == [(b"{",)]


SIGNALLED_BACKUP = """
import os, signal, sys
from furball_cli import main
os.fsync = lambda file: signal.raise_signal(int(sys.argv[1]))
main(sys.argv[2:])
"""


@pytest.mark.slow
@pytest.mark.parametrize(("number", "left"), [(signal.SIGTERM, 0), (signal.SIGKILL, 1)])
def test_a_killed_backup_leaves_nothing_once_the_next_has_run(data, tmp_path, number, left):
    arguments = ["backup", str(tmp_path / "backups" / "copy"), "--data", str(data)]
    assert subprocess.run([sys.executable, "-c", SIGNALLED_BACKUP, str(number), *arguments]).returncode
    assert len(list((tmp_path / "backups").iterdir())) == left
    assert main(arguments) == 0
    assert [path.name for path in (tmp_path / "backups").iterdir()] == ["copy"]


def test_a_backup_leaves_alone_one_that_is_under_way(data, tmp_path, monkeypatch):
    def start_another(file):
        monkeypatch.undo()
        back_up(data, tmp_path / "second")

    monkeypatch.setattr("os.fsync", start_another)
    back_up(data, tmp_path / "first")
    assert sorted(path.parent.name for path in tmp_path.glob("*/journal.sqlite")) == [
        "data",
        "first",
        "second",
    ]


@pytest.mark.slow
def test_a_backup_reads_from_a_read_only_mount(data, tmp_path):
    AccessFile(data / "access.sqlite").add("Ada")
    command = [sys.executable, "-m", "furball_cli", "backup", tmp_path / "copy", "--data", data]
    subprocess.run([*read_only_mount(data), *command], check=True)
    assert sorted(path.name for path in (tmp_path / "copy").iterdir()) == ["access.sqlite", "journal.sqlite"]
