"""Stores uploads, and takes each version from waiting to playing or failed.

A function that is given a connection is part of the caller's transaction.
"""

import hashlib
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection

from furball_agents.bots.archive import ZipTooLargeError
from furball_agents.contest.database import IS_PENDING, IS_PLAYING
from furball_agents.contest.model import RefusalKind, UploadRefusedError, Version, VersionState
from furball_agents.contest.organising import is_closed
from furball_agents.contest.queries import read_entrant, read_version

HOUR_SECONDS = 3600
KEPT_ZIPS = 5  # an entrant's latest, besides the one that plays
MAX_PENDING = 3  # of one entrant's; it bounds how long endless builds can hold up the final
MIN_FREE_MIB = 256


def check_may_upload(database: Connection, entrant: int, per_hour: int, now: float) -> None:
    found = read_entrant(database, entrant)
    if found.disqualified or found.built_in:
        raise UploadRefusedError(RefusalKind.CLOSED, "you are disqualified, and cannot upload")
    if is_closed(database, now):
        raise UploadRefusedError(RefusalKind.CLOSED, "the deadline has passed, and uploads are closed")
    row = database.execute(
        "SELECT uploaded FROM versions WHERE entrant = ? ORDER BY number DESC LIMIT 1 OFFSET ?",
        [entrant, per_hour - 1],
    ).fetchone()
    if row and (seconds := math.ceil(row[0] + HOUR_SECONDS - now)) > 0:
        message = f"the limit is {per_hour:,} uploads an hour: try again in {math.ceil(seconds / 60)} min"
        raise UploadRefusedError(RefusalKind.TOO_OFTEN, message, seconds)


def has_room(folder: Path, size: int = 0) -> bool:
    """Whether the disk can take trials, and an upload of this many bytes."""
    # It is written twice: to SQLite's log, and then to its file.
    return shutil.disk_usage(folder).free >= MIN_FREE_MIB * 2**20 + 2 * size


def check_room(folder: Path, size: int) -> None:
    if not has_room(folder, size):
        raise UploadRefusedError(RefusalKind.NO_ROOM, "the contest's disk is full: tell the organiser")


@contextmanager
def refusing_bad_zips() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        kind = RefusalKind.TOO_LARGE if isinstance(error, ZipTooLargeError) else RefusalKind.BAD_ZIP
        raise UploadRefusedError(kind, f"the upload {error}") from error


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def find_repeat(database: Connection, entrant: int, digest: str) -> Version | None:
    """The entrant's latest version, if it is the same zip file and has not failed."""
    read_entrant(database, entrant)
    row = database.execute(
        f"SELECT number, digest = ? AND ({IS_PENDING} OR {IS_PLAYING}) FROM versions WHERE entrant = ?"
        " ORDER BY number DESC",
        [digest, entrant],
    ).fetchone()
    return read_version(database, entrant, row[0]) if row and row[1] else None


def add_version(database: Connection, entrant: int, data: bytes, digest: str, now: float) -> Version:
    (number,) = database.execute("SELECT count(*) + 1 FROM versions WHERE entrant = ?", [entrant]).fetchone()
    version = database.execute(
        "INSERT INTO versions (entrant, number, uploaded, digest, state) VALUES (?, ?, ?, ?, ?)",
        [entrant, number, now, digest, VersionState.WAITING],
    ).lastrowid
    database.execute("INSERT INTO zips VALUES (?, ?)", [version, data])
    _skip_waiting(database, entrant, number - MAX_PENDING, f"{MAX_PENDING} later versions came first")
    _trim_old_versions(database, entrant)
    return read_version(database, entrant, number)


def begin_trial(database: Connection, version: int) -> bool:
    """Put a version on trial. Returns False if it has a verdict by now."""
    query = f"UPDATE versions SET state = ? WHERE id = ? AND {IS_PENDING}"
    return bool(database.execute(query, [VersionState.ON_TRIAL, version]).rowcount)


def put_back(database: Connection, entrant: int | None = None) -> None:
    """Make versions whose trials were cut short wait again: one entrant's, or everyone's."""
    database.execute(
        "UPDATE versions SET state = ? WHERE state = ? AND entrant = coalesce(?, entrant)",
        [VersionState.WAITING, VersionState.ON_TRIAL, entrant],
    )


def end_trial(database: Connection, version: int, log: str, *, passed: bool) -> None:
    """Store a trial's verdict. A version that passes takes the place of the one that was playing."""
    entrant, number = database.execute(
        "SELECT entrant, number FROM versions WHERE id = ?", [version]
    ).fetchone()
    if passed:
        database.execute(
            f"UPDATE versions SET state = ? WHERE entrant = ? AND {IS_PLAYING}",
            [VersionState.RETIRED, entrant],
        )
        put_back(database, entrant)  # in case an older one's verdict could not be stored
        _skip_waiting(database, entrant, number - 1, f"version {number} passed its trial first")
    _set_verdict(database, version, VersionState.PLAYING if passed else VersionState.FAILED, log)
    _trim_old_versions(database, entrant)


def _skip_waiting(database: Connection, entrant: int, up_to: int, reason: str) -> None:
    query = "SELECT id FROM versions WHERE entrant = ? AND state = ? AND number <= ?"
    for (version,) in database.execute(query, [entrant, VersionState.WAITING, up_to]).fetchall():
        _set_verdict(database, version, VersionState.SKIPPED, f"Skipped: {reason}.")


def _set_verdict(database: Connection, version: int, state: VersionState, log: str) -> None:
    database.execute("UPDATE versions SET state = ? WHERE id = ?", [state, version])
    database.execute("INSERT INTO trial_logs VALUES (?, ?)", [version, log])


def _trim_old_versions(database: Connection, entrant: int) -> None:
    """Drop the zip files of an entrant's older versions, and all but the first line of their logs."""
    old = database.execute(
        "SELECT id FROM versions JOIN zips ON version = id"
        f" WHERE entrant = :entrant AND NOT {IS_PENDING} AND NOT {IS_PLAYING}"
        " AND number <= (SELECT max(number) FROM versions WHERE entrant = :entrant) - :kept",
        {"entrant": entrant, "kept": KEPT_ZIPS},
    ).fetchall()
    database.executemany("DELETE FROM zips WHERE version = ?", old)
    first_line = "substr(log, 1, instr(log || char(10), char(10)) - 1)"
    database.executemany(f"UPDATE trial_logs SET log = {first_line} WHERE version = ?", old)
