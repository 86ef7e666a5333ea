"""Loading the pilots that fly in this process: built-in ones, policy files and users' Python classes."""

import importlib.util
import secrets
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from furball import PilotError
from furball_agents.pilots.driver import describe_failure
from furball_agents.pilots.neural.saved_policy import NetworkPolicy, SavedPolicy
from furball_agents.pilots.registry import BUILT_IN_PILOTS, PilotFactory
from furball_agents.pilots.spec import PilotKind, PilotSpec, parse_spec, resolve_pilot_file
from furball_agents.pilots.warm_up import warm_up

MODULE_PREFIX = "furball_pilot_"


class PilotModules:
    """The files of some Python pilots. Unpickling it imports them, so that their classes can be unpickled."""

    def __init__(self, factories: Iterable[object]) -> None:
        names = {getattr(factory, "__module__", None) or "" for factory in factories}
        self._paths = {
            name: str(sys.modules[name].__file__) for name in names if name.startswith(MODULE_PREFIX)
        }

    def __setstate__(self, saved: dict[str, dict[str, str]]) -> None:
        self._paths = saved["_paths"]
        for name, path in self._paths.items():
            if name not in sys.modules:
                _import_file(Path(path), name)


def load_in_process(spec: PilotSpec) -> PilotFactory:
    """Return the factory of a built-in pilot, a policy file or a Python class."""
    if spec.kind == PilotKind.PYTHON:
        return load_python_pilot(spec.path, spec.class_name)
    factory = SavedPolicy(spec.path) if spec.kind == PilotKind.POLICY else BUILT_IN_PILOTS[spec.text].factory
    if isinstance(factory, NetworkPolicy):
        warm_up([factory])  # so that a bad file is refused before any match, and no turn waits
    return factory


def policy_path(text: str) -> Path:
    """Return the file of a policy, built in or not. Raise PilotError for any other pilot's spec."""
    spec = parse_spec(text)
    if spec.kind == PilotKind.POLICY:
        return spec.path
    if spec.kind == PilotKind.BUILT_IN and isinstance(
        policy := BUILT_IN_PILOTS[spec.text].factory, SavedPolicy
    ):
        return policy.path
    raise PilotError(
        f"{spec.text} has no weights: give a .safetensors file, or a built-in policy such as champion"
    )


def load_python_pilot(path: Path, class_name: str) -> PilotFactory:
    """Import a user's file and return its pilot class.

    With no `class_name`, the file must define exactly one class that has an `order` method.
    """
    # A name of its own for each load: two users' files may both be bot.py, and a file may be loaded twice.
    module = _import_file(path, MODULE_PREFIX + secrets.token_hex(8))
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


def _import_file(path: Path, name: str) -> ModuleType:
    source = resolve_pilot_file(path)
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
