"""Each entry point is compiled once, for one signature, and the cache never gives a wrong result."""

import os
import shutil
import subprocess
import sys

import numba
import numpy as np
import pytest

from furball import Game, load_scenario
from furball.jit import entry_point
from furball.jit.cache import BUNDLED, CacheFile
from furball.rules.record import Array

MODULES = {
    "furball_constant": "BONUS = 1",
    "furball_unused": "",
    "furball_callee": """
from furball.jit import entry_point
from furball_constant import (
    BONUS,
)
@entry_point
def bonus() -> int:
    return BONUS
""",
    "furball_caller": """
from furball.jit import long_entry_point
from furball.rules.record import Array
from furball_callee import bonus
@long_entry_point
def score(values: Array[int], index: int) -> int:
    return values[index] + bonus()
""",
}
# The slice keeps the stray index inside memory that the array owns.
SCRIPT = """
import numpy
import furball_unused
from furball_caller import score
try:
    print(score(numpy.zeros(2, numpy.int64)[:1], 1))
except IndexError:
    print("refused")
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FURBALL_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def sources(tmp_path, cache):
    (folder := tmp_path / "sources").mkdir()
    for name, text in MODULES.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def start(folder, bounds="0", wrapper=(), first=""):
    env = os.environ | {"NUMBA_DISABLE_JIT": "0", "NUMBA_BOUNDSCHECK": bounds}
    command, pipe = [*wrapper, sys.executable, "-B", "-c", first + SCRIPT], subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, env=env, stdout=pipe, stderr=pipe, text=True)


def finish(process):
    """Return what the script printed, then the name of each function that it compiled."""
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return [output.strip(), *(name for name in ("score", "bonus") if f"compiling {name}\n" in errors)]


def run(folder, **options):
    return finish(start(folder, **options))


def test_code_is_reused_until_an_imported_module_or_the_bounds_flag_changes(sources, tmp_path):
    assert run(sources) == ["1", "score", "bonus"]
    (sources / "furball_unused.py").write_text("# edited")
    assert run(shutil.copytree(sources, tmp_path / "another install")) == ["1"]
    (sources / "furball_caller.py").write_text(MODULES["furball_caller"] + "# edited")
    assert run(sources) == ["1", "score"]
    (sources / "furball_constant.py").write_text("BONUS = 20")
    assert run(sources) == ["20", "score", "bonus"]
    assert run(sources, bounds="1") == ["refused", "score", "bonus"]


def test_code_from_a_changed_constant_or_a_reloaded_module_reaches_no_other_process(sources):
    assert run(sources, first="import furball_callee; furball_callee.BONUS = 5")[0] == "5"
    reload = """
import importlib, pathlib, furball_callee
source = pathlib.Path("furball_callee.py")
source.write_text(source.read_text().replace("return BONUS", "return 7"))
importlib.reload(furball_callee)
"""
    assert run(sources, first=reload)[0] == "7"
    (sources / "furball_callee.py").write_text(MODULES["furball_callee"])
    assert run(sources) == ["1", "score", "bonus"]


def test_processes_share_one_compile_and_a_read_only_machine_runs_what_is_cached(sources):
    outputs = [finish(process) for process in [start(sources) for _ in range(3)]]
    assert sorted(word for output in outputs for word in output) == ["1", "1", "1", "bonus", "score"]
    read_only = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--remount-ro", "/dev"]
    assert run(sources, wrapper=read_only) == ["1"]
    (sources / "furball_constant.py").write_text("BONUS = 20")
    assert run(sources, wrapper=read_only) == ["20", "score", "bonus"]


def test_nothing_is_cached_elsewhere_when_the_cache_folder_cannot_be_made(sources, cache):
    cache.write_text("a file")
    assert run(sources) == ["1", "score", "bonus"]
    assert sorted(path.stem for path in sources.iterdir()) == sorted(MODULES)


def test_a_user_with_no_home_has_the_installs_own_cache(monkeypatch):
    for variable in ("FURBALL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert CacheFile(start).path.is_relative_to(BUNDLED)


@pytest.mark.parametrize("damage", ["empty", "cut", "changed", "another's"])
def test_a_damaged_file_counts_as_none_and_is_replaced(cache, damage):
    file, other = CacheFile(start), CacheFile(finish)
    assert file.write(b"code") and other.write(b"code")
    whole = file.path.read_bytes()
    damaged = {"empty": b"", "cut": whole[:-1], "changed": whole[:-1] + b"!"}
    file.path.write_bytes(damaged.get(damage, other.path.read_bytes()))
    assert file.read() is None
    assert file.write(b"code") and file.read() == b"code"


def first_item(values: Array[int], offset: int) -> int:
    return values[0] + offset


def test_an_entry_point_has_one_signature_and_leaves_numbas_settings_alone(cache, capsys):
    settings = dict(vars(numba.config))
    compiled, values = entry_point(first_item), np.ones(4, np.int64)
    assert [compiled(values, offset) for offset in (1, np.int32(2), True)] == [2, 3, 2]
    for other in (values.astype(np.int32), values[::2], values.reshape(2, 2)):
        with pytest.raises(TypeError):
            compiled(other, 1)
    assert capsys.readouterr().err.count("compiling first_item") == 1
    assert vars(numba.config) == settings


def test_a_users_own_numba_code_runs_beside_ours():
    game = Game(load_scenario("duel"), 1)
    assert numba.njit(lambda count: np.arange(count).sum())(4) == 6
    assert game.view("blue-1").turn == 1
