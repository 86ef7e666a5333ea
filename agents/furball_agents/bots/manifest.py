"""A folder's bot.toml."""

import tomllib
from pathlib import Path

import msgspec

from furball import PilotError
from furball.text import printable, suggest

MANIFEST = "bot.toml"
MANIFEST_FORMAT = 1
MAX_MANIFEST_KIB = 16
MAX_NAME_CHARACTERS = 64
JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # unseen parts of some emoji and words; they are dropped


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = MANIFEST_FORMAT
    name: str = ""  # the folder's, if empty
    build: str = ""  # shell commands, as is `run`
    run: str
    ignore: list[str] = []  # patterns of files that are no part of the bot


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        inner = min(folder.glob(f"*/{MANIFEST}"), default=None)  # as an unpacked archive often has it
        advice = f"there is one in {inner.parent}" if inner else "`furball bot new` writes one"
        raise PilotError(printable(f"the folder {folder} has no {MANIFEST}; {advice}"))
    try:
        with path.open("rb") as file:
            manifest = _parse(file.read(MAX_MANIFEST_KIB * 1024 + 1))
    except OSError as error:
        raise PilotError(printable(f"{path}: cannot be read: {error.strerror}")) from error
    except UnicodeDecodeError as error:
        raise PilotError(printable(f"{path}: is not UTF-8; save the file as UTF-8")) from error
    except tomllib.TOMLDecodeError as error:
        raise PilotError(printable(f"{path}: not valid TOML: {error}")) from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise PilotError(printable(f"{path}: {error}".replace("`$.", "`"))) from error
    name = manifest.name or printable(folder.resolve().name)
    return msgspec.structs.replace(
        manifest, name=name, build=manifest.build.strip(), run=manifest.run.strip()
    )


def _parse(saved: bytes) -> Manifest:
    if len(saved) > MAX_MANIFEST_KIB * 1024:
        raise ValueError(f"is over {MAX_MANIFEST_KIB} KiB, the limit for a {MANIFEST}")
    table = tomllib.loads(saved.decode("utf-8-sig"))
    # First, since a newer format's keys would be taken for misspellings.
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
    return msgspec.structs.replace(manifest, name=_checked_name(manifest.name))


def _checked_name(typed: str) -> str:
    name = " ".join(typed.translate(JOINERS).split())  # pasted text has other kinds of space
    if len(name) > MAX_NAME_CHARACTERS:
        raise ValueError(f"the name has {len(name)} characters, and the most is {MAX_NAME_CHARACTERS}")
    for character in name:
        if not character.isprintable():
            raise ValueError(f"the name holds U+{ord(character):04X}, which is not printable")
    return name
