"""This code is cached under its own sources and the environment's."""

from pathlib import Path

from furball.rules.compiler import Compiler
from furball_agents.envs.compiled.compiler import ENVIRONMENT

POLICIES = Compiler(Path(__file__).parent.glob("*.py"), base=ENVIRONMENT)
compiled = POLICIES.compiled
entry_point = POLICIES.entry_point
