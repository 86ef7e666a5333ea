import numpy as np

from furball.rules.record import new_records
from furball.rules.state import DiceStream
from furball_agents.encoding.sampling import sample_heads


def test_choices_follow_the_softmax_of_those_that_are_allowed():
    count = 20_000
    seeds, turns, actions = np.ones(count, np.int64), np.arange(count), np.zeros((count, 2), np.int32)
    logits = np.tile([0.0, 9.0, np.log(3), 1000.0, 1000.0], (count, 1))
    masks = np.tile([True, False, True, True, True], (count, 1))
    sample_heads(np.array([3, 2]), new_records(DiceStream, 1), seeds, turns, logits, masks, actions)
    shares = np.bincount(actions[:, 0] * 2 + actions[:, 1]) / count
    np.testing.assert_allclose(shares, [1 / 8, 1 / 8, 0, 0, 3 / 8, 3 / 8], atol=0.01)
    assert 1 not in actions[:, 0]
