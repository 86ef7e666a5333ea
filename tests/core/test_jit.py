"""The cache of machine code never serves old rules."""

import os
import shutil
import subprocess
import sys

import numba
import pytest

from furball.jit import entry_point

MODULES = {
    "furball_constant": "BONUS = 1",
    "furball_unused": "",
    "furball_callee": """
from furball.jit import compiled
from furball_constant import (
    BONUS,
)
@compiled
def bonus():
    return BONUS
""",
    "furball_caller": """
from furball.jit import entry_point
from furball_callee import bonus
@entry_point
def score(values, index):
    return values[index] + bonus()
""",
}
# The slice keeps the stray index inside memory that the array owns.
SCRIPT = """
import numpy
import furball_unused
from furball_caller import score
values = numpy.zeros(2, numpy.int64)[:1]
try:
    print(score(values, 1), end=" ")
except IndexError:
    print("refused", end=" ")
print("cached" if score.stats.cache_hits else "compiled")
"""


@pytest.fixture
def sources(tmp_path, monkeypatch):
    monkeypatch.setenv("FURBALL_CACHE_DIR", str(tmp_path / "cache"))
    (folder := tmp_path / "sources").mkdir()
    for name, text in MODULES.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def run(folder, bounds="0"):
    env = os.environ | {"NUMBA_DISABLE_JIT": "0", "NUMBA_BOUNDSCHECK": bounds}
    done = subprocess.run(
        [sys.executable, "-B", "-c", SCRIPT], cwd=folder, env=env, capture_output=True, text=True
    )
    return done.stdout.strip() or done.stderr


def test_code_is_reused_until_an_imported_module_or_the_bounds_flag_changes(sources, tmp_path):
    assert run(sources) == "1 compiled"
    (sources / "furball_unused.py").write_text("# edited")
    assert run(shutil.copytree(sources, tmp_path / "another install")) == "1 cached"
    (sources / "furball_constant.py").write_text("BONUS = 20")
    assert [run(sources), run(sources, bounds="1")] == ["20 compiled", "refused compiled"]


def test_nothing_is_cached_elsewhere_when_the_cache_folder_cannot_be_made(sources, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert run(sources) == "1 compiled"
    (sources / "furball_constant.py").write_text("BONUS = 20")
    assert run(sources) == "20 compiled"


def test_other_users_of_numba_keep_their_cache_settings(sources):
    before = numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES
    entry_point(lambda: 1)
    assert before == (numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES)
