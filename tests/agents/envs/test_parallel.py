import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.utils import parallel_to_aec

from furball import FurballError, Game, MatchOver, load_scenario, scenario_names, verify_replay
from furball_agents import parallel_env
from furball_agents.encoding.view_encoder import ViewEncoder
from tests.agents.envs.helpers import MELEE, RANDOM_ACTIONS, action, make, play


def play_all(env, seed):
    """Each step of one match of random actions, after the actions that led to it."""
    env.reset(seed=seed)
    for number, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed + number)
    while env.agents:
        actions = {agent: env.action_space(agent).sample() for agent in env.agents}
        yield actions, *env.step(actions)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "arguments",
    [*({"scenario": name} for name in scenario_names()), {"pilots": {"red": RANDOM_ACTIONS}}],
    ids=str,
)
def test_pettingzoos_checks_have_no_warning(arguments):
    parallel_api_test(parallel_env(**arguments))
    parallel_seed_test(lambda: parallel_env(**arguments))


# The turn-based checker has two pieces of advice that do not fit: no MultiDiscrete, and names like player_0.
@pytest.mark.filterwarnings("error", "ignore:Action space for each agent", "ignore:We recommend agents")
def test_it_converts_to_an_environment_of_turns():
    api_test(parallel_to_aec(parallel_env("dogfight")), num_cycles=100)
    seed_test(lambda: parallel_to_aec(parallel_env("dogfight")))


@pytest.mark.parametrize("scenario", ["duel", MELEE])
def test_it_plays_the_match_of_a_game_given_the_same_actions(scenario):
    env, adapter, idle = parallel_env(scenario), ViewEncoder(), 0
    for seed in range(4):
        game = Game(load_scenario(scenario), seed)
        for actions, observations, *_, infos in play_all(env, seed):
            orders = {}
            for seat in game.awaiting:
                adapter.observe(game.view(seat))
                orders[seat] = adapter.order(actions[seat])
            game.step(orders)
            while not game.awaiting and not game.result:
                game.step({})
            assert env.state() in env.state_space
            for seat, flat in env.action_masks().items():
                assert env.view(seat) == game.view(seat)
                assert infos[seat]["owes_order"] == (seat in game.awaiting)
                np.testing.assert_array_equal(np.concatenate(infos[seat]["action_mask"]), flat)
                if seat in game.awaiting:
                    np.testing.assert_equal((observations[seat], flat), adapter.observe(game.view(seat)))
                else:
                    idle += 1
                    assert not env.action_space(seat).sample(infos[seat]["action_mask"]).any()
        assert infos["red-1"]["result"] == env.replay().result == game.result
        verify_replay(env.replay())
    assert idle > 0


def test_with_one_agent_it_is_the_single_environment():
    env = parallel_env("dogfight", pilots={"red": "tactician+random", "blue-1": "pursuit"})
    single = make(scenario="dogfight", seat="blue-2", opponent="tactician+random")
    assert env.possible_agents == ["blue-2"]
    for seed in range(4):
        steps = [tuple(part["blue-2"] for part in step[1:5]) for step in play_all(env, seed)]
        assert data_equivalence(steps, [step[:4] for step in play(single, seed)], exact=True)


def test_a_lost_agent_stays_to_be_paid_its_teams_result():
    env, won_after_loss = parallel_env("dogfight", reward_weights={"score": 0}), 0
    for seed in range(20):
        *earlier, (_, _, rewards, terminations, _, infos) = play_all(env, seed)
        assert all(terminations.values())
        for agent in env.possible_agents:
            winner = infos[agent]["result"].winner
            assert rewards[agent] == (0 if winner is None else 1 if agent.startswith(winner) else -1)
            assert not any(paid[agent] or ended[agent] for _, _, paid, ended, *_ in earlier)
            lost_early = any(step[-1][agent]["reward_terms"]["lost"] for step in earlier)
            won_after_loss += lost_early and rewards[agent] == 1
    assert won_after_loss > 0


def test_an_agent_that_owes_no_order_may_be_left_out():
    env, left_out = parallel_env(MELEE), 0
    _, infos = env.reset(seed=0)
    while env.agents:
        actions = {agent: action(turn=3, speed=8) for agent in env.agents if infos[agent]["owes_order"]}
        left_out += len(env.agents) - len(actions)
        infos = env.step(actions)[-1]
    assert left_out > 0
    with pytest.raises(MatchOver, match="reset"):
        env.step({})


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"blue-1": action()}, "no action for red-1"),
        ({"blue-1": action(), "red-1": action(), "red-2": action()}, "unknown agent 'red-2'"),
        ({"blue-1": action(), "red-1": [0]}, r"for red-1, got int64 of shape \(1,\)"),
        ({"blue-1": action(), "red-1": [[0], 0]}, "for red-1, got uneven rows"),
        ({"blue-1": action(), "red-1": action() > 0}, "for red-1, got bool"),
        ({"blue-1": action(), "red-1": action(turn=13)}, "turn choice is 13"),
        ([action(), action()], "dict of actions"),
    ],
)
def test_bad_actions_are_named_and_change_nothing(actions, message):
    env = parallel_env()
    env.reset(seed=0)
    with pytest.raises(FurballError, match=message):
        env.step(actions)
    assert env.game().turn == 1


@pytest.mark.parametrize(
    ("pilots", "message"),
    [
        ({"green": "random"}, "unknown team or seat 'green'"),
        ({"blue": "random", "red-1": "random"}, "leave at least one"),
        ({"red": "nobody"}, "unknown pilot 'nobody'"),
        ([], "maps teams or seats"),
        ("random", "maps teams or seats"),
    ],
)
def test_bad_pilots_are_named(pilots, message):
    with pytest.raises(FurballError, match=message):
        parallel_env(pilots=pilots)
