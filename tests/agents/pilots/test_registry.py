import subprocess
import sys

import pytest

from furball.pilot import obeys_commands
from furball_agents import load_pilot
from furball_agents.pilots.registry import BUILT_IN_PILOTS, DEFAULT_PILOT
from furball_agents.pilots.scripted.pilots import script_of
from furball_agents.pilots.warm_up import warm_up


def test_the_registry_and_specs_are_read_without_the_compiler():
    code = """
import sys
from furball_agents.pilots import driver, in_process, registry, spec, warm_up
assert all(pilot.version and pilot.rating for pilot in registry.BUILT_IN_PILOTS.values())
assert spec.parse_spec("Trained").text == "trained"
sys.exit("numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", BUILT_IN_PILOTS)
def test_a_built_in_pilot_loads_by_name_with_its_script(name):
    entry, factory = BUILT_IN_PILOTS[name], load_pilot(name.upper())
    assert factory is entry.factory
    assert script_of(factory).name == (entry.script or "UNSCRIPTED")
    [pilot] = warm_up([factory])
    assert entry.obeys_commands == obeys_commands(factory) == obeys_commands(pilot)


def test_a_subclass_of_a_built_in_pilot_has_no_script():
    class Mine(load_pilot(DEFAULT_PILOT)):
        pass

    assert script_of(Mine).name == "UNSCRIPTED"
