from pathlib import Path

import pytest

from furball import PilotError
from furball_agents import load_pilot
from furball_agents.bots.entrant import load_entrant
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.spec import split_team
from tests.agents.bots.helpers import bot_spec, folder_with


def test_a_line_bot_named_as_a_python_pilot_is_pointed_to_exec():
    Path("bot.py").write_text("import json")
    with pytest.raises(PilotError, match=r"exec:python3 bot\.py"):
        load_pilot("bot.py")


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("exec:", "needs a command"),
        ("exec:sh 'a", "quotation"),
        ("exec:./absent", "no program"),
        (".", "no bot.toml"),
    ],
)
def test_a_bad_spec_is_explained(spec, words):
    with pytest.raises(PilotError, match=words):
        load_entrant(spec)


@pytest.mark.parametrize(
    "parts",
    [
        ["exec:node bot.js", "pursuit"],
        ["pursuit", "exec:./c++bot --sum 1+2", "exec:node 'a b.js'"],
        ["exec:sh -c 'echo a+random+b'", "c++.py:Ace", "my+bot"],
        ['exec:bot "x+exec:y"'],
        ["c++.py:Ace", "random"],
    ],
)
def test_a_team_splits_only_between_pilots(parts):
    Path("c++.py").touch()
    folder_with('run = "x"', "my+bot")
    assert split_team("+".join(parts)) == parts


def test_every_built_in_pilot_is_an_entrant_with_no_bot():
    assert not any(load_entrant(name).has_bot for name in BUILT_IN_PILOTS)
    assert not load_entrant("Pursuit+trained").has_bot
    assert load_entrant(f"pursuit+{bot_spec()}").has_bot


def test_a_digest_follows_sources_but_not_what_is_built_or_logged():
    folder = folder_with('build = "cp source made"\nrun = "./made"\nignore = ["notes/"]')
    (folder / "source").write_text("one")
    entrant = load_entrant("bot")
    load_pilot("bot")  # outside a tournament, this builds it in its own folder
    (folder / "notes").mkdir()
    (folder / "cup").mkdir()
    for name in ("notes/ideas", "debug.log", "results", "cup/results.sqlite", "cup/report.html"):
        (folder / name).touch()
    assert (folder / "made").read_text() == "one"
    assert load_entrant("bot/bot.toml", skip=[folder / "results"]).digest == entrant.digest
    (folder / "source").write_text("two")
    assert load_entrant("bot", skip=[folder / "results"]).digest != entrant.digest


def test_a_python_files_neighbours_are_part_of_it():
    for name, text in {
        "ace.py": "import aim",
        "aim.py": "from lead import x",
        "lead.py": "",
        "other.py": "",
    }.items():
        Path(name).write_text(text)
    assert [path.name for path in load_entrant("ace.py:Ace").files] == ["ace.py", "aim.py", "lead.py"]
