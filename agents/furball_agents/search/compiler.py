"""The search is cached apart from the scripted pilots, so that only those who use it compile it."""

from pathlib import Path

from furball.rules.compiler import Compiler
from furball_agents.scripted.compiler import SCRIPTED

SEARCH = Compiler(Path(__file__).parent.glob("*.py"), base=SCRIPTED)
compiled = SEARCH.compiled
entry_point = SEARCH.entry_point
