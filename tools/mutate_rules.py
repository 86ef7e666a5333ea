"""Break the rules one place at a time, and see whether tests/core/rules notices.

It loads a copy of core/, uncompiled, and forks for each mutant, so the checkout never changes.
The copy and the verdicts stay in FOLDER: run it again to go on with the mutants that are still alive.
"""

import argparse
import ast
import copy
import gc
import multiprocessing
import os
import re
import shelve
import shutil
import signal
import sys
import time
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parent.parent
KINDS = ("constant", "literal", "comparison", "statement")

# The modules to break, under the test file to try first.
CHAPTERS = {
    "test_01": ["limits"],
    "test_02": ["rules.dice_rolls"],
    "test_03": ["rules.flight", "rules.path", "rules.legality", "rules.orders", "rules.entry_points"],
    "test_04": ["rules.g_forces"],
    "test_05": ["rules.spotting", "rules.maneuver_contest", "rules.attacks"],
    "test_06": ["rules.guns", "rules.armour", "rules.geometry"],
    "test_07": ["rules.damage", "rules.wrecks"],
    "test_08": ["rules.missiles"],
    "test_09": ["rules.ground"],
    "test_10": ["rules.victory", "rules.turn", "rules.censor", "rules.unit_condition", "rules.setup"],
    "test_dice": ["rules.dice"],
}
CHAPTER_OF = {f"furball.{module}": chapter for chapter, modules in CHAPTERS.items() for module in modules}
NOT_RULES = {
    *("RULES_VERSION", "MAX_CREW", "MAX_GUN_GROUPS", "MAX_MISSILE_KINDS", "MAX_MISSILES_CARRIED"),
    *("MAX_ARENA_RADIUS_M", "MAX_LEVEL", "MAX_SPEED", "MAX_TURN_LIMIT"),
}
NEAR_MISS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


@dataclass
class Mutant:
    name: str
    kind: str
    module: str
    line: int
    definition: ast.stmt  # the function or assignment that holds it
    node: ast.AST
    changes: dict[str, object]  # to the node's attributes

    @property
    def owner(self):
        is_function = isinstance(self.definition, ast.FunctionDef)
        return self.definition.name if is_function else "_".join(sorted(assigned(self.definition)))


def breakages(node, in_function):
    """Each way to break one node: its kind, a label, and the changes."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        for value in (node.value + 1,) if in_function else (node.value + 1, node.value - 1):
            yield "literal" if in_function else "constant", f"{node.value} to {value}", {"value": value}
    elif isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            if other := NEAR_MISS.get(type(operator)):
                ops = [*node.ops[:index], other(), *node.ops[index + 1 :]]
                yield "comparison", f"operator {index} to {other.__name__}", {"ops": ops}
    elif isinstance(node, ast.Expr | ast.AugAssign) and not isinstance(node.value, ast.Constant):
        yield "statement", "dropped", {"__class__": ast.Pass}


def find_mutants(module, definition):
    in_function = isinstance(definition, ast.FunctionDef)
    if not in_function and assigned(definition) & NOT_RULES:
        return
    statements = [node for node in ast.walk(definition) if isinstance(node, ast.stmt)]
    for node in ast.walk(definition):
        for kind, label, changes in breakages(node, in_function):
            line = max(each.lineno for each in statements if each.lineno <= node.lineno)
            name = f"{module.rpartition('.')[2]}:{node.lineno}:{node.col_offset} {label}"
            yield Mutant(name, kind, module, line, definition, node, changes)


def assigned(assignment):
    return names_in(assignment.targets[0])


def names_in(tree):
    """Attributes count, as in `limits.EAST_CM`."""
    named = [node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute)]
    return {node.id if isinstance(node, ast.Name) else node.attr for node in named}


class Rules:
    """The loaded copy of the rules, which can be rewritten in memory."""

    def __init__(self):
        self.definitions = [
            (module, statement)
            for module in CHAPTER_OF
            for statement in ast.parse(Path(import_module(module).__file__).read_text("utf-8")).body
            if isinstance(statement, ast.FunctionDef | ast.Assign)
        ]
        self.functions = [each for each in self.definitions if isinstance(each[1], ast.FunctionDef)]
        self.readers = [
            (module, node.lineno, names_in(node))
            for module, function in self.functions
            for node in ast.walk(function)
            if isinstance(node, ast.stmt) and node is not function
        ]

    def places(self, mutant):
        """Where a test must pass to feel the mutant. Empty for limits.py, which the whole core reads."""
        if mutant.kind != "constant":
            return {(mutant.module, mutant.line)}
        names = set() if mutant.module == "furball.limits" else assigned(mutant.definition)
        return {(module, line) for module, line, read in self.readers if read & names}

    def install(self, module, definition):
        scope, made = vars(sys.modules[module]), {}
        exec(compile(ast.Module([definition], []), module, "exec"), scope, made)
        for name, value in made.items():
            if isinstance(definition, ast.FunctionDef):
                scope[name].__code__ = value.__code__
            else:
                self.rebind(name, scope[name], value, definition)

    def rebind(self, name, old, new, definition):
        """Change a constant wherever it was imported, and work out again those that follow from it."""
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith("furball") and vars(module).get(name) is old:
                setattr(module, name, new)
        for module, other in self.definitions:
            if isinstance(other, ast.Assign) and other is not definition and name in names_in(other.value):
                self.install(module, other)

    def trace(self):
        """From now on, each statement that runs adds its module and line to the set returned."""
        ran = set()
        for module, function in copy.deepcopy(self.functions):
            sys.modules[module].note_line = ran.add
            for node in list(ast.walk(function)):
                for field in ("body", "orelse") if isinstance(node, ast.stmt) else ():
                    block = getattr(node, field, [])
                    notes = [ast.parse(f"note_line({(module, each.lineno)})").body[0] for each in block]
                    block[:] = [each for pair in zip(notes, block, strict=True) for each in pair]
            self.install(module, function)
        return ran


def passes(test):
    return not any(report.failed for report in runtestprotocol(test, log=False))


def in_fork(function, *args):
    """What the function returns, or None if its process dies."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(function(*args)))
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        child.join()


def survey(rules, tests):
    """How long each test takes, and which lines it runs."""
    ran, found = rules.trace(), {}
    for test in tests:
        ran.clear()
        began = time.process_time()
        assert passes(test), f"{test.nodeid} fails with no mutant"
        found[test.nodeid] = time.process_time() - began, set(ran)
    return found


def attack(rules, mutant, tests, surveyed, seconds):
    """The test that kills the mutant, if one does in time, and those that passed."""
    for attribute, value in mutant.changes.items():
        setattr(mutant.node, attribute, value)
    rules.install(mutant.module, mutant.definition)
    passed = set()
    for test in tests:
        if time.process_time() > seconds:
            break
        signal.setitimer(signal.ITIMER_PROF, 1 + 10 * surveyed[test.nodeid][0])  # ends a runaway
        if not passes(test):
            return test.nodeid, passed
        passed.add(test.nodeid)
    return None, passed


class Campaign:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, options, store):
        self.options, self.store, self.rules = options, store, Rules()
        self.surveyed = store.get("survey", {})
        self.killers, self.new_tests = set(), set()

    def untried(self, mutant, tests, passed):
        """The tests that reach the mutant, likeliest and quickest first."""
        places, stems = self.rules.places(mutant), [word[:5] for word in mutant.owner.lower().split("_")]

        def cost(test):
            likelihood = 8 if CHAPTER_OF[mutant.module] in test.nodeid else 1
            likelihood *= 5 ** sum(len(stem) > 3 and stem in test.originalname for stem in stems)
            likelihood *= 50 if (mutant.owner, test.originalname) in self.killers else 1
            likelihood *= 20 if test in self.new_tests else 1
            return self.surveyed[test.nodeid][0] / likelihood

        reaching = [test for test in tests if not places or places & self.surveyed[test.nodeid][1]]
        return sorted((test for test in reaching if test.nodeid not in passed), key=cost)

    def judge(self, mutant, tests, may_run):
        killer, passed = self.store.get(mutant.name, (None, set()))
        if may_run and not killer and (untried := self.untried(mutant, tests, passed)):
            outcome = in_fork(attack, self.rules, mutant, untried, self.surveyed, self.options.seconds)
            killer, more = outcome or ("a crash or a runaway", set())
            self.store[mutant.name] = killer, (passed := passed | more)
        if killer:
            self.killers.add((mutant.owner, killer.rpartition("::")[2].partition("[")[0]))
            return "killed"
        if self.untried(mutant, tests, passed):
            return "undecided" if passed else "not run"
        return "survived"

    def pytest_runtestloop(self, session):
        deadline, tests, counts = time.monotonic() + self.options.stop_after, session.items, Counter()
        new = [test for test in tests if test.nodeid not in self.surveyed]
        self.store["survey"] = self.surveyed = self.surveyed | in_fork(survey, self.rules, new)
        self.new_tests = set(new)
        passes(tests[0])  # so that no fork pays for the first imports
        gc.freeze()
        mutants = [mutant for each in self.rules.definitions for mutant in find_mutants(*each)]
        for mutant in sorted(mutants, key=lambda mutant: KINDS.index(mutant.kind)):
            if mutant.kind in self.options.kinds:
                skipped = self.options.skip and re.search(self.options.skip, mutant.name)
                verdict = self.judge(mutant, tests, not skipped and time.monotonic() < deadline)
                counts[mutant.kind, verdict] += 1
                if verdict in ("survived", "undecided"):
                    print(f"{verdict}: {mutant.name} in {mutant.owner}", flush=True)
        for (kind, verdict), count in sorted(counts.items()):
            print(f"{kind}: {count} {verdict}")
        return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a scratch folder; use a new one after changing the rules")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="to spend on one mutant")
    parser.add_argument("--stop-after", type=float, default=float("inf"), help="seconds, in all")
    parser.add_argument("--skip", help="a pattern for the names of mutants to spend no more time on")
    options = parser.parse_args()
    core = options.folder.resolve() / "core"
    if not core.exists():
        shutil.copytree(ROOT / "core", core)
    sys.path.insert(0, str(core))
    os.environ |= {"NUMBA_DISABLE_JIT": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    quick = ["-qs", "--tb=no", "--assert=plain", "--disable-warnings", "-pno:logging", "-pno:cacheprovider"]
    with shelve.open(options.folder / "verdicts") as store:
        return pytest.main([str(ROOT / "tests/core/rules"), *quick], plugins=[Campaign(options, store)])


if __name__ == "__main__":
    sys.exit(main())
