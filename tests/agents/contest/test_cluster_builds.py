"""A Dask worker's part of a contest, called as Dask's threads call it."""

import pytest

from furball import load_scenario
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.frozen import freeze
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.errors import StillBuildingError
from furball_agents.tournament.schedule import Chunk
from furball_agents.tournament.workers import dask_worker
from furball_agents.tournament.workers.bundle import archive_entrant
from furball_agents.tournament.workers.dispatch import LocalFallback
from furball_agents.tournament.workers.process import WorkerConfig
from tests.agents.contest.helpers import MISBEHAVING_BOT, SHORT_DUEL, wait_until

pytestmark = pytest.mark.slow

RUN = "a run"


class DaskThread:
    def __init__(self, config):
        self.config = config

    def play(self, chunk):
        bundles = [dask_worker.make_bundle(self.config.entrants[number]) for number in chunk.pairing]
        task = dask_worker.DaskTask(RUN, "a thread", chunk, frozenset())
        return dask_worker.play(dask_worker.pack_config(self.config), bundles, task)

    def try_to_play(self, chunk):
        try:
            return self.play(chunk)
        except StillBuildingError:
            return None


def test_a_slow_build_holds_up_no_game_and_is_made_once(tmp_path):
    bot, gate, log = tmp_path / "bot", tmp_path / "gate", tmp_path / "builds"
    bot.mkdir()
    (bot / "bot.py").write_text(MISBEHAVING_BOT)
    build = f"echo one >> {log}; until test -e {gate}; do sleep 0.1; done"
    (bot / "bot.toml").write_text(f"run = 'python3 -S bot.py circle'\nbuild = '{build}'")
    archive_entrant(slow := freeze(load_entrant(str(bot)), tmp_path))
    entrants = dict(enumerate([load_entrant("random"), load_entrant("pursuit"), slow]))
    limits = BotLimits(sandbox=False)  # so that the build can reach the test's files
    config = WorkerConfig(0, [load_scenario(SHORT_DUEL)], entrants, limits, build_wait_seconds=0)
    thread, fallback = DaskThread(config), LocalFallback(config)
    with_slow, without = Chunk((1, 2), 0, range(1)), Chunk((0, 1), 0, range(1))
    try:
        played_here = fallback.play(thread, with_slow)
        assert wait_until(lambda: thread.try_to_play(without)).chunk == without
        assert thread.try_to_play(with_slow) is None
        dask_worker.close_run(RUN, even_if_active=False)  # as when no task has come for a while
        gate.touch()
        played_there = wait_until(lambda: thread.try_to_play(with_slow))
    finally:
        gate.touch()
        dask_worker.close_run(RUN)
        for process in fallback.processes:
            process.close()
    assert [*played_here.games()] == [*played_there.games()]
    assert log.read_text() == "one\n"
