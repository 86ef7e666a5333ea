"""A server's memory as match after match is played to its end."""

from furball_cli.bench.serving.load import Load, loading
from furball_cli.bench.serving.processes import furball_server
from furball_cli.bench.serving.throughput import add_fleets

READINGS = 10


async def measure(matches: int, duels: int) -> list[tuple[int, int]]:
    """Finished matches and resident bytes, at even steps."""
    with furball_server() as server:
        async with loading(server) as load:
            await add_fleets(load, duels)
            return [await _reading(load, matches * step / READINGS) for step in range(1, READINGS + 1)]


async def _reading(load: Load, matches: float) -> tuple[int, int]:
    await load.run_until(lambda: load.matches >= matches)
    return load.matches, load.server.resident_bytes()
