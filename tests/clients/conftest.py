import pytest

from furball_server import Settings, running


@pytest.fixture
async def server():
    async with running(Settings(port=0, seed=1, turn_seconds=0, log=False)) as server:
        yield server
