"""Rules for the whole source: no import cycle, and no use of another module's private members."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ("furball", "furball_agents", "furball_server", "furball_clients", "furball_cli")
SOURCES = sorted(path for name in PACKAGES for path in ROOT.glob(f"*/{name}/**/*.py"))
# Documented parts of the standard library, despite the underscore.
PUBLIC = {"_asdict", "_fields", "_make", "_replace", "_exit"}


@pytest.fixture(scope="module")
def imports():
    """Every import counts, including those in functions and under TYPE_CHECKING."""
    return grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)


def test_there_is_no_import_cycle(imports):
    graph = {module: imports.find_modules_directly_imported_by(module) for module in imports.modules}
    try:
        assert len(list(TopologicalSorter(graph).static_order())) >= len(SOURCES)
    except CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


def test_only_one_module_imports_numba(imports):
    for library in ("numba", "llvmlite"):
        assert imports.find_modules_that_directly_import(library) == {"furball.jit.compiler"}


def foreign_private_names(source):
    """Return the private names that a module uses and does not define."""
    defined, used = set(), set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                defined.add(name)
            case ast.Name(id=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(attr=name):
                used.add(name)
            case ast.alias(name=dotted) | ast.ImportFrom(module=str(dotted)):
                used.update(dotted.split("."))
            case ast.Call(func=ast.Name(id="getattr" | "setattr"), args=[_, ast.Constant(value=name), *_]):
                used.add(name)
    return {name for name in used - defined - PUBLIC if name.startswith("_") and not name.endswith("__")}


@pytest.mark.parametrize(
    "source",
    [
        "game._hold()",
        "game._hold = 1",
        "from game import _hold",
        "from game._hold import x",
        "getattr(game, '_hold')",
        "class Mine(Game):\n def play(self): self._hold()",
    ],
)
def test_each_way_to_use_a_private_member_is_found(source):
    assert foreign_private_names(source) == {"_hold"}


def test_no_module_uses_the_private_members_of_another():
    found = {str(path.relative_to(ROOT)): foreign_private_names(path.read_text("utf-8")) for path in SOURCES}
    assert {path: names for path, names in found.items() if names} == {}
