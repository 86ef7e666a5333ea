"""The Python in the README and the API page runs as printed, and the docs' links lead somewhere."""

import re
from pathlib import Path

import pytest

from furball import Game, load_scenario
from furball_agents import load_pilot

ROOT = Path(__file__).parent.parent


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ["README.md", "docs/reference/python.md"])
def test_the_examples_run(page, capsys):
    blocks = python_blocks(page)
    namespace = {}
    for block in blocks:
        exec(block, namespace)
    assert blocks
    assert capsys.readouterr().out


def test_the_pilot_flies_from_a_file_of_its_own(tmp_path):
    (source,) = [block for block in python_blocks("docs/reference/python.md") if "class MyPilot" in block]
    (tmp_path / "my_bot.py").write_text(source)
    pilot = load_pilot(f"{tmp_path / 'my_bot.py'}:MyPilot")()
    game = Game(load_scenario("duel"), seed=1)
    order = pilot.order(game.view("blue-1"))
    assert not game.preview("blue-1", order).stalls


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))],
    ids=lambda page: page.name,
)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((path, anchor))
    assert broken == []
