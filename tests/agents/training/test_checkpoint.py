from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.training.checkpoint import TrainingProgress, check_lengths, load_checkpoint

GOLDEN = Path(__file__).parent / "golden" / "checkpoint-v1.safetensors"  # of a network of three weights
LENGTHS = {"updates": 1, "weights": 3, "exp_avg": 3, "exp_avg_sq": 3, "past_selves": 3}


def test_the_golden_checkpoint_opens():
    progress, tensors = load_checkpoint(GOLDEN)
    check_lengths(GOLDEN, tensors, LENGTHS)
    assert progress == TrainingProgress(
        scenarios=["duel"], seed=7, steps_per_match=[9.5], rounds=2, steps=40, seconds=1.5
    )
    assert tensors["weights"].tolist() == [[0, 1, 2]]


def test_the_golden_checkpoint_of_version_2_has_its_settings():
    progress, tensors = load_checkpoint(GOLDEN.with_name("checkpoint-v2.safetensors"))
    check_lengths(GOLDEN, tensors, LENGTHS)
    assert (progress.hidden, progress.radio, progress.result_head) == ([4], True, True)
    assert (progress.settings.commands, progress.settings.ppo.clip) == ({"cover": 1}, 0.2)


def test_a_checkpoint_of_another_network_is_refused():
    with pytest.raises(PilotError, match="not of the network"):
        check_lengths(GOLDEN, load_checkpoint(GOLDEN)[1], LENGTHS | {"weights": 4})
