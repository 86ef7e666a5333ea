"""The wheel of `make wheel` carries the machine code, and an ordinary build compiles nothing."""

import os
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def build(folder, **variables):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def test_an_ordinary_build_is_for_any_platform_and_compiles_nothing(tmp_path):
    wheel = build(tmp_path, FURBALL_CACHE_DIR=str(tmp_path / "cache"))
    assert wheel.name.endswith("-py3-none-any.whl")
    assert list(tmp_path.iterdir()) == [wheel]


@pytest.mark.slow
def test_a_wheel_with_machine_code_leaves_nothing_to_compile(tmp_path):
    wheel, site = build(tmp_path, HATCH_BUILD_HOOK_ENABLE_CUSTOM="true"), tmp_path / "site"
    assert f"-cp3{sys.version_info.minor}-" in wheel.name and not wheel.name.endswith("-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    [metadata] = site.glob("*.dist-info/METADATA")
    for library in ("numba", "llvmlite"):
        assert f"Requires-Dist: {library}=={version(library)}\n" in metadata.read_text("utf-8")

    user = {"PYTHONPATH": str(site), "FURBALL_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_BOUNDSCHECK": "0"}
    for arguments in (["compile"], ["match", "search", "trained", "--scenario", "duel"]):
        command = [sys.executable, "-m", "furball_cli", *arguments]
        subprocess.run(command, cwd=tmp_path, env=os.environ | user, check=True)
    assert not (tmp_path / "cache").exists()
