"""Old matches are deleted only when they really are old, and low space is told early."""

import shutil
import time
from types import SimpleNamespace

import pytest

from furball import load_scenario, scenario_names
from furball_server.journal import disk_space, monitor, store
from furball_server.journal.data_folder import JOURNAL_FILE
from furball_server.journal.monitor import DAY_SECONDS
from furball_server.journal.store import open_journal
from furball_server.lobby.disk_shares import bytes_to_play
from tests.core.replay.recorded_matches import record
from tests.server.journal.test_damage import FINISHED, GOLDEN, run_sql
from tests.server.journal.test_store import finish, names, write
from tests.server.sockets import http_get, raw_client, running_server, until

YEAR_SECONDS = 365 * DAY_SECONDS


@pytest.fixture
def set_wall_clock(monkeypatch):
    """Gives a function that puts the wall clock so many seconds ahead."""
    monkeypatch.setattr(monitor, "TICK_SECONDS", 0.01)

    def set_ahead(seconds):
        for module in (monitor, store):
            monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: time.time() + seconds))

    return set_ahead


async def kept_after_some_ticks(folder, keep_days):
    """Return the finished matches that a server keeps, and those that it logs as deleted."""
    deleted = []

    def on_log(event, fields):
        if event == "match deleted":
            deleted.append(fields["match"])

    async with running_server(data=folder, keep_days=keep_days, on_log=on_log) as server:
        await until(lambda: server.runtime.monitor.ticks >= 3)
    with open_journal(folder) as journal:
        return names(journal.archive.listing(None, 9))[0], deleted


@pytest.mark.parametrize(("at_the_end", "later"), [(0, YEAR_SECONDS), (-YEAR_SECONDS, 0)])
async def test_a_wrong_wall_clock_deletes_nothing(tmp_path, set_wall_clock, at_the_end, later):
    set_wall_clock(at_the_end)
    with open_journal(tmp_path) as journal:
        write(journal, finish("1-a"), clock=YEAR_SECONDS)
    set_wall_clock(later)
    assert await kept_after_some_ticks(tmp_path, 2) == (["1-a"], [])


async def test_a_match_is_kept_for_ever_or_for_as_long_as_is_set(tmp_path, set_wall_clock):
    with open_journal(tmp_path) as journal:
        write(journal, finish("1-old"), clock=1.0)
        set_wall_clock(3 * DAY_SECONDS)
        write(journal, finish("1-new"), clock=3.0 * DAY_SECONDS)
    assert await kept_after_some_ticks(tmp_path, 0) == (["1-new", "1-old"], [])
    assert await kept_after_some_ticks(tmp_path, 2) == (["1-new"], ["1-old"])


async def test_the_matches_of_version_1_keep_their_ages_whatever_the_wall_clock_says(
    tmp_path, set_wall_clock
):
    shutil.copyfile(GOLDEN, tmp_path / JOURNAL_FILE)
    run_sql(tmp_path, f"UPDATE finished SET ended = {time.time()} - (id = 1) * 3 * {DAY_SECONDS}")
    set_wall_clock(YEAR_SECONDS)
    kept, deleted = await kept_after_some_ticks(tmp_path, 2)
    assert (len(kept), len(deleted)) == (FINISHED - 1, 1)


async def test_a_match_of_version_1_that_is_dated_in_the_future_ages_no_other(tmp_path, set_wall_clock):
    shutil.copyfile(GOLDEN, tmp_path / JOURNAL_FILE)
    run_sql(tmp_path, f"UPDATE finished SET ended = {time.time()} + (id = 1) * {YEAR_SECONDS}")
    set_wall_clock(YEAR_SECONDS)
    kept, deleted = await kept_after_some_ticks(tmp_path, 2)
    assert (len(kept), deleted) == (FINISHED, [])


async def test_space_is_low_while_the_matches_under_way_still_have_room(monkeypatch, set_wall_clock):
    disk = SimpleNamespace(free=2 * disk_space.RESERVE_BYTES)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: disk)
    async with running_server() as server, raw_client(server) as player:
        runtime = server.runtime
        assert not runtime.journal.archive.is_low_on_space()
        assert runtime.journal.archive.bytes_for_matches() >= disk_space.RESERVE_BYTES
        match = await player.duel()
        disk.free = disk_space.RESERVE_BYTES + 1
        await until(runtime.journal.archive.is_low_on_space)
        assert b"furball_disk_low 1" in (await http_get(server.port, "/metrics")).body
        await player.play_out(match)
        await player.receive("result")
        (written,) = run_sql(runtime.journal.folder, "SELECT sum(length(data)) FROM log")[0]
        assert written < bytes_to_play(load_scenario("duel"))
        disk.free += disk_space.RECOVERY_BYTES
        await until(lambda: not runtime.journal.archive.is_low_on_space())
        assert [runtime.log.counts[f"disk space {word}"] for word in ("low", "recovered")] == [1, 1]


@pytest.mark.parametrize("name", scenario_names())
def test_the_estimate_covers_each_built_in_scenario(name):
    scenario = load_scenario(name)
    lines = record(scenario, 1).lines()
    assert sum(map(len, lines)) / len(lines) < bytes_to_play(scenario) / scenario.turn_limit
