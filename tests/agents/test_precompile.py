"""`furball compile` leaves nothing to compile, and a first game does not wait for it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from furball_agents.precompile import all_entry_points, compiling_in_background
from furball_cli import main

ROOT = Path(__file__).parent.parent.parent
PILOTS = ("pursuit", "tactician", "trained")
UNCOMPILED_SCRIPT = """
import sys
from tests.agents.test_precompile import digests
print(digests(), "numba" in sys.modules)
"""


def python(script, **variables):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script]
    done = subprocess.run(command, env=os.environ | variables, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def digests():
    """Hash each pilot's orders in two matches, and the observations of an episode."""
    import hashlib

    import gymnasium

    from tests.agents.pilots.test_golden_orders import digest_of_orders

    env, seen = gymnasium.make("Furball-v0", scenario="jets"), hashlib.sha256()
    env.action_space.seed(1)
    for seed in range(3):
        env.reset(seed=seed)
        for _ in range(5):
            observation, reward, *ended, _ = env.step(env.action_space.sample())
            seen.update(observation.tobytes() + repr(reward).encode())
            if any(ended):
                break
    return [seen.hexdigest(), *(digest_of_orders(name, one) for name in PILOTS for one in ("duel", "strafe"))]


def test_every_entry_point_in_the_source_is_listed():
    sources = [path.read_text("utf-8") for path in ROOT.glob("*/furball*/**/*.py")]
    marked = [name for text in sources for name in re.findall(r"^@\w*entry_point\ndef (\w+)", text, re.M)]
    script = (
        "from furball_agents.precompile import *\nfor one in all_entry_points(): print(one.function.__name__)"
    )
    assert "resolve_turn" in marked
    assert sorted(python(script).stdout.split()) == sorted(marked)


def test_pilots_and_the_environment_give_the_same_results_uncompiled():
    assert python(UNCOMPILED_SCRIPT, NUMBA_DISABLE_JIT="1").stdout.strip() == f"{digests()} False"


def test_with_a_full_cache_nothing_is_compiled_and_no_process_is_started(capsys):
    assert main(["compile"]) == main(["compile"]) == 0
    assert capsys.readouterr().out.endswith("Everything is compiled already.\n")
    before = psutil.Process().children()
    with compiling_in_background():
        assert set(psutil.Process().children()) <= set(before)


def test_compile_fails_and_says_why_if_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "cache").write_text("a file")
    script = "from furball_cli import main; print(main(['compile']))"
    done = python(script, FURBALL_CACHE_DIR=str(tmp_path / "cache"))
    assert done.stdout == "2\n"
    assert f"cannot write to {tmp_path / 'cache'}" in done.stderr


def test_compile_says_so_if_compiling_is_turned_off():
    done = python("from furball_cli import main; print(main(['compile']))", NUMBA_DISABLE_JIT="1")
    assert done.stdout == "2\n"
    assert "NUMBA_DISABLE_JIT" in done.stderr


def test_a_first_game_is_the_same_game_and_leaves_no_compiler_running(tmp_path):
    script = """
import psutil
from furball_cli import main
main(["play", "--scenario", "duel", "--pilot", "pursuit", "--seed", "3", "--json"])
assert not psutil.Process().children()
"""
    first = python(script, FURBALL_CACHE_DIR=str(tmp_path))
    assert "compil" not in first.stderr
    assert first.stdout == python(script).stdout


@pytest.mark.slow
def test_machine_code_takes_over_in_the_middle_of_a_match(tmp_path):
    """The other process compiles one entry point of the match. The rest, which are slow, come ready made."""
    ready = tmp_path / "ready"
    for entry in all_entry_points():
        if entry.function.__name__ != "check_seat":
            entry.compile()
            copy = ready / entry.file.name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(entry.file.path.read_bytes())
    script = f"""
import shutil, sys, psutil
from furball_agents.precompile import all_entry_points, compiling_in_background
from tests.core.random_matches import turns
with compiling_in_background():
    [compiler] = psutil.Process().children()
    compiler.suspend()
    for game in turns(1):
        if game.turn == 2:
            assert "numba" not in sys.modules
            shutil.copytree({str(ready)!r}, {str(tmp_path / "cache")!r}, dirs_exist_ok=True)
            compiler.resume()
            compiler.wait()
            assert all(entry.file.read() for entry in all_entry_points())
        print(game.heard_events())
assert "numba" in sys.modules
"""
    first = python(script, FURBALL_CACHE_DIR=str(tmp_path / "cache"))
    assert first.stderr == ""
    usual = "from tests.core.random_matches import turns\nfor game in turns(1): print(game.heard_events())"
    assert first.stdout == python(usual).stdout
