"""The remedy that a failed bot's or build's output suggests."""

import pytest

from furball_agents.bots.diagnostics import BUILD_HINTS, RUN_HINTS, sandbox_hint
from furball_agents.bots.limits import BotLimits


@pytest.mark.parametrize(
    ("output", "hints", "build_network", "flag"),
    [
        ("Connection refused", BUILD_HINTS, False, "--build-network"),
        ("Connection refused", BUILD_HINTS, True, None),
        ("Connection refused", RUN_HINTS, True, "--no-sandbox"),
        ("FileNotFoundError: 'weights'", RUN_HINTS, False, "--allow-read"),
    ],
)
def test_it_names_only_a_flag_that_could_help(output, hints, build_network, flag):
    hint = sandbox_hint(output, hints, BotLimits(build_network=build_network))
    assert flag in hint if flag else not hint
