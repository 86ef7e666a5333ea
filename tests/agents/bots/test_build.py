import pytest

from furball import PilotError
from furball_agents.bots.build import build_entrant
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.limits import BotLimits
from tests.agents.bots.helpers import folder_with


@pytest.mark.parametrize(
    ("build", "words"),
    [
        ("echo no such header >&2; exit 3", "status 3\nno such header"),
        pytest.param("sleep 60", "took over", marks=pytest.mark.slow),
    ],
)
def test_a_failed_build_shows_why(build, words):
    folder_with(f'build = "{build}"\nrun = "x"')
    with pytest.raises(PilotError, match=words):
        build_entrant(load_entrant("bot"), BotLimits(build_seconds=0.2 if "sleep" in build else 60))
