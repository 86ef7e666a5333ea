"""Settings for the whole suite."""

import os

from hypothesis import HealthCheck, settings

# numba reads this as it loads. Without it, a bad index in compiled code corrupts memory in silence.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")
