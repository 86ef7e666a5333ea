"""The journal's tables, and the migration that makes each version from the one before."""

from furball.sqlite_files import SqliteFormat
from furball_server.settings import ServerError

PAGE_BYTES = 16 * 1024  # a duel's turn is just over half of SQLite's usual page, and would take a whole one
CHECKPOINT_BYTES = 8 * 1024 * 1024
WAL_KEPT_BYTES = 16 * 1024 * 1024  # it grows past this only while a backup reads

VERSION_1 = [
    # `log` has no index, so a commit writes only the pages at its end, however many matches it serves.
    """CREATE TABLE log (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, match TEXT NOT NULL, turn INTEGER NOT NULL,
    seat TEXT NOT NULL, data BLOB NOT NULL, at REAL NOT NULL
)""",
    """CREATE TABLE finished (
    id INTEGER PRIMARY KEY, match TEXT NOT NULL UNIQUE, ended REAL NOT NULL, listed INTEGER NOT NULL,
    info TEXT NOT NULL, standing BLOB NOT NULL, replay BLOB NOT NULL
)""",
    "CREATE INDEX finished_listed ON finished (id) WHERE listed",
    "CREATE INDEX finished_ended ON finished (ended)",
    """CREATE TABLE ladder (
    scenario TEXT NOT NULL, name TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (scenario, name)
)""",
    "CREATE TABLE totals (listed INTEGER NOT NULL)",
    "INSERT INTO totals VALUES (0)",
    """CREATE TRIGGER count_insert AFTER INSERT ON finished
    BEGIN UPDATE totals SET listed = listed + new.listed; END""",
    """CREATE TRIGGER count_update AFTER UPDATE ON finished
    BEGIN UPDATE totals SET listed = listed + new.listed - old.listed; END""",
    """CREATE TRIGGER count_delete AFTER DELETE ON finished
    BEGIN UPDATE totals SET listed = listed - old.listed; END""",
]
VERSION_2 = [
    # A table of its own, since a new column of `finished` would mean writing every replay again.
    "CREATE TABLE endings (id INTEGER PRIMARY KEY, clock REAL NOT NULL)",
    "CREATE INDEX endings_clock ON endings (clock)",
    # The newest match is taken to have just ended: the wall clock may be wrong at this very moment.
    # But one that is dated in the future must not make all the others older.
    """INSERT INTO endings SELECT id, min(0, ended - (
        SELECT min(max(ended), CAST(strftime('%s') AS REAL)) FROM finished WHERE typeof(ended) = 'real'
    ))
    + (SELECT coalesce(max(at), 0) FROM log WHERE kind = 'clock' AND typeof(at) = 'real')
    FROM finished WHERE typeof(ended) = 'real'""",
    "DROP INDEX finished_ended",
    """CREATE TABLE idle (
    id INTEGER PRIMARY KEY, match TEXT NOT NULL UNIQUE, wake_at REAL NOT NULL, standing BLOB NOT NULL,
    turns BLOB NOT NULL
)""",
    "CREATE INDEX idle_wake_at ON idle (wake_at)",
    """CREATE TABLE players (
    id INTEGER PRIMARY KEY, match TEXT NOT NULL, finished INTEGER NOT NULL, player TEXT NOT NULL,
    info TEXT NOT NULL, UNIQUE (match, finished, player)
)""",
    "CREATE INDEX players_player ON players (player, finished, id, match)",
    # What replaces a finished match's `standing`, so that a line of chat does not write its replay again.
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, standing BLOB NOT NULL)",
    "CREATE TABLE damaged_ladder (scenario, name, record)",
    """CREATE TRIGGER finished_delete AFTER DELETE ON finished BEGIN
    DELETE FROM endings WHERE id = old.id; DELETE FROM changes WHERE id = old.id;
    DELETE FROM players WHERE match = old.match AND finished; END""",
    """CREATE TRIGGER idle_delete AFTER DELETE ON idle
    BEGIN DELETE FROM players WHERE match = old.match AND NOT finished; END""",
]

VERSION_3 = [
    # Each debrief has its match's row id. It is gzipped, and can always be worked out again.
    "CREATE TABLE debriefs (id INTEGER PRIMARY KEY, format INTEGER NOT NULL, debrief BLOB NOT NULL)",
    """CREATE TRIGGER debrief_delete AFTER DELETE ON finished
    BEGIN DELETE FROM debriefs WHERE id = old.id; END""",
]

JOURNAL_FORMAT = SqliteFormat(
    description="a Furball journal",
    application_id=int.from_bytes(b"FURJ"),
    version=3,
    schema=VERSION_1,
    migrations={2: VERSION_2, 3: VERSION_3},
    error_type=ServerError,
    advice="move it away, or give another --data",
    pragmas=[
        f"page_size = {PAGE_BYTES}",  # it applies only to a new file
        "journal_mode = WAL",
        "synchronous = FULL",
        "fullfsync = ON",  # macOS's plain fsync leaves data in the drive's cache
        "secure_delete = OFF",
        "temp_store = MEMORY",  # a statement's own journal; the machine may have no temporary folder
        f"journal_size_limit = {WAL_KEPT_BYTES}",
        f"wal_autocheckpoint = {CHECKPOINT_BYTES // PAGE_BYTES}",
    ],
)
