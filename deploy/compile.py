"""Compile the rules and every built-in pilot, so that a server starts at once and no match waits."""

import asyncio

from furball_agents.pilots.registry import BUILTIN_PILOTS
from furball_server import Settings, running


async def main() -> None:
    for pilot in BUILTIN_PILOTS:
        async with running(Settings(port=0, default_pilot=pilot, log=False)):
            print("compiled", pilot, flush=True)


asyncio.run(main())
