"""Saved policies depend on what each number means, as well as on where it lies.

If this fails, raise `OBSERVATION_VERSION` or `ACTION_VERSION`, and write a golden file for the new one.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from furball import Order, View
from furball_agents.encoding.arrays import HEAD_SIZES, HEADS
from furball_agents.encoding.layout import ACTION_VERSION, OBSERVATION_VERSION
from furball_agents.encoding.view_encoder import ViewEncoder

GOLDEN_FOLDER = Path(__file__).parents[1] / "envs" / "golden"
GOLDEN = GOLDEN_FOLDER / f"observation-v{OBSERVATION_VERSION}-action-v{ACTION_VERSION}.jsonl"
# Every choice of every head, in two mixtures.
ACTIONS = [
    (n + stagger * np.arange(len(HEADS))) % HEAD_SIZES for stagger in (0, 1) for n in range(max(HEAD_SIZES))
]


def test_observations_masks_and_actions_keep_their_meanings():
    cases = [json.loads(line) for line in GOLDEN.read_text(encoding="utf-8").splitlines()]
    assert cases
    for case in cases:
        adapter = ViewEncoder()
        observation, mask = adapter.observe(View.from_data(case["view"]))
        assert observation.tolist() == pytest.approx(case["observation"], abs=1e-5)
        assert mask.tolist() == [flag == "1" for flag in case["mask"]]
        assert list(map(adapter.order, ACTIONS)) == list(map(Order.from_data, case["orders"]))
