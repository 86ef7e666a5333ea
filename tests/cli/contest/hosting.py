"""`furball contest serve` in a process of its own."""

import asyncio
import sys
import tomllib
from contextlib import asynccontextmanager
from pathlib import Path

import tomli_w

from tests.agents.contest.helpers import SHORT_DUEL
from tests.server.sockets import process, url_of

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = {"scenarios": [str(SHORT_DUEL)], "entrants": ["random", "pursuit"], "workers": 1, "final_games": 4}
NO_TIMEOUTS = {"turn_seconds": 100, "startup_seconds": 100, "build_seconds": 600}
# Otherwise the season's games would take the test's core until every rating had settled.
FURBALL = """
import sys
from furball_agents.contest import matchmaking
from furball_cli import main
matchmaking.MAX_PAIRS = int(sys.argv.pop(1))
sys.exit(main(sys.argv[1:]))
"""


@asynccontextmanager
async def hosting(folder, *flags, season_pairs):
    """Serve the example contest from `folder / "cup.toml"`, and give its address.

    At the end SIGTERM must stop it cleanly, and nothing that it wrote may hold a token or a traceback.
    """
    file, example = folder / "cup.toml", tomllib.loads((EXAMPLES / "cup.toml").read_text())
    file.write_text(tomli_w.dumps(example | QUICK | NO_TIMEOUTS))
    command = sys.executable, "-c", FURBALL, season_pairs, "contest", "serve", file, *flags
    with (folder / "log").open("w+") as log:
        async with process(*command, stderr=log) as served:
            yield await url_of(served)
            served.terminate()
            assert await asyncio.wait_for(served.wait(), 30) == 0
            log.seek(0)
            written = log.read() + (await served.stdout.read()).decode()
    assert "furball_" not in written and "Traceback" not in written, written
