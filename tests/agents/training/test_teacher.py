import numpy as np
import pytest

from furball import load_scenario
from furball_agents.pilots.neural.saved_policy import CHAMPION, TRAINED
from furball_agents.sim.evaluate import evaluate
from furball_agents.training.rollout import Experience
from furball_agents.training.teacher import Teacher
from furball_cli import main


def two_steps(size):
    """Return experience of zeros, but for the observations. If it can, the second has a command."""
    observations = np.random.default_rng(1).uniform(-1, 1, (2, size)).astype(np.float32)
    observations[0, 198:] = 0
    zeros, flags = np.zeros(2, np.float32), np.zeros(2, bool)
    logits = np.zeros((2, 63), np.float32)
    return Experience(observations, logits, logits, logits, zeros, zeros, zeros, flags, zeros, flags)


def test_a_teacher_without_the_radio_labels_only_the_steps_without_a_command():
    labelled = Teacher("trained").label(experience := two_steps(234))
    assert labelled.is_taught.tolist() == [True, False]
    assert labelled.logits[0] == pytest.approx(TRAINED.network(experience.observations[:, :198])[0] / 4)
    assert not labelled.logits[1].any()
    assert not labelled.is_even.any()


def test_a_teacher_with_a_result_head_gives_its_expected_score():
    labelled = Teacher("champion").label(experience := two_steps(198))
    results = CHAMPION.network.outputs(np.pad(experience.observations, ((0, 0), (0, 36))))[:, -1]
    assert labelled.scores == pytest.approx(1 / (1 + np.exp(-results)), abs=1e-6)
    assert labelled.is_even.all()


@pytest.mark.torch
def test_a_new_network_learns_from_a_teacher_far_sooner_than_from_rewards(tmp_path):
    def score(name, *options):
        policy = str(tmp_path / f"{name}.safetensors")
        short = ["--hidden", "64", "64", "--steps", "120000", "--ppo", "minibatch=512"]
        assert main(["train", "--scenario", "duel", *short, "--out", policy, *options]) == 0
        return evaluate(load_scenario("duel"), policy, "pursuit", 200, 0).score

    assert score("taught", "--teachers", "duel=trained") > 0.2 + score("alone")
