import pytest

from furball import FurballError
from furball_agents.bots.limits import BotLimits


@pytest.mark.parametrize(
    "bad", [{"turn_seconds": 0}, {"bank_seconds": float("nan")}, {"bank_seconds": 1e308}, {"wrap": "a 'b"}]
)
def test_bad_limits_are_refused(bad):
    with pytest.raises(FurballError, match=next(iter(bad))):
        BotLimits(**bad)
