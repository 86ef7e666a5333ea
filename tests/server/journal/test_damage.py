"""One damaged row is kept and reported, by the server and by a backup, and the rest are served."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from furball_server.journal import monitor
from furball_server.journal.backup import back_up
from furball_server.journal.data_folder import JOURNAL_FILE
from furball_server.journal.schema import PAGE_BYTES
from furball_server.journal.store import open_journal
from tests.server.journal.test_store import finish, idle, names, write
from tests.server.sockets import http_get, raw_client, running_server, until

GOLDEN = Path(__file__).parents[1] / "golden" / "journal-1.sqlite"
NOT_UTF8 = "CAST(x'ff' AS TEXT)"
LAST_TURN = "WHERE id = (SELECT max(id) FROM log WHERE kind = 'entry' AND turn = 2)"
NEWEST = "WHERE id = (SELECT max(id) FROM finished)"
LIVE, FINISHED = 3, 2  # in the golden file


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "data").mkdir()
    shutil.copyfile(GOLDEN, folder / JOURNAL_FILE)
    return folder


def run_sql(folder, sql):
    with closing(sqlite3.connect(folder / JOURNAL_FILE, isolation_level=None)) as database:
        database.text_factory = bytes
        return database.execute(sql).fetchall()


@pytest.mark.parametrize(
    ("table", "change", "where", "live", "finished"),
    [
        ("log", "kind = 'odd'", LAST_TURN, LIVE - 1, FINISHED),
        ("log", f"seat = {NOT_UTF8}", LAST_TURN, LIVE - 1, FINISHED),
        ("log", "turn = 'x'", LAST_TURN, LIVE - 1, FINISHED),
        ("log", "at = 'x'", LAST_TURN, LIVE - 1, FINISHED),
        ("log", "data = x'00'", LAST_TURN, LIVE - 1, FINISHED),
        ("log", "at = 'x'", "WHERE id = (SELECT max(id) FROM log)", LIVE, FINISHED),
        ("finished", "info = '{'", NEWEST, LIVE, FINISHED - 1),
        ("finished", f"info = {NOT_UTF8}", NEWEST, LIVE, FINISHED - 1),
        ("ladder", "record = '{'", "WHERE name = 'Ada'", LIVE, FINISHED),
        ("ladder", "record = replace(record, '1', '-1')", "WHERE name = 'Ada'", LIVE, FINISHED),
    ],
)
async def test_the_rest_is_served(data, tmp_path, monkeypatch, table, change, where, live, finished):
    monkeypatch.setattr(monitor, "TICK_SECONDS", 0.01)
    (damaged,) = run_sql(data, f"UPDATE {table} SET {change} {where} RETURNING *")
    assert {row.table for row in back_up(data, tmp_path / "copy").damaged_rows} == {table}
    async with running_server(data=data) as server, raw_client(server) as player:
        assert len((await player.ask("list", "matches"))["matches"]) == live
        infos = (await player.ask("list", "matches", finished=True))["matches"]
        assert [(await http_get(server.port, f"/replays/{it['match']}")).status for it in infos] == [
            200
        ] * finished
        while (ladder := await player.ask("ladder", "standings")).get("updating"):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        assert [row["wins"] for row in ladder["standings"] if row["name"] == "Bo"] == [1]
        counts = server.runtime.log.counts
        await until(lambda: counts["damaged row set aside"] or counts["match not restored"])
    if (table, live) != ("log", LIVE):  # a reading of the clock is replaced by the next
        assert damaged in run_sql(data, f"SELECT * FROM {'damaged_ladder' if table == 'ladder' else table}")
        assert back_up(data, tmp_path / "later").damaged_rows


@pytest.mark.parametrize("change", ["standing = x'c1'", "replay = substr(replay, 1, 999)", "replay = 7"])
def test_a_backup_reads_all_of_a_finished_match(data, tmp_path, change):
    assert not back_up(data, tmp_path / "sound").damaged_rows
    run_sql(data, f"UPDATE finished SET {change} {NEWEST}")
    assert [row.table for row in back_up(data, tmp_path / "copy").damaged_rows] == ["finished"]


async def test_a_finished_match_that_cannot_be_decoded_is_refused_with_the_reason(data):
    ((match,),) = run_sql(data, f"UPDATE finished SET standing = x'c1' {NEWEST} RETURNING match")
    async with running_server(data=data) as server, raw_client(server) as player:
        assert "log says why" in (await player.ask("watch", "error", match=match.decode()))["message"]
        assert server.runtime.journal.archive.is_set_aside(match.decode())


def test_a_zeroed_page_of_a_replay_costs_that_replay_alone(tmp_path):
    with open_journal(tmp_path / "data") as journal:
        write(journal, finish("1-a")._replace(replay=b"?" * 10 * PAGE_BYTES), finish("1-b"))
    with (path := journal.folder / JOURNAL_FILE).open("r+b") as file:
        file.seek((path.read_bytes().index(b"?" * (PAGE_BYTES - 4)) // PAGE_BYTES + 2) * PAGE_BYTES)
        file.write(bytes(PAGE_BYTES))
    assert "malformed" in back_up(journal.folder, tmp_path / "copy").damaged_rows[0].why
    with open_journal(journal.folder) as journal:
        assert [journal.archive.replay(match) for match in ("1-a", "1-b")] == [None, b"replay"]
        assert [row.key for row in journal.damage.rows] == ["1-a"]


def test_a_damaged_idle_match_is_not_due_again_and_a_wrong_total_is_counted_again(tmp_path):
    with open_journal(tmp_path) as journal:
        write(journal, idle("1-a"), idle("1-b"), finish("1-c"))
    run_sql(tmp_path, "UPDATE idle SET turns = substr(turns, 1, 20) WHERE match = '1-a'")
    run_sql(tmp_path, "DELETE FROM totals")
    with open_journal(tmp_path) as journal:
        archive = journal.archive
        assert archive.idle("1-a") is None and archive.is_set_aside("1-a")
        assert (archive.idle_due(9, 1), names(archive.listing(None, 9))) == (["1-b"], (["1-c"], 1))
