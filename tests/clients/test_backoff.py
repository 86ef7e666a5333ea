import pytest

from furball_clients import backoff
from furball_clients.backoff import Backoff


def test_waits_double_to_a_cap_with_jitter_and_end_on_time():
    waiting, now, waits = Backoff(60), 0, []
    while (seconds := waiting.next_wait_seconds(now)) is not None:
        waits.append(seconds)
        now += seconds
    assert now == pytest.approx(60)
    for tries, seconds in enumerate(waits[:-1]):
        longest = min(backoff.FIRST_WAIT_SECONDS * 2**tries, 5)
        assert longest / 2 <= seconds <= longest
    assert len(set(waits)) == len(waits)
