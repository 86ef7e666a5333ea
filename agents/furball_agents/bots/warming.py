"""Machine code for a Python pilot's process. A first compile takes longer than any of its limits."""

import shutil
from pathlib import Path

from furball import Game, load_scenario
from furball.jit import used_cache_folders
from furball.pilot import start_pilot
from furball_agents.bots.entrants import Member
from furball_agents.bots.python_host import load_rules
from furball_agents.pilots.registry import BUILTIN_PILOTS


def compile_for(member: Member) -> None:
    """The rules, and the built-in pilots if it may lean on one."""
    load_rules()
    if any(b"furball_agents" in path.read_bytes() for path in member.files):
        game = Game(load_scenario("duel"), 0)
        for factory in BUILTIN_PILOTS.values():
            start_pilot(pilot := factory(), game.seats[0], 0)
            pilot.order(game.view(game.seats[0]))


def copy_compiled(folder: Path) -> None:
    """For a sandbox. numba reads only a cache that it can write to, and we run what is in ours."""
    for cached in used_cache_folders:
        if cached.is_dir():
            # Another process's half-written files may go at any moment.
            ignore = shutil.ignore_patterns("*.tmp.*", "tmp*")
            shutil.copytree(cached, folder / cached.name, ignore=ignore)
