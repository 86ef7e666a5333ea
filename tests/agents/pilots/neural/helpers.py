from itertools import pairwise
from pathlib import Path

import numpy as np

from furball_agents.encoding.arrays import CHOICE_COUNT, OBSERVATION_SIZE
from furball_agents.pilots.neural.policy_file import PolicyMetadata

GOLDEN = Path(__file__).parents[2] / "policies" / "golden" / "policy-v1.safetensors"
METADATA = PolicyMetadata(command="random weights", scenarios=["duel"], seed=7, steps=0)


def random_layers(*hidden, seed=7, inputs=OBSERVATION_SIZE, outputs=CHOICE_COUNT):
    widths = (inputs, *hidden, outputs)
    rng = np.random.default_rng(seed)
    return [
        (
            rng.normal(0, inputs**-0.5, (outputs, inputs)).astype("f4"),
            rng.normal(0, 0.1, outputs).astype("f4"),
        )
        for inputs, outputs in pairwise(widths)
    ]
