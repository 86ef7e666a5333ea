import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from furball import FurballError
from furball.replay.reader import Replay
from furball.replay.resimulate import verify_replay
from furball_agents.contest import ContestError, NotFoundError, Outcome, Phase, Queries, back_up, results
from furball_agents.contest.database import STORE_FILE
from furball_agents.ratings import GameCounts
from furball_agents.tournament.records import FaultLog
from tests.agents.contest.helpers import (
    DAY,
    any_zip,
    enter,
    entrant_named,
    field_of,
    open_contest,
    score,
    store_games,
)

GOLDEN = Path(__file__).parent / "golden/contest-1.sqlite"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("sandbox = false", "runs every upload in bubblewrap"),
        ("wrap = 'env'", "runs every upload in bubblewrap"),
        ("build_network = true\ncluster = '127.0.0.1:1'", "could reach the Dask scheduler"),
        ("allow_read = '.'", "every bot may read"),
        ("entrants = ['exec:true']", "only built-in pilots"),
        ("deadline = 2030-03-18T12:00:00", r"has no time zone.*line 4"),
        ("deadline = '18/03/2030'", "is not a date and time"),
        ("deadline = 12:00:00", "is not a date and time"),
        ("time_zone = '../../etc/passwd'", "is not a zone"),
        ("final_games = 0", "final_games must be from 1"),
    ],
)
def test_unsafe_or_unclear_settings_are_refused(tmp_path, clock, settings, cause):
    with pytest.raises(FurballError, match=cause), open_contest(tmp_path, clock, settings) as contest:
        contest.start()


def test_it_does_not_start_with_no_sandbox(contest, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FurballError, match="bubblewrap is not installed") as caught:
        contest.start()
    assert "--no-sandbox" not in str(caught.value)


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ("deadline = 2030-06-21T17:00:00-04:00", "2030-06-21T17:00:00-04:00"),
        ("deadline = '2030-06-21 17:00'\ntimezone = 'america/new york'", "2030-06-21T17:00:00-04:00"),
        ("deadline = 2030-12-21\ntime_zone = 'Europe/Paris'", "2030-12-21T23:59:59+01:00"),
        ("deadline = 2030-06-21T17:00:00Z\ntime_zone = 'Europe/Paris'", "2030-06-21T19:00:00+02:00"),
    ],
)
def test_deadlines_as_people_write_them(tmp_path, clock, settings, shown):
    with open_contest(tmp_path, clock, settings) as contest:
        assert contest.status().deadline.isoformat() == shown


def test_an_extension_outlasts_a_restart_but_not_an_edit_to_the_files_deadline(tmp_path, clock):
    with open_contest(tmp_path, clock) as contest:
        contest.set_deadline("2030-03-25T12:00Z")
    with open_contest(tmp_path, clock) as contest:
        assert contest.status().deadline.day == 25
    with open_contest(tmp_path, clock, "deadline = 2030-03-20T12:00:00Z") as contest:
        assert contest.status().deadline.day == 20


def test_scenarios_can_change_only_until_a_game_is_played(tmp_path, clock):
    open_contest(tmp_path, clock, "scenarios = 'dogfight'").close()
    with open_contest(tmp_path, clock) as contest:
        store_games(contest, enter(contest, "Ada")[1], enter(contest, "Bo")[1], 1)
    with pytest.raises(ContestError, match="other scenarios"):
        open_contest(tmp_path, clock, "scenarios = 'dogfight'")


def test_a_pasted_title_is_shown_with_no_replacement_character(tmp_path, clock):
    with open_contest(tmp_path, clock, 'title = "Class\\u00a0cup \\U0001f468\\u200d\\U0001f52c"') as contest:
        assert contest.title == "Class cup \U0001f468\U0001f52c"


def test_names(contest):
    ada, bo = contest.add_entrant("Ada'); --", "ada@example.org"), contest.add_entrant("Bo")
    assert contest.add_entrant(" Ada');  -- ") == entrant_named(contest, "Ada'); --") == ada
    assert contest.queries.emails() == {ada.id: "ada@example.org", bo.id: ""}
    for name in ("", "\x1b[2J", "x" * 65, "Tactician", "Bo"):
        with pytest.raises(ContestError):
            contest.rename_entrant(ada.id, name)


def test_standings_rivals_and_history_follow_each_version_on_the_built_in_scale(contest, clock):
    queries, pursuit = contest.queries, max(field_of(contest).anchors)
    (ada, first), (bo, bos), (_, cys) = (enter(contest, name) for name in ("Ada", "Bo", "Cy"))
    store_games(contest, first, pursuit, 50, 50)
    store_games(contest, bos, cys, 3, 1)
    score(contest, clock)
    assert queries.version(bo, 1).rating is None  # no game joins it to the scale yet
    clock.now += 60
    _, second = enter(contest, "Ada")
    store_games(contest, second, pursuit, 76, 24)
    store_games(contest, second, bos, 30, 10)
    score(contest, clock)

    assert [(row.rank, row.entrant.name) for row in queries.standings()] == [
        *[(1, "Ada"), (2, "Bo"), (None, "pursuit"), (3, "Cy"), (None, "random")]
    ]
    ratings = [version.rating for version in queries.versions(ada)]
    assert [rating.rating for rating in ratings] == pytest.approx([1382 + 200, 1382], abs=5)
    assert all(rating.interval[0] < rating.rating < rating.interval[1] for rating in ratings)
    assert [(point.version, point.rating) for point in queries.rating_history(ada)] == [
        *enumerate(ratings[::-1], 1)
    ]
    assert {record.rival.name: record.games for record in queries.rivals(ada)} == {
        "Bo": GameCounts(60, 0, 20),
        "pursuit": GameCounts(252, 0, 148),
    }
    assert [record.games for record in queries.rivals(ada, 1)] == [GameCounts(100, 0, 100)]
    contest.set_disqualified(ada, True)
    assert queries.standings()[0].entrant.id == bo


def test_games_are_paged_and_filtered_from_the_entrants_side(contest):
    queries = contest.queries
    (ada, adas), (bo, bos), (cy, cys) = (enter(contest, name) for name in ("Ada", "Bo", "Cy"))
    store_games(contest, bos, adas, 3, 1)
    store_games(contest, bos, cys, 1)
    first = queries.games(limit=6)
    last = queries.games(before=first.next_before, limit=4)
    assert ([game.id for game in first.games + last.games], last.next_before) == ([*range(10, 0, -1)], None)
    won = queries.games(bo, rival=ada, outcome=Outcome.WON).games
    assert [{side.name: side.outcome for side in game.sides} for game in won] == [
        {"Ada": "lost", "Bo": "won"}
    ] * 6
    assert {game.sides[0].name for game in won} == {"Ada", "Bo"}
    assert (len(queries.games(cy, version=1).games), queries.games(cy, faults=True).games) == (2, [])
    for query in (queries.game, queries.replay, queries.versions, queries.games, queries.rivals):
        with pytest.raises(NotFoundError):
            query(2**70)


def test_each_side_has_its_own_logs_and_its_oldest_make_room(contest, monkeypatch):
    monkeypatch.setattr(results, "MAX_LOG_BYTES", 400)
    (ada, adas), (bo, bos), (cy, _) = (enter(contest, name) for name in ("Ada", "Bo", "Cy"))
    log = FaultLog(stderr={"seat": "mine"})
    store_games(contest, adas, bos, 5, logs={adas: log})
    assert [contest.queries.game_log(game, ada) for game in (1, 9, 10)] == [None, log, log]
    assert [contest.queries.game_log(game, bo) for game in (1, 9, 10)] == [FaultLog()] * 3
    with pytest.raises(NotFoundError):
        contest.queries.game_log(10, cy)


def test_a_backup_of_an_open_contest_has_the_uploads_and_the_sites_files(contest, tmp_path):
    ada, data = contest.add_entrant("Ada").id, any_zip()
    contest.upload(ada, data)
    (contest.folder / "builds").mkdir()
    with closing(sqlite3.connect(contest.folder / "site.sqlite")) as site:
        site.executescript("PRAGMA journal_mode = WAL; CREATE TABLE kept (one)")
        back_up(contest.folder, copy := tmp_path / "backup")
    assert sorted(path.name for path in copy.iterdir()) == [STORE_FILE, "site.sqlite"]
    assert b"kept" in (copy / "site.sqlite").read_bytes()
    assert (Queries(copy).zip_file(ada, 1), copy.stat().st_mode & 0o077) == (data, 0)
    for target in (copy, contest.folder / "inside"):
        with pytest.raises(ContestError, match="give"):
            back_up(contest.folder, target)


def test_the_first_formats_store_still_opens(tmp_path, clock):
    (tmp_path / "cup-contest").mkdir()
    shutil.copy(GOLDEN, tmp_path / "cup-contest" / STORE_FILE)
    clock.now += DAY
    with open_contest(tmp_path, clock) as contest:
        queries, ada = contest.queries, entrant_named(contest, "Ada").id
        assert contest.status().phase == Phase.FINISHED
    assert [(rank.name, rank.games.total) for rank in queries.final().ranks] == [("Ada", 4), ("Bo", 4)]
    assert [version.state for version in queries.versions(ada)] == ["failed", "playing"]
    assert "out of ideas" in queries.trial_log(ada, 2)
    assert queries.zip_file(ada, 1).startswith(b"PK")
    assert queries.rating_history(ada)[-1].rating == queries.version(ada, 1).rating
    bo = entrant_named(contest, "Bo").id
    faulty = queries.games(bo, faults=True).games[0]
    assert queries.game_log(faulty.id, bo).faults[0].kind == "crash"
    verify_replay(Replay(queries.replay(faulty.id)))
