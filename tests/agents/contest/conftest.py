import pytest

from tests.agents.contest.helpers import Clock, open_contest


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def contest(tmp_path, clock):
    with open_contest(tmp_path, clock) as opened:
        yield opened
