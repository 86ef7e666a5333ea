"""Pilots in a user's own Python file."""

import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from furball import Pilot, PilotError
from furball_agents.pilots.spec import pilot_file


def load_python_pilot(path: Path, class_name: str) -> Callable[[], Pilot]:
    """Without a `class_name`, the file must define exactly one class with an `order` method."""
    module = _import_file(path)
    pilots = {name: found for name, found in vars(module).items() if _is_pilot_class(found)}
    own = [name for name, found in pilots.items() if found.__module__ == module.__name__]
    if not class_name and len(own) == 1:
        class_name = own[0]
    if class_name not in pilots:
        wanted = f"no class {class_name!r} with an order(view) method" if class_name else "no one clear pilot"
        found = ", ".join(own) or f"none. If it reads and writes JSON lines, name it 'exec:python3 {path}'"
        raise PilotError(f"{path} has {wanted}; its pilots are: {found}")
    factory: Callable[[], Pilot] = pilots[class_name]
    return factory


def _is_pilot_class(found: object) -> bool:
    return isinstance(found, type) and callable(getattr(found, "order", None))


def _import_file(path: Path) -> ModuleType:
    source = pilot_file(path)
    # Named by its whole path, since two users' files may both be called bot.py.
    name = "furball_pilot_" + hashlib.sha256(bytes(source)).hexdigest()[:12]
    spec = importlib.util.spec_from_file_location(name, source)
    if spec is None or spec.loader is None:
        raise PilotError(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # so that it can import its neighbours
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise PilotError(f"{path} failed to load: {describe_failure(error)}") from error
    return module


def describe_failure(error: BaseException) -> str:
    """One line for an exception from a user's code, with the place that raised it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__)[1:] if not f.filename.startswith("<")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return " ".join(f"{type(error).__name__}: {error}{place}".split())
