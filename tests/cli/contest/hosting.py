"""`furball contest serve` in a process of its own."""

import asyncio
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.server.sockets import process, url_of

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = 'entrants = ["random", "pursuit"]\nworkers = 1\nfinal_games = 4\n'


@asynccontextmanager
async def hosting(folder, *flags):
    """Serve the example contest from `folder / "cup.toml"`, and give its address.

    At the end SIGTERM must stop it cleanly, and nothing that it wrote may hold a token or a traceback.
    """
    file = Path(shutil.copy(EXAMPLES / "cup.toml", folder))
    file.write_text(file.read_text() + QUICK)  # noqa: ASYNC240
    with (folder / "log").open("w+") as log:
        async with process(
            sys.executable, "-m", "furball_cli", "contest", "serve", file, *flags, stderr=log
        ) as served:
            yield await url_of(served)
            served.terminate()
            assert await asyncio.wait_for(served.wait(), 30) == 0
            log.seek(0)
            written = log.read() + (await served.stdout.read()).decode()
    assert "furball_" not in written and "Traceback" not in written, written
