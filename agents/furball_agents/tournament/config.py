"""A tournament's settings, from command-line flags and a TOML file."""

import glob
import hashlib
import os
import secrets
from collections.abc import Mapping
from datetime import date, time
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from furball import Scenario, load_scenario
from furball.files import TomlKeyError, errors_in_file, reading_toml
from furball.text import suggest
from furball_agents.bots.limits import BotLimits
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.spec import EXEC_PREFIX
from furball_agents.scenario_digest import scenario_digest
from furball_agents.tournament.cluster_address import check_cluster_address
from furball_agents.tournament.contest_settings import ContestSettings
from furball_agents.tournament.errors import TournamentError

FILE_FORMAT = 1
MAX_FILE_KIB = 256
MAX_ENTRANTS = 500
MAX_GAMES = 10**9
MAX_WORKERS = 1_024
SEED_BITS = 128
# The words that the flags and the help use, and a common spelling.
KEY_ALIASES = {"scenario": "scenarios", "pilots": "entrants", "timezone": "time_zone"}
ENTRANT_KEYS = {"entrants", "gauntlet"}
LIST_KEYS = {*ENTRANT_KEYS, "scenarios", "allow_read"}


class TournamentConfig(Struct, frozen=True, kw_only=True):
    """What the user asked for."""

    entrants: list[str] = []
    gauntlet: list[str] = []  # challengers: if there are any, each meets every entrant, and no others meet
    scenarios: list[str] = msgspec.field(default_factory=lambda: ["dogfight"])
    games: int = 100  # for each pairing, over all the scenarios
    seed: int | None = None
    out: str | None = None
    workers: int | None = None
    cluster: str | None = None
    insecure_cluster: bool = False
    limits: BotLimits = BotLimits()
    contest: ContestSettings = ContestSettings()  # only a hosted contest uses these
    file: Path | None = None  # set if the entrants came from a file, since their paths are relative to it
    settings_file: Path | None = None  # set if there is any file; it may hold the seed, so no bot gets it

    def __post_init__(self) -> None:
        for name, maximum in (("games", MAX_GAMES), ("workers", MAX_WORKERS)):
            if (count := getattr(self, name)) is not None and not 1 <= count <= maximum:
                raise TournamentError(f"{name} must be from 1 to {maximum:,}")
        if self.seed is not None and not 0 <= self.seed < 2**SEED_BITS:
            raise TournamentError(f"seed must be a whole number from 0, of at most {SEED_BITS} bits")
        if len(self.entrants) + len(self.gauntlet) > MAX_ENTRANTS:
            raise TournamentError(f"a tournament takes at most {MAX_ENTRANTS} entrants")
        if not self.scenarios:
            raise TournamentError("scenarios is empty: name one, or leave it out")
        if self.out == "":
            raise TournamentError("out is empty: give a folder, or leave it out")

    @property
    def folder(self) -> Path:
        """The results folder. By default it is named from the command, so that the same command resumes."""
        if self.out is not None:
            return Path(self.out).expanduser()
        identity = sorted(self.entrants), sorted(self.gauntlet), sorted(self.scenarios), self.seed
        return Path(f"tournament-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:8]}")

    def cluster_address(self) -> str | None:
        """The scheduler's full address, if there is one. Raises TournamentError if it is not safe to use."""
        if self.cluster is None:
            return None
        return check_cluster_address(self.cluster, insecure=self.insecure_cluster)

    def load_scenarios(self) -> list[Scenario]:
        """Load the scenarios. One that is named twice counts once."""
        loaded = map(load_scenario, self.scenarios)
        return list({scenario_digest(scenario): scenario for scenario in loaded}.values())


GROUPS: dict[str, type[Struct]] = {"limits": BotLimits, "contest": ContestSettings}  # flat in a file
FILE_KEYS = [
    key for key in TournamentConfig.__struct_fields__ if key not in (*GROUPS, "file", "settings_file")
]
FILE_KEYS += [key for group in GROUPS.values() for key in group.__struct_fields__]


def random_seed() -> int:
    return secrets.randbits(SEED_BITS)


def make_config(flags: Mapping[str, Any], file: Path | None = None) -> TournamentConfig:
    """Combine flags, which use the file's keys, with a file. A flag overrides the file unless it is None."""
    given = {key: value for key, value in flags.items() if value is not None}
    if file is None:
        return _convert(given)
    table, path = _read_file(file), file.absolute()
    names_entrants = bool(table.keys() & ENTRANT_KEYS)
    if names_entrants and given.keys() & ENTRANT_KEYS:
        raise TournamentError(f"{file} names the entrants, so the command cannot name any")
    config = _convert(table | given)
    return msgspec.structs.replace(config, file=path if names_entrants else None, settings_file=path)


def _convert(table: Mapping[str, Any]) -> TournamentConfig:
    rest = dict(table)
    for name, group in GROUPS.items():
        rest[name] = msgspec.convert(
            {key: rest.pop(key) for key in group.__struct_fields__ if key in rest}, group
        )
    return msgspec.convert(rest, TournamentConfig)


def _read_file(path: Path) -> dict[str, Any]:
    with (
        errors_in_file(path, TournamentError),
        reading_toml(path, MAX_FILE_KIB, "a tournament file") as typed,
    ):
        table = _normalise(typed)
        _convert(table)  # so that a bad value is blamed on the file
        return _resolve_paths(table, path)


def _normalise(typed: dict[str, Any]) -> dict[str, Any]:
    """Check a file's format and keys, and put each key and value in its standard form."""
    # The format is checked first, since a newer format's keys would be taken for misspellings.
    if str(version := typed.pop("format", FILE_FORMAT)) != str(FILE_FORMAT):
        raise TomlKeyError("format", f"has format {version!r}, and this Furball reads format {FILE_FORMAT}")
    table: dict[str, Any] = {}
    for word, value in typed.items():
        key = KEY_ALIASES.get(word, word.replace("-", "_"))
        if key not in FILE_KEYS:
            raise TomlKeyError(word, f"unknown key {word[:80]!r}; {suggest(word, FILE_KEYS)}")
        if key in table:
            raise TomlKeyError(word, f"{key} is given twice")
        table[key] = [value] if key in LIST_KEYS and isinstance(value, str) else value
    if isinstance(seed := table.get("seed"), str) and seed.isdecimal():
        table["seed"] = int(seed)  # a string is allowed, since TOML's own integers stop at 64 bits
    if isinstance(deadline := table.get("deadline"), date | time):
        table["deadline"] = deadline.isoformat()
    return table


def _resolve_paths(table: dict[str, Any], path: Path) -> dict[str, Any]:
    """Make paths relative to the file. Entrants stay as typed, for the report, except that `*` expands."""
    folder, resolved = path.parent, dict(table)
    resolved["out"] = str(folder / Path(table.get("out", f"{path.stem}-results")).expanduser())
    if "scenarios" in table:
        resolved["scenarios"] = [
            str(folder / Path(name).expanduser()) if Path(name).suffix or "/" in name else name
            for name in table["scenarios"]
        ]
    if "allow_read" in table:
        resolved["allow_read"] = [str(folder / Path(name).expanduser()) for name in table["allow_read"]]
    for key in table.keys() & ENTRANT_KEYS:
        resolved[key] = [spec for typed in table[key] for spec in _expand_pattern(typed, folder)]
    return resolved


def _expand_pattern(spec: str, folder: Path) -> list[str]:
    is_pattern = "*" in spec and not spec.startswith(EXEC_PREFIX)
    found = glob.glob(os.path.expanduser(spec), root_dir=folder) if is_pattern else []  # noqa: PTH111, PTH207
    return [f"./{path}" if path.lower() in BUILT_IN_PILOTS else path for path in sorted(found)] or [spec]
