"""`furball serve`: host matches until stopped."""

import asyncio
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from furball_server import Settings


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    turn_seconds: float = 60.0,
    fill: str | None = None,
    data: Path | None = None,
    messages_per_second: int = 2000,
) -> None:
    """Host matches until stopped.

    Parameters
    ----------
    host
        The address to listen on. The default is reachable from this machine only.
    port
        The port to listen on; 0 picks a free one.
    turn_seconds
        The turn clock of a match that names none; 0 is no clock.
    fill
        The pilot of empty and late seats, where a match names none.
    """
    from furball_server import Settings

    asyncio.run(
        _serve(
            Settings(
                host=host,
                port=port,
                turn_seconds=turn_seconds,
                default_pilot=fill,
                data=data,
                messages_per_second=messages_per_second,
            )
        )
    )


async def _serve(settings: "Settings") -> None:
    from furball_server import running

    async with running(settings) as server:
        stop = asyncio.Event()
        with suppress(NotImplementedError):  # Windows has only Ctrl-C, which cancels this task
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        print(f"Furball is listening on {server.url}", flush=True)
        await stop.wait()
