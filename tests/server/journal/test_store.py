import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from furball.protocol import MatchInfo
from furball_server import ServerError
from furball_server.journal import live_match_table
from furball_server.journal.data_folder import JOURNAL_FILE
from furball_server.journal.rows import (
    DropIdleMatch,
    DropMatch,
    FinishMatch,
    MatchRows,
    SaveIdleMatch,
    SaveMatch,
    SaveOrder,
    SaveReplayEntry,
)
from furball_server.journal.store import open_journal
from furball_server.journal.writer import JournalWriter


def finish(match, listed=True, stored=b"s"):
    info = MatchInfo(
        match=match,
        scenario="duel",
        state="over",
        turn=3,
        turn_seconds=0,
        seats=2,
        open_seats=[],
        locked=False,
        names={"blue-1": "Zoë'); DROP TABLE log;--"},
    )
    return FinishMatch(match, info, listed, stored, b"replay")


def change(match, stored):
    return finish(match, stored=stored)._replace(replay=b"")


def write(journal, *rows, clock=1.0, **options):
    journal.commit(journal.statements(list(rows), clock, **options))


def count(journal, table):
    return journal.database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def names(listing):
    return [info.match for info in listing[0]], listing[1]


class Model:
    """The rows' meanings, kept the plain way."""

    def __init__(self):
        self.open, self.finished, self.made = {}, {}, 0

    def row(self, kind, which, data):
        if kind == "create" or not self.open:
            self.made += 1
            match = f"1-{self.made}"
            self.open[match] = MatchRows(match, data, [], [])
            return SaveMatch(match, data)
        match, _, entries, orders = found = list(self.open.values())[which % len(self.open)]
        if kind == "stored":
            self.open[match] = found._replace(stored=data)
            return SaveMatch(match, data)
        if kind == "entry":
            entries.append(SaveReplayEntry(match, len(entries), data, 2.5))
            orders.clear()
            return entries[-1]
        if kind in ("blue-1", "red-1"):
            row = SaveOrder(match, len(entries), kind, data, 1.5)
            orders[:] = sorted([row, *(order for order in orders if order.seat != kind)])
            return row
        del self.open[match]
        if kind == "drop":
            return DropMatch(match)
        self.finished[match] = change(match, data)
        return finish(match, stored=data)


KINDS = ["create", "stored", "entry", "entry", "blue-1", "blue-1", "red-1", "drop", "finish"]
STEPS = st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 2), st.binary(max_size=3)), max_size=12)


@settings(max_examples=25)
@given(st.lists(st.lists(st.tuples(STEPS, st.booleans()), min_size=1, max_size=3), min_size=1, max_size=3))
def test_however_rows_are_grouped_and_compacted_a_reopened_journal_gives_what_they_meant(
    tmp_path_factory, runs
):
    folder, model, clock = tmp_path_factory.mktemp("journal"), Model(), 0.0
    for groups in [*runs, []]:
        with open_journal(folder) as journal:
            found = {one.match: one._replace(orders=sorted(one.orders)) for one in journal.live_matches}
            assert (found, journal.clock) == (model.open, clock)
            assert {match: journal.archive.finished(match) for match in model.finished} == model.finished
            assert journal.archive.listing(None, 0)[1] == len(model.finished)
            for steps, compact in groups:
                clock += 1
                write(journal, *(model.row(*step) for step in steps), clock=clock, compact=compact)


def test_an_order_whose_turn_resolves_in_the_same_commit_is_never_written_and_one_statement_does():
    with open_journal(None) as journal:
        statements = journal.statements(
            [SaveOrder("1-a", 1, "blue-1", b"order", 0), SaveReplayEntry("1-a", 1, b"turn", 0)], 0
        )
    (statement,) = statements
    assert b"turn" in statement.values and b"order" not in statement.values


def test_stale_rows_are_deleted_once_they_are_old_enough_and_all_at_the_end(monkeypatch):
    monkeypatch.setattr(live_match_table, "COMPACT_EVERY_BYTES", 10_000)
    monkeypatch.setattr(live_match_table, "COMPACT_AFTER_BYTES", 50_000)
    with open_journal(None) as journal:
        write(journal, SaveMatch("1-slow", b"kept"))
        for number in range(30):
            match = f"1-{number}"
            entries = [SaveReplayEntry(match, turn, bytes(1_000), 0) for turn in range(20)]
            write(journal, SaveMatch(match, b""), *entries)
            write(journal, finish(match))
        (left_bytes,) = journal.database.execute("SELECT sum(length(data)) FROM log").fetchone()
        assert 20_000 <= left_bytes <= 60_000
        write(journal, compact=True)
        assert (count(journal, "log"), count(journal, "finished")) == (2, 30)
        assert list(journal.live_match_table.live_ids) == ["1-slow"]


def test_finished_matches_are_paged_newest_first_whether_committed_or_not():
    with open_journal(None) as journal:
        archive = journal.archive
        write(journal, finish("1-a"), finish("1-b"), finish("1-hidden", listed=False))
        archive.uncommitted = {match: finish(match, stored=b"new") for match in ("1-a", "1-c", "1-d")}
        for _ in range(2):
            assert names(archive.listing(None, 3)) == (["1-d", "1-c", "1-b"], 4)
            assert names(archive.listing("1-d", 9)) == (["1-c", "1-b", "1-a"], 4)
            assert names(archive.listing("1-b", 9)) == (["1-a"], 4)
            assert names(archive.listing("1-unknown", 9)) == ([], 4)
            assert archive.finished("1-a").stored == b"new" and archive.finished("1-none") is None
            write(journal, *archive.uncommitted.values())
            archive.uncommitted = {}


def idle(match, wake_at=5.0, player="ann"):
    turns = [SaveReplayEntry(match, 0, b"header", 1.0)], [SaveOrder(match, 1, "blue-1", b"order", 2.0)]
    return SaveIdleMatch(match, b"idle", *turns, wake_at, ((player, finish(match).info),))


async def before_and_after_commit(journal, rows, check):
    writer = JournalWriter(journal, lambda: 1.0, lambda group: None, lambda: None)
    writer.add(rows)
    check()
    assert await writer.wait_for(writer.pending, 20)
    writer.close(20)
    check()


async def test_idle_matches_are_found_by_id_time_and_player_and_are_not_loaded_at_the_start(tmp_path):
    def check():
        archive = journal.archive
        assert [archive.idle(match) for match in ("1-a", "1-woken")] == [MatchRows(*idle("1-a")[:4]), None]
        assert (sorted(archive.idle_due(5, 9)), len(archive.idle_due(9, 2))) == (["1-a", "1-b"], 2)
        assert names(archive.idle_of("ann", None, 9)) == (["1-c", "1-a"], 2)
        assert names(archive.idle_of("ann", "1-c", 9)) == (["1-a"], 2)
        assert names(archive.idle_of("ann", "1-b", 9)) == ([], 2)
        assert names(archive.finished_of("ann", None, 9)) == ([], 0)

    with open_journal(tmp_path) as journal:
        write(journal, SaveMatch("1-a", b""), SaveMatch("1-woken", b""))
        write(journal, idle("1-a"), idle("1-woken"))
        rows = [idle("1-b", player="bo"), idle("1-c", wake_at=6.0)]
        rows += [DropIdleMatch("1-woken"), SaveMatch("1-woken", b"1"), idle("1-woken")]
        rows += [DropIdleMatch("1-woken"), SaveMatch("1-woken", b"2")]
        await before_and_after_commit(journal, rows, check)
    with open_journal(tmp_path) as journal:
        assert journal.live_matches == [MatchRows("1-woken", b"2", [], [])]
        check()


async def test_a_player_keeps_a_finished_match_until_it_expires():
    def played(match):
        return finish(match, listed=False)._replace(players=(("ann", finish(match).info),))

    def check():
        assert names(journal.archive.finished_of("ann", None, 9)) == (["1-b", "1-a"], 2)
        assert names(journal.archive.finished_of("ann", "1-b", 1)) == (["1-a"], 2)
        for match in ("1-a", "1-b"):
            assert (journal.archive.finished(match).stored, journal.archive.replay(match)) == (
                b"new",
                b"replay",
            )

    with open_journal(None) as journal:
        write(journal, played("1-a"), clock=0.5)
        await before_and_after_commit(
            journal, [played("1-b"), change("1-b", b"new"), change("1-a", b"new")], check
        )
        write(journal, expired=list(journal.archive.ended_before(0.7, float("inf"))))
        assert names(journal.archive.finished_of("ann", None, 9)) == (["1-b"], 1)
        assert (count(journal, "endings"), count(journal, "changes")) == (1, 0)


def test_a_commit_that_fails_leaves_nothing_and_can_be_made_again(tmp_path):
    with open_journal(tmp_path) as journal:
        statements = journal.statements([SaveMatch("1-a", b""), finish("1-b", stored=bytes(100_000))], 7.0)
        journal.database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(sqlite3.OperationalError, match="full"):
            journal.commit(statements)
        assert count(journal, "log") == 0
        journal.database.execute("PRAGMA max_page_count = 1000")
        journal.commit(statements)
        assert (count(journal, "log"), count(journal, "finished")) == (3, 1)


def test_the_journal_is_durable_and_private(tmp_path):
    folder = tmp_path / "new" / "data ?#%"
    with open_journal(folder) as journal:
        write(journal)
        pragmas = [
            journal.database.execute(f"PRAGMA {name}").fetchone() for name in ("journal_mode", "synchronous")
        ]
        assert pragmas == [("wal",), (2,)]
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    (folder / JOURNAL_FILE).chmod(0o644)
    with open_journal(folder):
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}


def test_a_folder_serves_one_server_at_a_time(tmp_path):
    with (
        open_journal(tmp_path),
        pytest.raises(ServerError, match="another server is using"),
        open_journal(tmp_path),
    ):
        pass
    with open_journal(tmp_path) as journal:
        assert journal.live_matches == []


def run_sql(sql):
    def spoil(path):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(sql)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (run_sql("PRAGMA user_version = 99"), "format 99.*upgrade"),
        (run_sql("PRAGMA application_id = 0"), "not a Furball journal"),
        (run_sql("DROP TABLE log"), "no such table"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged.*restore a backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"x")), "damaged"),
        (lambda path: path.write_text("not a database\n" * 100), "damaged"),
    ],
)
def test_a_journal_that_cannot_be_read_is_named_and_left_as_it_is(tmp_path, spoil, words):
    with open_journal(tmp_path) as journal:
        write(journal, SaveMatch("1-a", b""), finish("1-b"))
    path = tmp_path / JOURNAL_FILE
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(ServerError, match=words) as refusal, open_journal(tmp_path):
        pass
    assert str(path) in str(refusal.value) and path.read_bytes() == before


def test_a_file_is_no_data_folder(tmp_path):
    shutil.copy(__file__, tmp_path / "file")
    for folder in (tmp_path / "file", tmp_path / "file" / "below"):
        with pytest.raises(ServerError, match=r"cannot keep data.*not a"), open_journal(folder):
            pass
