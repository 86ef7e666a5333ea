from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.manifest import Manifest
from furball_agents.bots.submission import read_submission
from tests.agents.bots.helpers import folder_with

GOLDEN = Path(__file__).with_name("golden") / "format-1"


def test_the_golden_manifest_reads_however_it_was_saved():
    saved = b"\xef\xbb\xbf" + (GOLDEN / "bot.toml").read_bytes().replace(b"\n", b"\r\n")
    expected = Manifest(
        name="Röda Baronen", build="cc -O2 -o bot bot.c", run="./bot --depth 3", ignore=["notes", "*.csv"]
    )
    assert read_submission(GOLDEN)[1] == read_submission(folder_with(saved))[1] == expected


@pytest.mark.parametrize(("typed", "name"), [(" Red\xa0Baron", "Red Baron"), ("👩\u200d✈️", "👩✈️")])
def test_a_pasted_name_is_read(typed, name):
    assert read_submission(folder_with(f'run = "x"\nname = "{typed}"'))[1].name == name


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ('name = "x"', "needs the command"),
        ('rnu = "x"', "did you mean 'run'"),
        ("run = node bot.js", "not valid TOML.*line 1"),
        ('run = ["node"]', "Expected `str`.*`run`"),
        ('format = 2\nstart = "x"', "format 2"),
        ('run = "x"\nname = "a\\u001b[2J"', "printable"),
        ('run = "é"'.encode("utf-16"), "not UTF-8"),
        ('run = "x"\nbiuld = "y"', "did you mean 'build'.*line 2.*biuld = "),
        ('run = "node\xa0bot.js"', "no-break space.*line 1"),
        ("#" * 20_000, "over 16 KiB"),
    ],
    ids=range(10),
)
def test_a_bad_manifest_is_explained(manifest, words):
    with pytest.raises(PilotError, match=rf"bot\.toml: .*{words}"):
        load_entrant(str(folder_with(manifest)))


def test_notes_for_people_are_accepted():
    manifest = 'author = "Ada"\nAuthors = ["A", "B"]\nversion = 2\nrun = "x"'
    assert read_submission(folder_with(manifest))[1] == Manifest(name="bot", run="x")


def test_a_curly_quote_in_a_commands_arguments_is_kept():
    build = "echo \u201cbuilding\u201d && make"
    assert read_submission(folder_with(f'run = "x"\nbuild = "{build}"'))[1].build == build
