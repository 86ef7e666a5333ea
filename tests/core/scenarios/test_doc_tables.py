"""The rules and the guide to scenarios say what the data says."""

import re
from pathlib import Path

import pytest

from furball import Game, ScenarioError, load_scenario
from furball.scenario.load import builtin_cards
from tests.core.scenarios.doc_tables import CARD_ROWS, key_row, tables

ROOT = Path(__file__).parents[3]
RULES = (ROOT / "docs/reference/rules.md").read_text("utf-8")
GUIDE = (ROOT / "docs/reference/scenarios.md").read_text("utf-8")
EXAMPLES = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)


def rows_under(heading, page):
    section = page.split(f"\n### {heading}\n")[1].split("\n#")[0]
    return [line for line in section.splitlines() if line.startswith("| `")]


@pytest.mark.parametrize("kind", CARD_ROWS)
def test_the_card_tables_match_the_cards(kind):
    cards = getattr(builtin_cards(), kind)
    assert rows_under(kind.title(), RULES) == [CARD_ROWS[kind](name, card) for name, card in cards.items()]


def test_every_rule_that_the_code_cites_is_in_the_manual():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "core").rglob("*.py"))
    cited = set(re.findall(r'(?:[Rr]ules? |\(")(\d+\.\d)\b', source))
    assert len(cited) > 25
    assert cited <= set(re.findall(r"^\*\*(\d+\.\d) ", RULES, re.MULTILINE))


@pytest.mark.parametrize(("path", "table"), list(tables()), ids=[path for path, _ in tables()])
def test_every_key_is_given_with_its_default_and_bounds(path, table):
    rows = rows_under(f"`{path}`" if path else "Top level", GUIDE)
    assert [row.rsplit(" | ", 1)[0] + " |" for row in rows] == [key_row(field) for field in table.fields]


def test_the_examples_can_be_played(tmp_path):
    seats = []
    for example in EXAMPLES:
        (tmp_path / "example.toml").write_text(example, "utf-8")
        seats.append(len(Game(load_scenario(tmp_path / "example.toml"), seed=1).awaiting))
    assert seats == [5, 2]


def test_the_refusal_is_quoted_as_it_is_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ambush.toml").write_text(EXAMPLES[0].replace("ju-87d", "ju-87"), "utf-8")
    with pytest.raises(ScenarioError) as raised:
        load_scenario("ambush.toml")
    assert f"furball: {raised.value}\n" in GUIDE
