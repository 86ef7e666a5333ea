"""A server's options: from flags, then FURBALL_* variables, then a TOML file."""

import difflib
import os
import re
import shlex
import sys
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import App, ArgumentCollection, Group, Parameter
from cyclopts.config import Dict, Env

from furball import FurballError, scenario_names
from furball.files import TomlKeyError, errors_in_file, reading_toml
from furball.text import suggest

PREFIX = "FURBALL_"
MAX_CONFIG_KIB = 64
PATH_KEYS = ("data", "access_file", "tls_cert", "tls_key")
MISSPELLING_SIMILARITY = 0.75  # of an unknown variable to an option's, for it to be reported

ACCESS = Parameter(group=Group("Who gets in", sort_key=1))
MATCHES = Parameter(group=Group("Matches", sort_key=2))
LADDER = Parameter(group=Group("Ladder", sort_key=3))
LIMITS = Parameter(group=Group("Limits", sort_key=4))


@Parameter(name="*", negative_iterable=())
@dataclass(kw_only=True)
class DataOptions:
    """The options that `serve`, `token` and `backup` share."""

    config: Path | None = None
    """A TOML file of options. Flags and FURBALL_* variables outrank it."""
    data: Path | None = None
    """The folder of the journal and access tokens. Default: the user's data folder."""
    access_file: Path | None = None
    """The access tokens, if several nodes share them. Default: access.sqlite in the data folder."""


@Parameter(name="*", negative_iterable=())
@dataclass(kw_only=True)
class ServeOptions(DataOptions):
    """The options of `furball serve`. None leaves a setting at the server's default."""

    host: str = "127.0.0.1"
    """The address to listen on. The default is reachable from this machine only."""
    port: int = 8765
    """The port to listen on. 0 picks a free one and, with no --data, keeps nothing."""
    node: int = 1
    """This server's number among several behind one proxy."""
    open: Annotated[bool, ACCESS] = False
    """Let anyone create matches, with no access token."""
    behind_proxy: Annotated[bool, ACCESS] = False
    """Take clients' addresses from X-Forwarded-For, and trust nobody for being on this machine."""
    origins: Annotated[list[str], ACCESS] = field(default_factory=list)
    """Another site whose pages may connect, such as https://example.org. It may be repeated."""
    tls_cert: Annotated[Path | None, ACCESS] = None
    """Serve wss and https with this PEM certificate chain."""
    tls_key: Annotated[Path | None, ACCESS] = None
    """Its private key, if that is in another file."""
    fill: Annotated[str | None, MATCHES] = None
    """The pilot of empty and late seats, where a match names none."""
    wingman: Annotated[str | None, MATCHES] = None
    """The pilot of a player's AI teammates, where a match names none. Default: --fill, or champion."""
    pilots: Annotated[dict[str, str], MATCHES] = field(default_factory=dict)
    """Offer a pilot of your own: --pilots.ace bot.py:Ace."""
    scenarios: Annotated[dict[str, str], MATCHES] = field(default_factory=dict)
    """Offer a scenario of your own: --scenarios.raid raid.toml."""
    turn_seconds: Annotated[float | None, MATCHES] = None
    """The turn clock of a match that names none; 0 is no clock. Default: 60."""
    pilot_seconds: Annotated[float | None, MATCHES] = None
    """A pilot's time for one order. Default: 10."""
    quick_seconds: Annotated[float | None, MATCHES] = None
    """How long a quick match waits for people. Default: 5."""
    idle_seconds: Annotated[float | None, MATCHES] = None
    """How long a match stays in memory with nobody connected. Default: 3600."""
    keep_days: Annotated[float | None, MATCHES] = None
    """How long finished matches and their replays are kept. Default: 0, which is for ever."""
    seed: Annotated[int | None, MATCHES] = None
    """Make the dice predictable, for tests and benchmarks only."""
    ladder: Annotated[bool, LADDER] = True
    """Hold rated matches, on node 1."""
    ladder_scenario: Annotated[str | None, LADDER] = None
    """A one-on-one scenario of this server. Each has standings of its own. Default: duel."""
    ladder_turn_seconds: Annotated[float | None, LADDER] = None
    """The turn clock of a rated match. Default: 45."""
    ladder_bank_seconds: Annotated[float | None, LADDER] = None
    """Each side's extra time, for the whole match. Default: 120."""
    ladder_wait_seconds: Annotated[float | None, LADDER] = None
    """How long one waits for a rival before meeting a built-in pilot. Default: 5."""
    frame_bytes: Annotated[int | None, LIMITS] = None
    """The largest frame that a client may send. Default, and the most: 61439."""
    messages_per_second: Annotated[int | None, LIMITS] = None
    """Of one connection; 0 is no limit. Default: 2000."""
    matches_per_minute: Annotated[int | None, LIMITS] = None
    """New matches of one address; 0 is no limit. Default: 300."""
    guesses_per_minute: Annotated[int | None, LIMITS] = None
    """Wrong passwords of one address; 0 is no limit. Default: 10."""
    max_connections: Annotated[int | None, LIMITS] = None
    """In all. Default: 10000."""
    max_connections_per_address: Annotated[int | None, LIMITS] = None
    """0 is no limit. Default: 64."""
    max_matches: Annotated[int | None, LIMITS] = None
    """Open matches in all. Default: 10000."""
    max_matches_per_client: Annotated[int | None, LIMITS] = None
    """Open matches that one access token or address created. Default: 100."""
    backlog_bytes: Annotated[int | None, LIMITS] = None
    """How many unread bytes a connection may have before it is closed. Default: 4194304."""


KEYS = [option.name for option in fields(ServeOptions) if option.name != "config"]


def read_config(path: Path) -> dict[str, Any]:
    """Read and check a config file. Its paths, which are relative to it, are returned absolute."""
    with (
        errors_in_file(path, FurballError),
        reading_toml(path.expanduser(), MAX_CONFIG_KIB, "a config file") as typed,
    ):
        table = _normalize_keys(typed)
        msgspec.convert(table, ServeOptions, dec_hook=_path)
    return _with_absolute_paths(table, path.expanduser().absolute().parent)


def _normalize_keys(table: dict[str, Any]) -> dict[str, Any]:
    """Check the keys, and turn their hyphens into underscores."""
    options: dict[str, Any] = {}
    for typed, value in table.items():
        key = typed.replace("-", "_")
        if key not in KEYS:
            raise TomlKeyError(typed, f"unknown key {typed!r}; {suggest(typed, KEYS)}")
        if key in options:
            raise TomlKeyError(typed, f"{key} is given twice")
        if isinstance(value, dict) and (misplaced := [name for name in value if name in KEYS]):
            raise TomlKeyError(typed, f"{misplaced[0]} is an option, so it must come before [{key}]")
        options[key] = value
    return options


def _path(kind: type, value: object) -> Path:
    if not isinstance(value, str) or not value:
        raise TypeError("Expected a path in quotes")
    return Path(value)


def _with_absolute_paths(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    paths = {key: str(folder / Path(table[key]).expanduser()) for key in PATH_KEYS if key in table}
    pilots = {name: _absolute_pilot_spec(spec, folder) for name, spec in table.get("pilots", {}).items()}
    scenarios = {
        name: source if source in scenario_names() else str(folder / Path(source).expanduser())
        for name, source in table.get("scenarios", {}).items()
    }
    return table | paths | {"pilots": pilots, "scenarios": scenarios}


def _absolute_pilot_spec(spec: str, folder: Path) -> str:
    spec = spec.strip()
    if spec.startswith("exec:"):
        return f"exec:cd {shlex.quote(str(folder))} && {spec.removeprefix('exec:')}"
    path = folder / Path(spec).expanduser()
    in_a_file = re.search(r"(\.py(:\w*)?|\.safetensors|bot\.toml|/.*)$", spec, re.IGNORECASE)
    return str(path) if in_a_file or (path / "bot.toml").is_file() else spec


def _from_file(app: App, commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
    for argument in arguments:
        if argument.name == "--config" and argument.tokens:
            path = Path(argument.tokens[-1].value)
            options = {
                key.replace("_", "-"): value for key, value in read_config(path).items() if value != {}
            }
            source = Dict(options, source=str(path), use_commands_as_keys=False, allow_unknown=True)
            source(app, commands, arguments)


def _refuse_empty(_app: App, _commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
    """Refuse an empty path, as from a shell variable that is not set. It would mean the working folder."""
    for argument in arguments:
        for token in argument.tokens:
            if argument.hint in (Path, Path | None) and not token.value:
                raise FurballError(f"{token.keyword} is empty: give a path, or leave it out")


def warn_of_misspelt_variables() -> None:
    """Warn of variables that nearly name an option. It is no error, as other programs set FURBALL_* too."""
    known = [key.upper() for key in (*KEYS, "config")]
    for name in sorted(name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)):
        near = difflib.get_close_matches(name, known, n=1, cutoff=MISSPELLING_SIMILARITY)
        if near and name not in known:
            print(f"furball: {PREFIX + name!r} is ignored; did you mean {PREFIX}{near[0]}?", file=sys.stderr)


OPTION_SOURCES = (Env(PREFIX, command=False, show=False), _refuse_empty, _from_file)
