"""Compiled pilots are cached under their own sources and the core's."""

from pathlib import Path

from furball.rules.compiler import CORE, Compiler

SCRIPTED = Compiler(Path(__file__).parent.rglob("*.py"), base=CORE)
compiled = SCRIPTED.compiled
inlined = SCRIPTED.inlined
entry_point = SCRIPTED.entry_point
