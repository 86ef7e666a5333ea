"""The cache of machine code never serves old rules."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from furball import limits, rules
from furball.rules.compiler import CORE_SOURCES, Compiler

MODULES = {
    "tiny": """
from pathlib import Path
from furball.rules.compiler import Compiler
TINY = Compiler(Path(__file__).parent.glob("*.py"))
""",
    "callee": """
from tiny import TINY
@TINY.compiled
def bonus():
    return 1
""",
    "caller": """
from callee import bonus
from tiny import TINY
@TINY.entry_point
def score(values, index):
    return values[index] + bonus()
""",
}
# The slice keeps the stray index inside memory that the array owns.
SCRIPT = """
import numpy
from caller import score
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
    for name, text in MODULES.items():
        (tmp_path / f"{name}.py").write_text(text)
    return sorted(tmp_path.glob("*.py"))


def test_the_key_follows_every_source_in_any_order(sources, tmp_path):
    folders = [Compiler(sources).folder]
    assert (Compiler(reversed(sources)).folder, folders[0].parent) == (folders[0], tmp_path / "cache")
    for source in sources:
        source.write_text(source.read_text() + "# edited\n")
        folders.append(Compiler(sources).folder)
    assert len(set(folders)) == 4


def test_the_key_follows_the_bounds_flag(sources, monkeypatch):
    before = Compiler(sources).folder
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert Compiler(sources).folder != before


def test_the_key_follows_that_of_its_base(sources):
    own, base = sources[:1], sources[1:]
    before = Compiler(own, Compiler(base)).folder
    base[0].write_text("# edited\n")
    assert Compiler(own, Compiler(base)).folder != before


def test_the_cores_key_covers_all_of_the_rules_and_their_limits():
    assert set(CORE_SOURCES) >= {*Path(rules.__file__).parent.rglob("*.py"), Path(limits.__file__)}


def test_other_users_of_numba_keep_their_cache_folder(sources):
    before = numba.config.CACHE_DIR
    Compiler(sources).entry_point(lambda: 1)
    assert before == numba.config.CACHE_DIR


def test_code_is_reused_until_a_callee_in_another_file_or_the_bounds_flag_changes(sources, tmp_path):
    def run(bounds):
        env = os.environ | {"NUMBA_DISABLE_JIT": "0", "NUMBA_BOUNDSCHECK": bounds}
        done = subprocess.run(
            [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        return done.stdout.strip() or done.stderr

    assert [run("0"), run("0")] == ["1 compiled", "1 cached"]
    (tmp_path / "callee.py").write_text(MODULES["callee"].replace("return 1", "return 20"))
    assert [run("0"), run("1")] == ["20 compiled", "refused compiled"]
