import pytest

from furball_server import Settings, running


@pytest.fixture
async def server():
    settings = Settings(port=0, seed=1, turn_seconds=0, log=False, default_pilot="tactician")
    async with running(settings) as server:
        yield server
