from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.manifest import Manifest, read_manifest
from tests.agents.bots.helpers import folder_with

GOLDEN = Path(__file__).with_name("golden") / "format-1"


def test_the_golden_manifest_reads_however_it_was_saved():
    saved = b"\xef\xbb\xbf" + (GOLDEN / "bot.toml").read_bytes().replace(b"\n", b"\r\n")
    expected = Manifest(
        name="Röda Baronen", build="cc -O2 -o bot bot.c", run="./bot --depth 3", ignore=["notes", "*.csv"]
    )
    assert read_manifest(GOLDEN) == read_manifest(folder_with(saved)) == expected


@pytest.mark.parametrize(("typed", "name"), [(" Red\xa0Baron", "Red Baron"), ("👩\u200d✈️", "👩✈️")])
def test_a_pasted_name_is_read(typed, name):
    assert read_manifest(folder_with(f'run = "x"\nname = "{typed}"')).name == name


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
        ("#" * 20_000, "over 16 KiB"),
    ],
    ids=range(8),
)
def test_a_bad_manifest_is_explained(manifest, words):
    with pytest.raises(PilotError, match=rf"bot\.toml: .*{words}"):
        load_entrant(str(folder_with(manifest)))


def test_a_bot_one_folder_down_is_pointed_to():
    Path("upload").mkdir()
    folder_with('run = "x"', "upload/ace")
    with pytest.raises(PilotError, match="there is one in upload/ace"):
        load_entrant("upload")
