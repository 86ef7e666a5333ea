import random

import pytest

from furball import Leg, Order, ReplayError, load_replay, scenario_names, verify_replay
from tests.agents.envs.helpers import MELEE, RANDOM_ACTIONS, action, make, play


class NondeterministicPilot:
    """It would not give the same orders if it were asked again."""

    dice = random.Random(0)

    def order(self, view):
        return Order(legs=[Leg(self.dice.randint(min(view.me.min_speed, view.me.points), view.me.points))])


@pytest.mark.parametrize(
    ("scenario", "opponent", "teammate"),
    [
        *((name, "tactician", "pursuit") for name in scenario_names()),
        ("duel", "search", "pursuit"),
        (MELEE, f"random+{RANDOM_ACTIONS}", NondeterministicPilot),
    ],
)
def test_an_episodes_replay_is_its_match(scenario, opponent, teammate, tmp_path):
    env = make(scenario=scenario, opponent=opponent, teammate=teammate)
    play(env, 0)
    env.reset()  # a match whose dice no seed names
    while not env.step(env.action_space.sample())[2]:
        pass
    env.replay().save(tmp_path / "episode.furball")
    replay = load_replay(tmp_path / "episode.furball")
    verify_replay(replay)
    assert replay.result == env.game().result
    assert replay.view(replay.result.turns, env.view().team).aircraft == env.view().aircraft


def test_a_replay_names_who_flew():
    env = make(scenario="dogfight", opponent="random+pursuit", teammate=NondeterministicPilot)
    play(env, 0)
    assert list(env.replay().pilots.values()) == ["learner", "NondeterministicPilot", "random", "pursuit"]


def test_there_is_no_replay_of_an_unfinished_episode():
    env = make()
    env.reset(seed=0)
    env.step(action())
    with pytest.raises(ReplayError, match="until the episode ends"):
        env.replay()


@pytest.mark.parametrize("every", [1, 3])
def test_a_steps_events_are_those_of_all_its_turns(every):
    env, long_steps = make(scenario=MELEE, opponent=f"pursuit+{RANDOM_ACTIONS}"), 0
    env.action_space.seed(0)
    for seed in range(4):
        env.reset(seed=seed)
        assert env.events() == env.view().events
        heard, steps, ended = {}, 0, False
        while not ended:
            first, steps = env.view().turn, steps + 1
            ended = env.step(env.action_space.sample())[2]
            if ended or steps % every == 0:
                heard[range(first, env.view().turn)] = env.events()
        replay = env.replay()
        for turns, events in heard.items():
            assert events == [event for turn in turns for event in replay.view(turn, "blue").events]
            long_steps += len(turns) > 1
    assert long_steps > 0
