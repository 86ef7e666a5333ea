"""The environment is cached under its own sources, the scripted pilots' and the core's."""

from pathlib import Path

from furball.rules.compiler import Compiler
from furball_agents.scripted.compiler import SCRIPTED

ENVIRONMENT = Compiler(Path(__file__).parent.glob("*.py"), base=SCRIPTED)
compiled = ENVIRONMENT.compiled
inlined = ENVIRONMENT.inlined
entry_point = ENVIRONMENT.entry_point
