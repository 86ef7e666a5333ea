"""Compiled pilots are cached under their own sources and the core's."""

from pathlib import Path

from furball.rules.compiler import CORE, Compiler

SCRIPTED = Compiler(Path(__file__).parent.glob("*.py"), base=CORE)
compiled = SCRIPTED.compiled
entry_point = SCRIPTED.entry_point
