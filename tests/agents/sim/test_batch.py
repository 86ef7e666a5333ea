import numpy as np
import pytest

from furball import load_scenario
from furball.dice_secret import secret_from_seed
from furball_agents.encoding.arrays import CHOICE_COUNT
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.batch import MatchBatch
from furball_agents.sim.run_match import play_scripted

SCENARIOS = [load_scenario("duel"), load_scenario("dogfight")]
SECRETS = [secret_from_seed(seed) for seed in range(3)]
LEARNER, PURSUIT = ScriptId.UNSCRIPTED, ScriptId.PURSUIT


def mixed_batch():
    """A duel with no learner, a dogfight with three, and a duel with one."""
    scripts = [[PURSUIT] * 4, [LEARNER, PURSUIT, LEARNER, LEARNER], [PURSUIT, LEARNER, PURSUIT, PURSUIT]]
    return MatchBatch(SCENARIOS, np.array([0, 1, 0]), np.array(scripts))


def play_to_the_end(batch, secrets):
    batch.start(b"".join(secrets))
    while len(rows := batch.waiting_rows()):
        batch.sample_and_advance(rows, np.zeros((len(rows), CHOICE_COUNT)))
    return batch.endings().tolist()[: len(secrets)]


def test_a_match_stops_for_its_learners_and_one_without_any_plays_to_its_end():
    batch = mixed_batch()
    batch.start(b"".join(SECRETS))
    assert batch.learners[batch.waiting_rows()][["match", "seat"]].tolist() == [
        (1, 0),
        (1, 2),
        (1, 3),
        (2, 1),
    ]
    assert batch.running.tolist() == [False, True, True]
    assert batch.endings().tolist()[:1] == play_scripted(SCENARIOS[0], [PURSUIT] * 2, SECRETS[:1]).tolist()


def test_a_batch_restarted_in_mid_match_with_fewer_secrets_plays_as_a_new_one():
    used = mixed_batch()
    used.start(b"".join(SECRETS[::-1]))
    assert play_to_the_end(used, SECRETS[:2]) == play_to_the_end(mixed_batch(), SECRETS)[:2]


def test_arrays_of_the_wrong_shape_never_reach_the_kernel():
    with pytest.raises(ValueError, match="a script for each of its seats"):
        MatchBatch(SCENARIOS, np.array([1]), np.array([[PURSUIT] * 2]))
    batch = mixed_batch()
    batch.start(b"".join(SECRETS))
    with pytest.raises(ValueError, match="expected logits of shape"):
        batch.sample_and_advance(batch.waiting_rows(), np.zeros((1, CHOICE_COUNT)))
