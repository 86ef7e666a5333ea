"""Compiles all of Furball's machine code: now, or in another process while a first game is played."""

import importlib
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from furball import FurballError
from furball.jit.cache import cache_folder
from furball.jit.entry_points import ENTRY_POINTS, UNCOMPILED, EntryPoint, compiling_elsewhere

# Every module that has an entry point. Those that a first game needs come first.
MODULES = (
    "furball.rules.entry_points",
    "furball.rules.turn",
    "furball.serialize.serializer",
    "furball.rules.held_fire",
    "furball.rules.radio",
    "furball_agents.pilots.scripted.scripts",
    "furball_agents.encoding.arrays",
    "furball_agents.sim.kernel",
    "furball_agents.encoding.critic_state",
    "furball_agents.pilots.search.playouts",
    "furball_agents.pilots.matrix_search.leaves",
    "furball_agents.pilots.matrix_search.regret_matching",
    "furball_agents.debrief.observers",
    "furball_agents.sim.play_recorded_orders",
    "furball_agents.imitation.nearest_action",
)


def all_entry_points() -> list[EntryPoint]:
    for module in MODULES:
        importlib.import_module(module)
    return list(ENTRY_POINTS.values())


def compile_all() -> int:
    """Compile what the cache lacks, and return how many entry points that was. Raise if it cannot be kept."""
    if UNCOMPILED:
        raise FurballError("nothing can be compiled while NUMBA_DISABLE_JIT is set")
    missing = [entry for entry in all_entry_points() if not entry.file.read()]
    for entry in missing:
        entry.compile()
        if not entry.file.read():
            raise FurballError(f"the machine code could not be stored in {cache_folder()}")
    return len(missing)


@contextmanager
def compiling_in_background() -> Iterator[None]:
    """Let another process compile what the cache lacks. In the block, short calls do not wait for it.

    They run as Python meanwhile, with the same results, and fast enough for one person's match.
    """
    if UNCOMPILED or all(entry.file.read() for entry in all_entry_points()):
        yield
        return
    command = [sys.executable, "-P", "-c", f"import {__name__} as module; module.compile_all()"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as compiler:
        compiling_elsewhere.set()
        try:
            yield
        finally:
            compiling_elsewhere.clear()
            compiler.kill()  # the entry points that it has finished are kept
