"""The organiser's changes to a contest: its terms, its entrants and its deadline.

Each function is part of the caller's transaction.
"""

from collections.abc import Collection, Sequence
from sqlite3 import Connection

import msgspec

from furball import RULES_VERSION, Scenario
from furball.text import normalize
from furball_agents.contest.model import ContestEntrant, ContestError, FinalRank, VersionState
from furball_agents.contest.queries import read_entrant
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.scenario_digest import scenario_digest
from furball_agents.tournament.config import MAX_ENTRANTS

MAX_NAME_CHARACTERS = 64
MAX_EMAIL_CHARACTERS = 254


def agree_scenarios(database: Connection, scenarios: Sequence[Scenario]) -> list[Scenario]:
    """Store a new contest's scenarios, or check them against the stored ones. Returns them as stored."""
    encoded = msgspec.json.encode(scenarios)
    database.execute(
        "INSERT OR IGNORE INTO contest (only, rules_version, scenarios) VALUES (1, ?, ?)",
        [RULES_VERSION, encoded],
    )
    (row,) = database.execute("SELECT scenarios FROM contest").fetchone()
    stored = msgspec.json.decode(row, type=list[Scenario])
    if set(map(scenario_digest, stored)) == set(map(scenario_digest, scenarios)):
        return stored
    if database.execute("SELECT 1 FROM games").fetchone():
        names = ", ".join(scenario.name for scenario in stored)
        raise ContestError(
            f"this contest's games were played in other scenarios ({names}, as they were then): "
            "put those back, or give another --data for a new contest"
        )
    database.execute("UPDATE contest SET scenarios = ?", [encoded])
    return list(scenarios)


def set_anchors(database: Connection, names: Collection[str], now: float) -> None:
    """Make these the built-in pilots that play, at their registry ratings."""
    database.execute(
        "UPDATE versions SET state = ? WHERE entrant IN (SELECT id FROM entrants WHERE built_in)",
        [VersionState.RETIRED],
    )
    for pilot in (BUILT_IN_PILOTS[name] for name in names):
        database.execute("INSERT OR IGNORE INTO entrants (name, built_in) VALUES (?, 1)", [pilot.name])
        database.execute(
            "INSERT INTO versions (entrant, number, uploaded, digest, state, rating)"
            " SELECT id, ?, ?, '', ?, ? FROM entrants WHERE name = ? AND built_in"
            " ON CONFLICT (entrant, number) DO UPDATE SET state = excluded.state, rating = excluded.rating",
            [pilot.version, now, VersionState.PLAYING, pilot.rating, pilot.name],
        )


def add_entrant(database: Connection, name: str, email: str) -> ContestEntrant:
    if len(email) > MAX_EMAIL_CHARACTERS or not email.isprintable():
        raise ContestError(f"{email[:80]!r} is not an email address")
    name = _checked_name(name)
    if (entrant := _id_of(database, name)) is None:
        if database.execute("SELECT count(*) FROM entrants WHERE NOT built_in").fetchone()[0] >= MAX_ENTRANTS:
            raise ContestError(f"a contest takes at most {MAX_ENTRANTS} entrants")
        entrant = (
            database.execute("INSERT INTO entrants (name, built_in) VALUES (?, 0)", [name]).lastrowid or 0
        )
    if email:
        database.execute("UPDATE entrants SET email = ? WHERE id = ?", [email, entrant])
    return read_entrant(database, entrant)


def rename_entrant(database: Connection, entrant: int, name: str) -> None:
    _require_person(database, entrant)
    if _id_of(database, name := _checked_name(name)) not in (None, entrant):
        raise ContestError(f"another entrant is named {name!r}")
    database.execute("UPDATE entrants SET name = ? WHERE id = ?", [name, entrant])
    if published := database.execute("SELECT final_ranks FROM contest").fetchone()[0]:
        ranks = msgspec.json.decode(published, type=list[FinalRank])
        ranks = [msgspec.structs.replace(one, name=name) if one.entrant == entrant else one for one in ranks]
        database.execute("UPDATE contest SET final_ranks = ?", [msgspec.json.encode(ranks)])


def set_disqualified(database: Connection, entrant: int, disqualified: bool) -> None:
    """Disqualify or reinstate an entrant. A published final is withdrawn, to be ranked again."""
    if _require_person(database, entrant).disqualified != disqualified:
        database.execute("UPDATE entrants SET disqualified = ? WHERE id = ?", [disqualified, entrant])
        database.execute("UPDATE contest SET final_ranks = NULL")


def set_deadline(database: Connection, deadline: float | None, now: float) -> None:
    """Move the deadline. If that reopens uploads, any final is set aside."""
    database.execute("UPDATE contest SET deadline = ?", [deadline])
    if deadline is None or deadline > now:
        database.execute("UPDATE contest SET final_pairs = NULL, final_ranks = NULL")


def follow_file_deadline(database: Connection, deadline: float | None, now: float) -> None:
    """Take the file's deadline if it has been edited. Otherwise one that was set since then stands."""
    if database.execute("SELECT file_deadline FROM contest").fetchone()[0] == deadline:
        return
    database.execute("UPDATE contest SET file_deadline = ?", [deadline])
    # A file that has lost its deadline must not undo a final.
    if deadline is not None or database.execute("SELECT final_pairs ISNULL FROM contest").fetchone()[0]:
        set_deadline(database, deadline, now)


def is_closed(database: Connection, now: float) -> bool:
    """Whether uploads are frozen. Once a final stands, a clock that is put back does not reopen them."""
    query = "SELECT deadline <= ? OR final_pairs NOTNULL FROM contest"
    return bool(database.execute(query, [now]).fetchone()[0])


def _checked_name(typed: str) -> str:
    name = normalize(typed)
    if not name or not name.isprintable() or len(name) > MAX_NAME_CHARACTERS:
        raise ContestError(
            f"{typed[:80]!r} cannot be a name: give 1 to {MAX_NAME_CHARACTERS} printable characters"
        )
    if name.casefold() in BUILT_IN_PILOTS:
        raise ContestError(f"{name!r} is the name of a built-in pilot")
    return name


def _id_of(database: Connection, name: str) -> int | None:
    row = database.execute("SELECT id FROM entrants WHERE name = ? AND NOT built_in", [name]).fetchone()
    return row[0] if row else None


def _require_person(database: Connection, entrant: int) -> ContestEntrant:
    if (found := read_entrant(database, entrant)).built_in:
        raise ContestError(f"{found.name} is a built-in pilot: the tournament file says which of those play")
    return found
