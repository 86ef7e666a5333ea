"""Finds the damaged rows of the `ladder` table, and moves them where no later result overwrites them."""

import sqlite3

import msgspec

from furball_server.journal.damage import DamageReport, check_types
from furball_server.ladder.leaderboard import decode_record


def damaged_ladder_rows(database: sqlite3.Connection, damage: DamageReport) -> list[int]:
    """Report the damaged rows of `ladder`, and return their row ids."""
    damaged = set()
    for rowid, scenario, name in database.execute("SELECT rowid, scenario, name FROM ladder").fetchall():
        damaged.add(rowid)
        with damage.checking("ladder", f"{name} in {scenario}"):
            (record,) = database.execute("SELECT record FROM ladder WHERE rowid = ?", (rowid,)).fetchone()
            check_types((scenario, name, record), scenario=str, name=str, record=str)
            decode_record(name, record)
            damaged.remove(rowid)
    return sorted(damaged)


def set_aside_damaged_ladder_rows(database: sqlite3.Connection, damage: DamageReport) -> None:
    if damaged := damaged_ladder_rows(database, damage):
        chosen = "FROM ladder WHERE rowid IN (SELECT value FROM json_each(?))"
        ids = [msgspec.json.encode(damaged).decode()]
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(f"INSERT INTO damaged_ladder SELECT * {chosen}", ids)
            database.execute(f"DELETE {chosen}", ids)
    report_ladder_rows_set_aside(database, damage)


def report_ladder_rows_set_aside(database: sqlite3.Connection, damage: DamageReport) -> None:
    for scenario, name in database.execute("SELECT scenario, name FROM damaged_ladder"):
        damage.add("ladder", f"{name} in {scenario}", "it was moved to the table `damaged_ladder`")
