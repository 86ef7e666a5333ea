import numpy as np
import pytest

from furball import FurballError, load_scenario
from furball_agents.pilots.in_process import policy_path
from furball_agents.pilots.neural.policy_file import load_policy
from furball_agents.pilots.neural.saved_policy import CHAMPION, TRAINED
from furball_agents.sim.evaluate import evaluate
from furball_agents.training.rollout import Experience
from furball_agents.training.settings import TrainingSettings
from furball_agents.training.teacher import Teachers
from furball_cli import main


def labelled(size, **teachers):
    """Label three steps in `duel`: with no command, and if `size` has room, under cover and under engage."""
    observations = np.random.default_rng(1).uniform(-1, 1, (3, 234)).astype(np.float32)
    observations[0, 198:] = 0
    observations[1:, 198:203] = [0, 1, 0, 0, 0], [0, 0, 0, 1, 0]
    observations, unused = observations[:, :size], np.zeros(3)
    experience = Experience(
        observations, unused, unused, np.zeros((3, 63)), unused, unused, np.zeros(3),
        np.zeros(3, bool), unused, np.zeros(3, bool),
    )  # fmt: skip
    Teachers(TrainingSettings(**teachers)).label("duel", experience)
    return experience


@pytest.mark.parametrize("teacher", ["trained", "champion"])
def test_a_scenarios_teacher_labels_only_the_steps_with_no_command_to_obey(teacher):
    experience = labelled(234, teachers={"duel": teacher})
    assert experience.is_taught.tolist() == [True, False, True]
    assert not experience.logits[1].any()


def test_the_command_teacher_labels_the_other_steps():
    experience = labelled(234, teachers={"duel": "trained"}, command_teachers={"duel": "champion"})
    observations, scale = experience.observations, load_policy(policy_path("champion"))[0].logit_scale
    assert experience.logits[::2] == pytest.approx(TRAINED.network(observations[::2, :198]) / 4)
    assert experience.logits[1] == pytest.approx(CHAMPION.network(observations)[1] / scale)
    assert experience.is_even.tolist() == [False, True, False]


def test_a_command_teacher_needs_the_radio():
    with pytest.raises(FurballError, match="'trained' has no radio"):
        labelled(234, command_teachers={"duel": "trained"})


def test_a_teacher_with_a_result_head_gives_its_expected_score():
    experience = labelled(198, teachers={"duel": "champion"}, command_teachers={"duel": "champion"})
    results = CHAMPION.network.outputs(np.pad(experience.observations, ((0, 0), (0, 36))))[:, -1]
    assert experience.scores == pytest.approx(1 / (1 + np.exp(-results)), abs=1e-6)
    assert experience.is_even.all()


@pytest.mark.torch
def test_a_new_network_learns_from_a_teacher_far_sooner_than_from_rewards(tmp_path):
    def score(name, *options):
        policy = str(tmp_path / f"{name}.safetensors")
        short = ["--hidden", "64", "64", "--steps", "120000", "--ppo", "minibatch=512"]
        assert main(["train", "--scenario", "duel", *short, "--out", policy, *options]) == 0
        return evaluate(load_scenario("duel"), policy, "pursuit", 200, 0).score

    assert score("taught", "--teachers", "duel=trained") > 0.2 + score("alone")
