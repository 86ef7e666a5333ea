import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from furball import FurballError
from furball.sqlite_files import SqliteFormat, open_sqlite, read_sqlite, stored_version
from tests.programs import read_only_mount

OLD_NOTES = SqliteFormat("a file of notes", 7, 1, ["CREATE TABLE notes (text)"], FurballError)
NOTES = OLD_NOTES._replace(version=2, migrations={2: ["ALTER TABLE notes ADD COLUMN author"]})


def test_a_database_is_created_once_and_never_by_a_reader(tmp_path):
    path = tmp_path / "notes #1?.sqlite"
    with pytest.raises(FileNotFoundError), read_sqlite(path):
        pass
    for count in (1, 2):
        with closing(open_sqlite(path, NOTES)) as database:
            database.execute("INSERT INTO notes VALUES ('hello', 'ann')")
            assert database.execute("SELECT count(*) FROM notes").fetchone() == (count,)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"application_id": 8}, "is not a file of notes"), ({}, "has format 2, newer than")],
)
def test_another_kind_or_a_newer_version_is_refused_and_left_alone(tmp_path, change, cause):
    path = tmp_path / "notes.sqlite"
    open_sqlite(path, NOTES._replace(**change)).close()
    before = path.read_bytes()
    with pytest.raises(FurballError, match=cause):
        open_sqlite(path, OLD_NOTES._replace(pragmas=["journal_mode = WAL"]))
    assert path.read_bytes() == before


def test_a_migration_is_made_whole_or_not_at_all(tmp_path):
    path = tmp_path / "notes.sqlite"
    with closing(open_sqlite(path, OLD_NOTES)) as database:
        database.execute("INSERT INTO notes VALUES ('hello')")
    with pytest.raises(sqlite3.OperationalError):
        open_sqlite(path, NOTES._replace(migrations={2: [*NOTES.migrations[2], "nonsense"]}))
    with closing(open_sqlite(path, NOTES)) as database:
        assert database.execute("SELECT * FROM notes").fetchall() == [("hello", None)]
        assert stored_version(database, path, NOTES) == 2


COUNT = """
import pathlib, sys
from furball.sqlite_files import read_sqlite
with read_sqlite(pathlib.Path(sys.argv[1])) as database:
    print(*database.execute("SELECT count(*) FROM notes").fetchone())
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "left"),
    [("WAL", "nothing"), ("WAL", "-wal"), ("WAL", "-wal -shm"), ("WAL", "running"), ("DELETE", "-journal")],
)
def test_a_read_only_mount_gives_the_last_commit_whatever_the_writer_left(tmp_path, mode, left):
    (copy := tmp_path / "copy").mkdir()
    path = tmp_path / "notes.sqlite"
    with closing(
        open_sqlite(path, OLD_NOTES._replace(pragmas=[f"journal_mode = {mode}", "cache_size = 1"]))
    ) as writer:
        writer.executemany("INSERT INTO notes VALUES (?)", ["a", "b"])
        writer.execute("BEGIN")
        writer.executemany("INSERT INTO notes VALUES (?)", [["x" * 4000]] * 50)  # it spills to the disk
        if left == "nothing":
            writer.close()
        elif left != "running":
            for ending in ("", *left.split()):
                shutil.copy(f"{path}{ending}", copy)
            path = copy / path.name
        command = [*read_only_mount(tmp_path), sys.executable, "-c", COUNT, path]
        assert subprocess.run(command, check=True, capture_output=True, text=True).stdout == "2\n"
