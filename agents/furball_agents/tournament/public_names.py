"""Gives entrants the names that others may see, which leave out the organiser's folders and variables."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import PurePath

from furball_agents.pilots.spec import EXEC_PREFIX, MANIFEST
from furball_agents.tournament.records import StoredConfig

MAX_PATH_PARTS = 3
# `split_team` needs the entrants' files, and a report is made without them. The C++ in a path does not split.
TEAM_SEPARATOR = re.compile(r"(?<!\+)\+(?!\+)")
BRACKETED_PATH = re.compile(r"(?<=\()[~.]*/[^()]*(?=\))")
ASSIGNMENT = re.compile(r"\w+=")


def public_specs(specs: Collection[str]) -> dict[str, str]:
    """Map each spec to a distinct one, whose paths are cut to the fewest last parts that tell it apart."""
    shortened: dict[str, str] = {}
    for depth in range(1, MAX_PATH_PARTS + 1):
        candidates = {spec: shorten_spec(spec, depth) for spec in specs}
        uses = Counter(candidates.values())
        shortened = {spec: short for spec, short in candidates.items() if uses[short] == 1} | shortened
    return _numbered({spec: shortened.get(spec) or shorten_spec(spec) for spec in specs})


def public_names(names: Mapping[str, str]) -> dict[str, str]:
    """Map each entrant's name, given by its spec, to a distinct name with any spec in it shortened."""
    specs = public_specs(names)
    return _numbered({name: _shorten_name(name, spec, specs[spec]) for spec, name in names.items()})


def _shorten_name(name: str, spec: str, public_spec: str) -> str:
    # The path that tells two bots of one name apart may be spelled as it was for another entrant.
    name = BRACKETED_PATH.sub(lambda found: found[0] if found[0] == spec else shorten_spec(found[0]), name)
    return replace_spec(name, spec, public_spec)


def public_names_by_number(config: StoredConfig) -> dict[int, str]:
    names = public_names({entrant.pilot: entrant.name for entrant in config.entrants.values()})
    return {number: names[entrant.name] for number, entrant in config.entrants.items()}


def replace_spec(text: str, spec: str, public_spec: str) -> str:
    """Shorten a spec wherever it, or one of its team's pilots, appears in a text."""
    short = {part.strip(): shorten_spec(part) for part in TEAM_SEPARATOR.split(spec) if part.strip()}
    short[spec] = public_spec
    longest_first = sorted(short, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: short[found[0]], text)


def shorten_spec(spec: str, depth: int = 1) -> str:
    """Cut each path in a spec to its last `depth` parts, and drop the variables that a command sets."""
    return "+".join(_shorten_pilot(part.strip(), depth) for part in TEAM_SEPARATOR.split(spec))


def _shorten_pilot(spec: str, depth: int) -> str:
    if not spec.startswith(EXEC_PREFIX):
        return _shorten_path(spec, depth)
    command = spec.removeprefix(EXEC_PREFIX)
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()[:1]
    return EXEC_PREFIX + " ".join(_shorten_path(word, depth) for word in words if not ASSIGNMENT.match(word))


def _shorten_path(text: str, depth: int) -> str:
    path = PurePath(text.removesuffix(f"/{MANIFEST}"))
    return "/".join(path.relative_to(path.anchor).parts[-depth:]) or text


def _numbered(labels: dict[str, str]) -> dict[str, str]:
    """Add a number to each label that is shared. The order of `labels` makes no difference."""
    uses, taken, result = Counter(labels.values()), set(labels.values()), dict(labels)
    for key in sorted(key for key, label in labels.items() if uses[label] > 1):
        numbered = (f"{labels[key]} #{number}" for number in range(1, len(taken) + 2))
        result[key] = next(label for label in numbered if label not in taken)
        taken.add(result[key])
    return result
