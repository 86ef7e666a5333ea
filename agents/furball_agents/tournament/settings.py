"""What a tournament is asked to be, by flags or by a TOML file."""

import glob
import hashlib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from furball import FurballError
from furball.text import suggest
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.errors import TournamentError

FILE_FORMAT = 1
MAX_FILE_KIB = 256
MAX_ENTRANTS = 500
MAX_GAMES = 10**9
MAX_WORKERS = 1_024
SEED_BITS = 128
OTHER_KEYS = {"scenario": "scenarios", "pilots": "entrants"}  # as the flags and the help have them
LISTS = ("entrants", "gauntlet", "scenarios")


class Settings(Struct, frozen=True, kw_only=True):
    entrants: list[str] = []
    gauntlet: list[str] = []  # challengers: each meets every entrant, and nobody else meets
    scenarios: list[str] = msgspec.field(default_factory=lambda: ["dogfight"])
    games: int = 100  # for each pairing, over all the scenarios
    seed: int | None = None
    out: str | None = None
    workers: int | None = None
    cluster: str | None = None
    limits: BotLimits = BotLimits()
    file: Path | None = None  # that the entrants were read from; their paths are relative to it

    def __post_init__(self) -> None:
        for name, most in (("games", MAX_GAMES), ("workers", MAX_WORKERS)):
            if (count := getattr(self, name)) is not None and not 1 <= count <= most:
                raise TournamentError(f"{name} must be from 1 to {most:,}")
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
        """By default one that follows from the command, so that the same command resumes."""
        if self.out is not None:
            return Path(self.out).expanduser()
        asked = sorted(self.entrants), sorted(self.gauntlet), sorted(self.scenarios), self.seed
        return Path(f"tournament-{hashlib.sha256(ascii(asked).encode()).hexdigest()[:8]}")


KEYS = [key for key in Settings.__struct_fields__ if key not in ("limits", "file")]
KEYS += BotLimits.__struct_fields__


def make_settings(flags: Mapping[str, Any], file: Path | None = None) -> Settings:
    """`flags` has the file's keys, and outranks it."""
    if file is None:
        return _settings(flags)
    table = _read(file)
    if not table.keys() & {"entrants", "gauntlet"}:
        return _settings(table | dict(flags))
    if flags.keys() & {"entrants", "gauntlet"}:
        raise TournamentError(f"{file} names the entrants, so the command cannot name any")
    return msgspec.structs.replace(_settings(table | dict(flags)), file=file.absolute())


def _settings(table: Mapping[str, Any]) -> Settings:
    limits = {key: value for key, value in table.items() if key in BotLimits.__struct_fields__}
    own = {key: value for key, value in table.items() if key not in limits}
    return msgspec.convert(own | {"limits": msgspec.convert(limits, BotLimits)}, Settings)


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            saved = file.read(MAX_FILE_KIB * 1024 + 1)
        if len(saved) > MAX_FILE_KIB * 1024:
            raise ValueError(f"is over {MAX_FILE_KIB} KiB, the limit for a tournament file")
        table = _by_key(tomllib.loads(saved.decode("utf-8-sig")))
        _settings(table)
        return _anchored(table, path)
    except OSError as error:
        raise TournamentError(f"{path}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise TournamentError(f"{path}: is not UTF-8; save the file as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise TournamentError(f"{path}: not valid TOML: {error}") from error
    except (ValueError, RecursionError, msgspec.ValidationError, FurballError) as error:
        raise TournamentError(f"{path}: {error}".replace("`$.", "`").replace(" | null", "")) from error


def _by_key(typed: dict[str, Any]) -> dict[str, Any]:
    # First, since a newer format's keys would be taken for misspellings.
    if str(version := typed.pop("format", FILE_FORMAT)) != str(FILE_FORMAT):
        raise ValueError(f"has format {version!r}, and this Furball reads format {FILE_FORMAT}")
    table: dict[str, Any] = {}
    for word, value in typed.items():
        key = OTHER_KEYS.get(word, word.replace("-", "_"))
        if key not in KEYS:
            raise ValueError(f"unknown key {word[:80]!r}; {suggest(word, KEYS)}")
        if key in table:
            raise ValueError(f"{key} is given twice")
        table[key] = [value] if key in LISTS and isinstance(value, str) else value
    if isinstance(seed := table.get("seed"), str) and seed.isdecimal():
        table["seed"] = int(seed)  # as a report has it, since TOML's own integers stop at 64 bits
    return table


def _anchored(table: dict[str, Any], path: Path) -> dict[str, Any]:
    """Entrants stay as typed, for the report, but patterns are expanded as a shell would."""
    folder, found = path.parent, dict(table)
    found["out"] = str(folder / Path(table.get("out", f"{path.stem}-results")).expanduser())
    if "scenarios" in table:
        found["scenarios"] = [
            str(folder / Path(name).expanduser()) if Path(name).suffix or "/" in name else name
            for name in table["scenarios"]
        ]
    for key in table.keys() & {"entrants", "gauntlet"}:
        found[key] = [spec for typed in table[key] for spec in _expanded(typed, folder)]
    return found


def _expanded(spec: str, folder: Path) -> list[str]:
    is_pattern = "*" in spec and not spec.startswith("exec:")
    found = glob.glob(os.path.expanduser(spec), root_dir=folder) if is_pattern else []  # noqa: PTH111, PTH207
    return sorted(found) or [spec]
