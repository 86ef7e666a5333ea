"""The starter bots, as files to write or to zip."""

from pathlib import Path
from typing import Literal, get_args

import tomli_w

from furball.text import printable
from furball_agents.bots.manifest import MAX_NAME_CHARACTERS
from furball_agents.pilots.spec import MANIFEST

Language = Literal["python", "javascript", "rust"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
STARTERS = Path(__file__).parents[1] / "starters"
STARTER_NAME = 'name = "starter"\n'


def starter_files(language: Language, name: str) -> dict[str, str]:
    """Return the text of each file of a starter bot with this name, by its path in the bot's folder."""
    starter = STARTERS / language
    sources = (path for path in starter.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    files = {path.relative_to(starter).as_posix(): path.read_text("utf-8") for path in sorted(sources)}
    name_line = tomli_w.dumps({"name": printable(name)[:MAX_NAME_CHARACTERS]})
    return files | {MANIFEST: files[MANIFEST].replace(STARTER_NAME, name_line)}
