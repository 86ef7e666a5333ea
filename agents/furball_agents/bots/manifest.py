"""Reads and checks the bot.toml in a bot's folder."""

import os
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from furball import PilotError
from furball.files import TomlKeyError, errors_in_file, readable_name, reading_toml
from furball.text import printable, suggest
from furball.toml_lines import NO_BREAK_SPACES, pasted_character_advice
from furball_agents.pilots.spec import MANIFEST

MANIFEST_FORMAT = 1
MAX_MANIFEST_KIB = 16
MAX_NAME_CHARACTERS = 64
ZERO_WIDTH_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # in some emoji and words; dropped from names
# For people to read. Any other unknown key is refused, since it may be a misspelling of one that matters.
NOTE_KEYS = ("author", "authors", "description", "email", "language", "license", "student", "team", "version")
# In the name of the command's program, where it cannot be meant. Later in a command it may be.
PASTED = re.compile(rf"[\w.+-]*([{NO_BREAK_SPACES}\u201c\u201d])")


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The contents of a bot.toml."""

    format: int = MANIFEST_FORMAT
    name: str = ""  # if empty, the folder's name is used
    build: str = ""  # a shell command
    run: str  # a shell command
    ignore: list[str] = []  # patterns of files that are not part of the bot
    obeys_commands: bool = False


def read_manifest(path: Path, default_name: str, label: Path) -> Manifest:
    """Read a bot.toml, or raise a PilotError that calls it `label` and says what is wrong with it."""
    with errors_in_file(label, PilotError), reading_toml(path, MAX_MANIFEST_KIB, f"a {MANIFEST}") as table:
        manifest = _parse(table)
        name = _clean_name(manifest.name) or printable(readable_name(default_name))
    return replace(manifest, name=name, build=manifest.build.strip(), run=manifest.run.strip())


def _parse(table: dict[str, Any]) -> Manifest:
    # The format is checked first, since a newer format's keys would be taken for misspellings.
    if (version := table.get("format", MANIFEST_FORMAT)) != MANIFEST_FORMAT:
        raise TomlKeyError(
            "format", f"has format {version!r}, and this Furball reads `format = {MANIFEST_FORMAT}`"
        )
    for key in table:
        if key not in Manifest.__struct_fields__ and key.lower() not in NOTE_KEYS:
            raise TomlKeyError(key, f"unknown key {key[:80]!r}; {suggest(key, Manifest.__struct_fields__)}")
    manifest = msgspec.convert({"run": ""} | table, Manifest)
    if not manifest.run.strip():
        raise TomlKeyError("run", 'needs the command that starts the bot, such as run = "node bot.js"')
    for key, command in (("build", manifest.build), ("run", manifest.run)):
        if "\0" in command:
            raise TomlKeyError(key, "a command cannot hold a NUL character")
        if pasted := PASTED.match(command.strip()):
            raise TomlKeyError(key, f"the shell cannot read `{key}`: {pasted_character_advice(pasted[1])}")
        try:
            os.fsencode(command)
        except UnicodeEncodeError:
            raise TomlKeyError(key, f"`{key}` has a character that needs a UTF-8 locale") from None
    return manifest


def _clean_name(typed: str) -> str:
    name = " ".join(typed.translate(ZERO_WIDTH_JOINERS).split())  # pasted text has other kinds of space
    if len(name) > MAX_NAME_CHARACTERS:
        raise TomlKeyError(
            "name", f"the name has {len(name)} characters, and the most is {MAX_NAME_CHARACTERS}"
        )
    for character in name:
        if not character.isprintable():
            raise TomlKeyError("name", f"the name holds U+{ord(character):04X}, which is not printable")
    return name
