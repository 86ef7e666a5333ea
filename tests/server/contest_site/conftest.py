from contextlib import ExitStack

import pytest

from tests.agents.contest.helpers import Clock, open_contest
from tests.server.contest_site.served_site import serving


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def serve(tmp_path, clock):
    """`serve(settings)` gives the site of a contest that runs no trials or games."""
    with ExitStack() as stack:
        yield lambda settings="": stack.enter_context(
            serving(stack.enter_context(open_contest(tmp_path, clock, settings)))
        )


@pytest.fixture
def site(serve):
    return serve()
