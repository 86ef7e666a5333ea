"""The build hook that `make wheel` turns on. It puts the machine code for this platform into the wheel."""

import importlib.metadata
import os
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MachineCodeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # The wheel is for users, whatever the builder has set for debugging.
        for name in [name for name in os.environ if name.startswith("NUMBA_")]:
            del os.environ[name]
        sys.path[:0] = [str(Path(self.root, package).parent) for package in self.build_config.packages]
        from furball.jit.cache import BUNDLED
        from furball_agents.precompile import all_entry_points, compile_all

        compile_all()
        folder = BUNDLED.relative_to(Path(self.root, "core")).as_posix()
        for entry in all_entry_points():
            build_data["force_include"][str(entry.file.path)] = f"{folder}/{entry.file.name}"
        # Machine code loads only with the versions that made it.
        pins = [f"{name}=={importlib.metadata.version(name)}" for name in ("numba", "llvmlite")]
        build_data["dependencies"] += pins
        build_data.update(pure_python=False, infer_tag=True)
