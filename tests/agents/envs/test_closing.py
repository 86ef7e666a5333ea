"""Closing an environment stops its bots."""

import copy

import gymnasium
import psutil
import pytest

from furball_agents.envs.parallel import parallel_env
from furball_agents.envs.parallel_vector import parallel_vector_env
from furball_agents.envs.single import FurballEnv
from furball_agents.envs.vector import FurballVectorEnv
from furball_agents.errors import EnvError
from furball_agents.pilot_loader import load_pilot
from tests.agents.tournament.helpers import bot_folder, is_alive

FORMS = {
    "single": lambda bot: FurballEnv(opponent=bot),
    "copied": lambda bot: copy.deepcopy(FurballEnv(opponent=bot)),
    "vector": lambda bot: FurballVectorEnv(2, opponent=bot, threads=2),
    "sync": lambda bot: gymnasium.make_vec("Furball-v0", 1, "sync", opponent=bot),
    "parallel": lambda bot: parallel_env(pilots={"red": bot}),
}


def processes_started_by_reset(env):
    before = set(psutil.Process().children(recursive=True))
    env.reset(seed=0)
    started = set(psutil.Process().children(recursive=True)) - before
    assert started
    return started


@pytest.mark.parametrize("form", FORMS)
def test_close_stops_the_bots_in_the_middle_of_a_match(form, tmp_path):
    env = FORMS[form](bot_folder(tmp_path, "calm"))
    processes = processes_started_by_reset(env)
    env.close()
    assert not any(map(is_alive, processes))
    env.close()


def test_close_spares_another_environment_with_the_same_factory(tmp_path):
    factory = load_pilot(bot_folder(tmp_path, "calm"))
    closed, kept = FurballEnv(opponent=factory), FurballEnv(opponent=factory)
    stopped, running = processes_started_by_reset(closed), processes_started_by_reset(kept)
    closed.close()
    assert not any(map(is_alive, stopped))
    while not kept.step(kept.action_space.sample())[2]:
        assert all(map(is_alive, running))
    kept.close()
    assert not any(map(is_alive, running))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("make_envs", [FurballVectorEnv, parallel_vector_env])
def test_a_closed_batch_refuses_to_play_and_still_shows_its_matches(make_envs, threads):
    envs = make_envs(2, threads=threads)
    envs.reset(seed=0)
    envs.close()
    for play in (envs.reset, lambda: envs.step(envs.action_space.sample())):
        with pytest.raises(EnvError, match="is closed"):
            play()
    assert envs.game(0).turn == 1
