import re
import tomllib
from pathlib import Path

import pytest

from furball_cli import main


@pytest.mark.parametrize(
    ("arguments", "summary"),
    [
        ([], "play +Fly a seat"),
        (["--help"], "serve +Host matches"),
        (["bench"], "core +Time the rules"),
        (["tournament", "-h"], "replay +Save one game's replay"),
    ],
)
def test_help_says_what_each_command_does(arguments, summary, capsys):
    assert main(arguments) == 0
    shown = capsys.readouterr().out
    assert re.search(summary, shown)
    assert re.findall(r"^│ (\w+) +│$", shown, re.MULTILINE) == []


def test_the_version_is_the_distributions(capsys):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.strip() == project["version"]
