import sqlite3
from contextlib import closing

from furball_agents.contest.database import STORE_FILE
from furball_cli.bench.contest_load import audit
from furball_cli.bench.contest_load.site import Site
from tests.agents.contest.helpers import Clock, enter, open_contest, store_games


def test_the_audit_finds_what_a_careless_contest_loses(tmp_path, monkeypatch):
    with open_contest(tmp_path, Clock()) as contest:
        site = Site(tmp_path / "cup.toml", contest, 1)
        monkeypatch.setattr(site, "upload", lambda *_: 1)  # acknowledged, and never stored
        checker = audit.Audit(site)
        checker.upload(site.entrants[0], b"a bot")
        store_games(contest, enter(contest, "Ada")[1], enter(contest, "Bo")[1], 1)
        checker.look()
        with closing(sqlite3.connect(contest.folder / STORE_FILE)) as database, database:
            database.execute("DELETE FROM games WHERE id = 2")
        faults = checker.report()["faults"]
    assert {name for name, count in faults.items() if count} == {
        "lost_uploads",
        "lost_games",
        "bad_replays",
        "miscounts",
        "stuck_jobs",
    }
