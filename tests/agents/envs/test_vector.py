import copy
import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeReward, RecordEpisodeStatistics
from msgspec.structs import replace

from furball import FurballError, PilotError, load_replay, verify_replay
from furball_agents.pilots.neural.saved_policy import TRAINED
from furball_agents.pilots.scripted.pilots import PursuitPilot
from tests.agents.envs.helpers import DOCS, MELEE, RANDOM_ACTIONS, make, run_snippets

ID = "furball_agents:Furball-v0"


@pytest.mark.parametrize(
    ("scenario", "opponent", "threads"),
    [("duel", "pursuit", 1), (MELEE, "pursuit", 2), ("jets", RANDOM_ACTIONS, 2)],
)
def test_the_native_batch_plays_the_matches_of_single_environments(scenario, opponent, threads):
    native = gymnasium.make_vec(ID, 5, scenario=scenario, opponent=opponent, threads=threads)
    singles = gymnasium.make_vec(ID, 5, vectorization_mode="sync", scenario=scenario, opponent=opponent)
    np.testing.assert_array_equal(native.reset(seed=3)[0], singles.reset(seed=3)[0])
    native.action_space.seed(0)
    endings = 0
    for _ in range(60):
        actions = native.action_space.sample()
        *got, info = native.step(actions)
        *expected, expected_info = singles.step(actions)
        np.testing.assert_equal(got, expected)
        np.testing.assert_equal(info["reward_terms"], expected_info["reward_terms"])
        np.testing.assert_array_equal(native.action_masks(), singles.call("action_masks"))
        endings += got[2].sum()
    native.close()
    assert endings > 10


def test_a_batch_needs_a_seed_for_each_environment():
    with pytest.raises(FurballError, match="1 seeds given for 2"):
        gymnasium.make_vec(ID, 2).reset(seed=[1])


@pytest.mark.parametrize("seed", [[7, 8], np.arange(7, 9), np.int64(7)])
def test_seeds_come_in_any_form(seed):
    envs = gymnasium.make_vec(ID, 2)
    np.testing.assert_array_equal(envs.reset(seed=seed)[0], envs.reset(seed=7)[0])


def test_an_environment_whose_seed_is_none_follows_on():
    native, singles = gymnasium.make_vec(ID, 2), gymnasium.make_vec(ID, 2, vectorization_mode="sync")
    for envs in (native, singles):
        envs.reset(seed=1)
        envs.reset(seed=[None, 9])
    assert [native.game(n).secret for n in (0, 1)] == [game.secret for game in singles.call("game")]


@pytest.mark.parametrize("threads", [1, 3])
def test_after_a_pilot_fails_a_batch_flies_on_only_from_a_reset(threads):
    orders = itertools.count()

    class FailsOnce(PursuitPilot):
        def order(self, view):
            assert next(orders) != 1
            return super().order(view)

    envs, sound = gymnasium.make_vec(ID, 3, opponent=FailsOnce, threads=threads), gymnasium.make_vec(ID, 3)
    actions = np.zeros((3, 12), int)
    envs.reset(seed=0)
    with pytest.raises(PilotError, match="red-1 failed"):
        envs.step(actions)
    with pytest.raises(FurballError, match="call reset"):
        envs.step(actions)
    np.testing.assert_equal(envs.reset(seed=0), sound.reset(seed=0))
    np.testing.assert_equal(envs.step(actions), sound.step(actions))
    envs.close()


def test_a_copy_of_a_batch_flies_on_alone():
    envs = gymnasium.make_vec(ID, 4, threads=2)
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    for actions in [envs.action_space.sample() for _ in range(20)]:
        np.testing.assert_equal(twin.step(actions), envs.step(actions))
    envs.close()
    twin.close()


def test_in_same_step_mode_it_is_gymnasiums_own_vector_environment():
    arguments = {"scenario": {"duel": 2, "pacific": 3}, "opponent": ["trained", "pursuit"], "seat": "any"}
    mode = {"autoreset_mode": AutoresetMode.SAME_STEP}
    native = gymnasium.make_vec(ID, 4, **mode, **arguments)
    singles = gymnasium.make_vec(ID, 4, "sync", vector_kwargs=mode, **arguments)
    native, singles = (NormalizeReward(RecordEpisodeStatistics(envs)) for envs in (native, singles))
    np.testing.assert_equal(native.reset(seed=3)[0], singles.reset(seed=3)[0])
    native.action_space.seed(0)
    met = set()
    for actions in [native.action_space.sample() for _ in range(60)]:
        (*got, infos), (*expected, expected_infos) = native.step(actions), singles.step(actions)
        np.testing.assert_equal(got, expected)
        np.testing.assert_equal(infos["action_mask"], singles.unwrapped.call("action_masks"))
        for index in np.flatnonzero(got[2]):
            np.testing.assert_equal(infos["final_obs"][index], expected_infos["final_obs"][index])
            assert infos["episode"]["r"][index] == expected_infos["episode"]["r"][index]
            result, envs = infos["final_info"]["result"], native.unwrapped
            assert envs.replay(index).result.turns == result["turns"][index]
            met.add(
                (envs.scenario_names[result["scenario"][index]], envs.pilot_names[result["opponent"][index]])
            )
    assert met == set(itertools.product(arguments["scenario"], arguments["opponent"]))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_policy_in_a_batch_flies_as_it_does_from_views(threads):
    def from_views():
        return TRAINED()

    batched, called = (
        gymnasium.make_vec(ID, 4, scenario="dogfight", opponent=pilot, teammate=pilot, threads=threads)
        for pilot in ("trained", from_views)
    )
    np.testing.assert_equal(batched.reset(seed=1)[0], called.reset(seed=1)[0])
    batched.action_space.seed(0)
    for actions in [batched.action_space.sample() for _ in range(25)]:
        np.testing.assert_equal(batched.step(actions)[:3], called.step(actions)[:3])


def test_new_pools_hold_from_the_next_match_and_let_go_of_the_old_pilots():
    class Early(PursuitPilot):
        pass

    envs, actions, met = gymnasium.make_vec(ID, 2, opponent=Early), np.zeros((2, 12), int), []
    envs.reset(seed=0)
    envs.set_pools(scenario="dogfight", opponent="trained")
    while len(met) < 3:
        if envs.step(actions)[2][0]:
            envs.set_pools(teammate="tactician")
            met.append(envs.replay(0).pilots)
    assert met[:2] == [
        {"blue-1": "learner", "red-1": "Early"},
        {"blue-1": "learner", "blue-2": "tactician", "red-1": "trained", "red-2": "trained"},
    ]
    assert Early not in [pilot.factory for pilot in envs._runner.batch.table.pilots]


def test_a_reset_mask_takes_the_place_of_the_reset_step():
    envs, single = gymnasium.make_vec(ID, 3), make()
    envs.reset(seed=4)
    single.reset(seed=5)
    envs.action_space.seed(0)
    endings = 0
    for _ in range(60):
        actions = envs.action_space.sample()
        ended = envs.step(actions)[2]
        expected, _, over, *_ = single.step(actions[1])
        if over:
            assert envs.game(1).result == single.game().result
            expected, endings = single.reset()[0], endings + 1
        np.testing.assert_array_equal(envs.reset(options={"reset_mask": ended})[0][1], expected)
        assert envs.view(1) == replace(single.view(), events=[])
    assert endings > 1


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda envs: envs.view(2), "no environment 2: they are 0 to 1"),
        (lambda envs: envs.view(1.0), "no environment 1.0"),
        (lambda envs: envs.step([[0] * 12, [0]]), "uneven rows"),
        (lambda _: gymnasium.make_vec(ID, 2.0), "num_envs is a whole number from 1, not 2.0"),
        (lambda _: gymnasium.make_vec(ID, 2, threads=None), "threads is a whole number"),
        (lambda envs: envs.game(-1), "no environment -1"),
        (lambda envs: envs.reset(options={"reset_mask": [0, 1]}), "needs 2 booleans"),
        (lambda envs: envs.reset(options={"reset_mask": [True]}), "needs 2 booleans"),
    ],
)
def test_a_misuse_of_a_batch_is_named(misuse, message):
    envs = gymnasium.make_vec(ID, 2)
    envs.reset()
    with pytest.raises(FurballError, match=message):
        misuse(envs)


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize(
    ("options", "message"),
    [({"opponent": "random"}, "unknown reset option 'opponent'"), (["seed"], "reset options are a dict")],
)
def test_an_unknown_reset_option_is_named(mode, options, message):
    with pytest.raises(FurballError, match=message):
        gymnasium.make_vec(ID, 2, mode).reset(options=options)


def test_a_reset_mask_gives_the_statistics_of_same_step_mode():
    masked, same_step = (
        RecordEpisodeStatistics(gymnasium.make_vec(ID, 3, autoreset_mode=mode))
        for mode in ("disabled", "same_step")
    )
    masked.reset(seed=0)
    same_step.reset(seed=0)
    masked.action_space.seed(0)
    for actions in [masked.action_space.sample() for _ in range(60)]:
        same_step.step(actions)
        if (ended := masked.step(actions)[2]).any():
            masked.reset(options={"reset_mask": ended})
    assert (masked.return_queue, masked.length_queue) == (same_step.return_queue, same_step.length_queue)
    assert masked.episode_count > 3


def test_a_pools_pairs_may_be_lists_as_json_and_toml_give_them():
    pools = [["pursuit", 3], ["random", 1]], {"pursuit": 3, "random": 1}
    listed, mapped = (gymnasium.make_vec(ID, 16, opponent=pool) for pool in pools)
    np.testing.assert_equal(listed.reset(seed=0), mapped.reset(seed=0))
    np.testing.assert_equal(*(envs.step(np.zeros((16, 12), int)) for envs in (listed, mapped)))


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_snippets((DOCS / "vector.md").read_text(encoding="utf-8").partition("## Other trainers")[0])
    assert names["observations"].shape == (256, 4, 198)
    verify_replay(load_replay("first.furball"))


@pytest.mark.torch
def test_the_manuals_examples_for_other_trainers_run():
    names = run_snippets((DOCS / "vector.md").read_text(encoding="utf-8").partition("## Other trainers")[2])
    assert names["model"].num_timesteps >= 1000
