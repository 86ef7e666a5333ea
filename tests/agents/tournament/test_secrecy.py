"""Entrants learn nothing of the dice."""

import json
import re
import stat
from collections import Counter
from pathlib import Path

import pytest

from furball_agents.bots.files import RESULTS_FILE
from furball_agents.tournament.game_pairs import pair_secrets
from furball_agents.tournament.store import read_store
from tests.agents.bots.helpers import wait_until
from tests.agents.tournament.helpers import bot_folder, games_in, run, started

pytestmark = pytest.mark.slow

DUELS = ("--scenario", "duel", "--workers", 1)
GIVEN = '{ env; ls -AR; echo "$0 $*"; } >> given.log'


def test_nothing_given_to_a_bot_or_its_build_holds_the_seed_or_a_secret(capsys):
    bot = Path(bot_folder(Path("bot"), "calm", build=GIVEN))
    manifest = bot / "bot.toml"
    # It runs in a copy, so it hands over the log, and each line that it is sent, on standard error.
    echo = f'{GIVEN}; cat given.log >&2; while read -r line; do echo "$line" >&2; echo "$line"; done | '
    manifest.write_text(manifest.read_text().replace('run = "', f"run = {json.dumps(echo)[:-1]}"))
    command = (bot, "pursuit", *DUELS, "--games", 10**6, "--stderr-kib", 1024, "--out", "out")
    with started(*command) as runner:
        wait_until(lambda: games_in(Path("out")))
        processes = [runner, *runner.children(recursive=True)]
        launched = repr([(process.cmdline(), process.environ()) for process in processes])
    unfinished = run(capsys, "report", "out")
    with read_store(Path("out")) as (_, config):
        seed, (digest,) = int(config.seed), config.scenario_digests
    readable = [path for path in Path().rglob("*") if path.is_file() and path.stat().st_mode & stat.S_IROTH]
    (given,) = run(capsys, "game", "out", "1-2-1-1")["conduct"][0]["stderr"].values()
    assert len(re.findall("^PATH=", given, re.MULTILINE)) == 2  # the build's and the run's
    assert Path("out/report.html") in readable
    assert Path("out", RESULTS_FILE) not in readable
    seen = b"".join([launched.encode(), given.encode(), *(path.read_bytes() for path in readable)])
    assert all(word in seen for word in (b"PATH=", b'"view"', b"workers.main"))
    secrets = pair_secrets(seed, digest, range(3))
    hidden = [b"%d" % seed, b"%x" % seed, *secrets, *(secret.hex().encode() for secret in secrets)]
    assert [each for each in hidden if each in seen] == []
    assert (unfinished["seed"], list(Path("out").glob("replays/*"))) == ("", [])


def test_no_process_meets_the_same_dice_twice(capsys):
    bots = [bot_folder(Path(name), f"logs-seed {name}") for name in "abc"]
    run(capsys, *bots, *DUELS, "--games", 6, "--out", "out")
    met, seeds = Counter(), set()
    for game in run(capsys, "games", "out")["games"]:
        for conduct in run(capsys, "game", "out", game["id"])["conduct"]:
            (said,) = conduct["stderr"].values()
            process, seed, seat = said.split()
            pair = game["id"].rpartition("-")[2]
            met[process, pair] += 1
            seeds.add((pair, seat, seed))
    assert (met.total(), set(met.values())) == (36, {1})
    assert len({process for process, _ in met}) == 12  # one for each entrant, pairing and side
    assert len(seeds) == 6  # though all pairings share the dice
