"""Exporting a replay as one web page, which contains the browser's viewer and works offline."""

import base64
import gzip
import hashlib
import html
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import msgspec

from furball import Replay, ReplayError
from furball.debrief import Debrief
from furball.narration import sentences_module
from furball.patch import Document
from furball.replay.entries import EventsWithAudience
from furball.text import printable

__all__ = ["to_html"]

ENTRY = "viewer/replay-viewer.js"
LOADER = "viewer/exported-page-loader.js"
SENTENCES_MODULE = "sentences.js"  # made from the core's table, and not a file
STYLES = ("base", "plot", "panels", "viewer", "debrief")
GZIP_LEVEL = 6
IMPORT = re.compile(r'^((?:import|export) (?:\{[^}]*\}|\*(?: as \w+)?) from ")([^"]+)', re.MULTILINE)
COMMENT = re.compile(r"^ */\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)

# Text that users wrote is only in the escaped title and in the base64, which cannot close an element.
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Furball replay</title>
<style>{style}</style>
<main id="screen"><noscript>This replay needs JavaScript.</noscript></main>
<script id="packed" type="text/plain">{packed}</script>
<script type="module">{script}</script>
</html>
"""
POLICY = (
    "default-src 'none'; script-src {script} blob:; style-src {style}; base-uri 'none'; form-action 'none'"
)

Module = list[str | int]  # its text, with each import's path replaced by that module's place in the list


def to_html(replay: Replay, team: str | None = None, debrief: Debrief | None = None) -> bytes:
    """Return the page for a replay. With a team, it holds only what that team knew, and so no debrief."""
    if team is not None and debrief:
        raise ReplayError("a debrief tells of every team, so one team's page cannot have it")
    title = html.escape(printable(replay.view(0, team).scenario))
    lines = msgspec.json.Encoder().encode_lines(_entries(replay, team)).decode()
    contents = msgspec.json.encode({"modules": _modules(), "replay": lines, "debrief": debrief})
    packed = base64.b64encode(gzip.compress(contents, GZIP_LEVEL, mtime=0)).decode()
    script, style = _source(LOADER), "".join(_source(f"style/{name}.css") for name in STYLES)
    policy = POLICY.format(script=_hash_source(script), style=_hash_source(style))
    return PAGE.format(policy=policy, title=title, style=style, packed=packed, script=script).encode()


def _entries(replay: Replay, team: str | None) -> Iterator[Document]:
    """Yield the parts of the replay that the viewer reads. The scenario, orders and dice are left out."""
    teams = replay.teams if team is None else [team]
    bit = 0 if team is None else 1 << replay.view(0, team).teams[team].index

    def known_events(events: EventsWithAudience) -> EventsWithAudience:
        return [(bit, event) for audience, event in events if audience & bit] if bit else events

    header = replay.header
    views = {name: header.views[name] for name in teams}
    yield {
        "format": header.format,
        "pilots": header.pilots,
        "views": views,
        "events": known_events(header.events),
    }
    for turn in replay.entries:
        patches = {name: turn.patches[name] for name in teams}
        entry: Document = {"patches": patches, "events": known_events(turn.events), "pilots": turn.pilots}
        commands = turn.commands and replay.commands(turn.turn, team)
        yield (entry | {"commands": commands}) if commands else entry
    sketches = replay.sketches(team)
    yield {"result": replay.result} | ({"sketches": sketches} if sketches else {})


@cache
def _modules() -> list[Module]:
    """Return the viewer's modules, each after those that it imports."""
    modules: dict[str, Module] = {}

    def add(path: str) -> int:
        if path not in modules:
            pieces = IMPORT.split(_source(path))
            module: Module = [pieces[0]]
            for statement, imported, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
                module += [statement, add(posixpath.normpath(f"{path}/../{imported}")), after]
            modules[path] = module
        return list(modules).index(path)

    add(ENTRY)
    return list(modules.values())


@cache
def _source(path: str) -> str:
    """Read one of the browser client's files, without its block comments."""
    if path == SENTENCES_MODULE:
        return sentences_module().decode()
    return COMMENT.sub("", files("furball_clients").joinpath(f"web/{path}").read_text(encoding="utf-8"))


def _hash_source(text: str) -> str:
    """Return the Content-Security-Policy source that allows exactly this inline text."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
