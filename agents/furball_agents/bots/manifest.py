"""Reads and checks the bot.toml in a bot's folder."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from furball import PilotError
from furball.files import errors_in_file, read_toml
from furball.text import printable, suggest
from furball_agents.pilots.spec import MANIFEST

MANIFEST_FORMAT = 1
MAX_MANIFEST_KIB = 16
MAX_NAME_CHARACTERS = 64
ZERO_WIDTH_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # in some emoji and words; dropped from names


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The contents of a bot.toml."""

    format: int = MANIFEST_FORMAT
    name: str = ""  # if empty, the folder's name is used
    build: str = ""  # a shell command
    run: str  # a shell command
    ignore: list[str] = []  # patterns of files that are not part of the bot


def read_manifest(folder: Path) -> Manifest:
    """Read a folder's bot.toml, or raise a PilotError that says what is wrong with it."""
    path = folder / MANIFEST
    if not path.is_file():
        nested = min(folder.glob(f"*/{MANIFEST}"), default=None)  # common in an unpacked archive
        advice = f"there is one in {nested.parent}" if nested else "`furball bot new` writes one"
        raise PilotError(printable(f"the folder {folder} has no {MANIFEST}; {advice}"))
    with errors_in_file(path, PilotError):
        manifest = _parse(read_toml(path, MAX_MANIFEST_KIB, f"a {MANIFEST}"))
        name = _clean_name(manifest.name) or printable(folder.resolve().name)
    return replace(manifest, name=name, build=manifest.build.strip(), run=manifest.run.strip())


def _parse(table: dict[str, Any]) -> Manifest:
    # The format is checked first, since a newer format's keys would be taken for misspellings.
    if (version := table.get("format", MANIFEST_FORMAT)) != MANIFEST_FORMAT:
        raise ValueError(f"has format {version!r}, and this Furball reads `format = {MANIFEST_FORMAT}`")
    for key in table:
        if key not in Manifest.__struct_fields__:
            raise ValueError(f"unknown key {key[:80]!r}; {suggest(key, Manifest.__struct_fields__)}")
    manifest = msgspec.convert({"run": ""} | table, Manifest)
    if not manifest.run.strip():
        raise ValueError('needs the command that starts the bot, such as run = "node bot.js"')
    if "\0" in manifest.run + manifest.build:
        raise ValueError("a command cannot hold a NUL character")
    return manifest


def _clean_name(typed: str) -> str:
    name = " ".join(typed.translate(ZERO_WIDTH_JOINERS).split())  # pasted text has other kinds of space
    if len(name) > MAX_NAME_CHARACTERS:
        raise ValueError(f"the name has {len(name)} characters, and the most is {MAX_NAME_CHARACTERS}")
    for character in name:
        if not character.isprintable():
            raise ValueError(f"the name holds U+{ord(character):04X}, which is not printable")
    return name
