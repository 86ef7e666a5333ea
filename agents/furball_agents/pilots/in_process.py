"""Loading the pilots that fly in this process: built-in ones, policy files and users' Python classes."""

import hashlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from furball import PilotError
from furball_agents.pilots.driver import describe_failure
from furball_agents.pilots.neural.saved_policy import SavedPolicy
from furball_agents.pilots.registry import BUILT_IN_PILOTS, PilotFactory
from furball_agents.pilots.spec import PilotKind, PilotSpec, resolve_pilot_file
from furball_agents.pilots.warm_up import warm_up


def load_in_process(spec: PilotSpec) -> PilotFactory:
    """Return the factory of a built-in pilot, a policy file or a Python class."""
    if spec.kind == PilotKind.PYTHON:
        return load_python_pilot(spec.path, spec.class_name)
    factory = SavedPolicy(spec.path) if spec.kind == PilotKind.POLICY else BUILT_IN_PILOTS[spec.text].factory
    if isinstance(factory, SavedPolicy):
        warm_up([factory])  # so that a bad file is refused before any match, and no turn waits
    return factory


def load_python_pilot(path: Path, class_name: str) -> PilotFactory:
    """Import a user's file and return its pilot class.

    With no `class_name`, the file must define exactly one class that has an `order` method.
    """
    module = _import_file(path)
    pilots = {name: found for name, found in vars(module).items() if _is_pilot_class(found)}
    own = [name for name, found in pilots.items() if found.__module__ == module.__name__]
    if not class_name and len(own) == 1:
        class_name = own[0]
    if class_name not in pilots:
        wanted = f"no class {class_name!r} with an order(view) method" if class_name else "no one clear pilot"
        found = ", ".join(own) or f"none. If it reads and writes JSON lines, name it 'exec:python3 {path}'"
        raise PilotError(f"{path} has {wanted}; its pilots are: {found}")
    factory: PilotFactory = pilots[class_name]
    return factory


def _is_pilot_class(found: object) -> bool:
    return isinstance(found, type) and callable(getattr(found, "order", None))


def _import_file(path: Path) -> ModuleType:
    source = resolve_pilot_file(path)
    # The module is named by its whole path, since two users' files may both be called bot.py.
    name = "furball_pilot_" + hashlib.sha256(bytes(source)).hexdigest()[:12]
    spec = importlib.util.spec_from_file_location(name, source)
    if spec is None or spec.loader is None:
        raise PilotError(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if (folder := str(source.parent)) not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise PilotError(f"{path} failed to load: {describe_failure(error)}") from error
    return module
