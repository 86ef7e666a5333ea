"""Reading TOML and opening SQLite files, as every loader does."""

import sqlite3
from contextlib import closing

import pytest

from furball import FurballError
from furball.files import SqliteFormat, errors_in_file, open_sqlite, read_toml

NOTES = SqliteFormat("a file of notes", 7, 2, ["CREATE TABLE notes (text)"], FurballError)


def read(tmp_path, saved):
    (path := tmp_path / "a.toml").write_bytes(saved)
    with errors_in_file(path.name, FurballError):
        return read_toml(path, 2, "a test file")


def test_toml_as_windows_saves_it_reads_the_same(tmp_path):
    assert read(tmp_path, 'name = "Zoë"\r\n'.encode("utf-8-sig")) == {"name": "Zoë"}


def test_a_line_may_hold_many_dots_that_are_not_in_one_key(tmp_path):
    assert len(read(tmp_path, b"bots = [" + b'"a.py",' * 200 + b"]")["bots"]) == 200


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"#" * 3000, "a.toml: is over 2 KiB, the limit for a test file"),
        ('a = 1\nb = "ë"'.encode("cp1252"), "a.toml: line 2 is not UTF-8"),
        (b"a = \x1b[2J", r"a.toml: not valid TOML: .*'a = \\x1b"),
        (b"a." * 200 + b"a = 1", "a.toml: line 1 is nested too deeply"),
        (b"x = {" + b"'a' . \"b\" ." * 60 + b"a = 1}", "a.toml: line 1 is nested too deeply"),
    ],
)
def test_a_bad_toml_file_is_named_with_the_cause(tmp_path, saved, cause):
    with pytest.raises(FurballError, match=cause):
        read(tmp_path, saved)


def test_a_database_is_created_once_and_only_when_asked(tmp_path):
    path = tmp_path / "notes #1?.sqlite"
    with pytest.raises(sqlite3.OperationalError):
        open_sqlite(path, NOTES)
    for count in (1, 2):
        with closing(open_sqlite(path, NOTES, create=True)) as database:
            database.execute("INSERT INTO notes VALUES ('hello')")
            assert database.execute("SELECT count(*) FROM notes").fetchone() == (count,)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"application_id": 8}, "is not a file of notes"), ({"version": 3}, "has format 3, newer than")],
)
def test_another_kind_or_a_newer_version_is_refused_and_left_alone(tmp_path, change, cause):
    path = tmp_path / "notes.sqlite"
    open_sqlite(path, NOTES._replace(**change), create=True).close()
    before = path.read_bytes()
    with pytest.raises(FurballError, match=cause):
        open_sqlite(path, NOTES._replace(pragmas=["journal_mode = WAL"]), create=True)
    assert path.read_bytes() == before
