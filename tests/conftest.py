"""Settings for the whole suite."""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

# numba reads this as it loads. Without it, a bad index in compiled code corrupts memory in silence.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

# Before 3.13, Python looks for cycles after each 700 new objects, which is slow beside so many libraries.
gc.set_threshold(10_000)

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _state_folder(tmp_path_factory, monkeypatch, request):
    """No test may find or leave keys or matches in the user's own folders, or use their access token."""
    folder = tmp_path_factory.getbasetemp() / "state" / str(id(request.node))
    monkeypatch.setenv("FURBALL_STATE_DIR", str(folder))
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    monkeypatch.delenv("FURBALL_TOKEN", raising=False)


@pytest.fixture
def no_hint_deadline(monkeypatch):
    """Let a seat wait for its hints however slow the machine is."""
    monkeypatch.setattr("furball_server.match.hints.WAIT_SECONDS", 600)
    monkeypatch.setattr("furball_server.analysis.analyst.HUNG_HINT_SECONDS", 600)
