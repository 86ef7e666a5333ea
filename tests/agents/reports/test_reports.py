import csv
import io
import json
from html.parser import HTMLParser
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace
from rich.console import Console

from furball import RULES_VERSION, load_scenario
from furball_agents.ratings import Pairs
from furball_agents.reports import (
    Contender,
    Pairing,
    Report,
    Summary,
    make_report,
    standings,
    terminal_report,
    write_report,
)
from furball_agents.reports.report import ScenarioVersion
from furball_agents.reports.words import whole_percent
from tests.agents.reports.made_up import summary_of

GOLDEN = Path(__file__).parent / "golden"
AWKWARD = '"><img src=x>[red]{{ 7 }}\x1b[2J'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def printed(report):
    console = Console(file=io.StringIO(), width=200)
    console.print(terminal_report(report))
    return console.file.getvalue()


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def small():
    return Summary(
        scenarios=[load_scenario("duel"), load_scenario("jets")],
        contenders=[Contender(pilot="weak.py:Bot", name="weak"), Contender(pilot="bots/ace", name="ace")],
        pairings=[
            Pairing(
                first=0, second=1, scenario=0, pairs=Pairs(two_losses=3, draw_and_loss=1), reasons={"zone": 8}
            ),
            Pairing(
                first=1, second=0, scenario=1, pairs=Pairs(win_and_loss=1), reasons={"zone": 1, "forfeit": 1}
            ),
        ],
    )


def test_the_json_adds_up_the_scenarios(tmp_path):
    write_report(make_report(small()), tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    rows = [[each[key] for key in ("pilot", "wins", "draws", "losses")] for each in report["standings"]]
    assert rows == [["bots/ace", 8, 1, 1], ["weak.py:Bot", 1, 1, 8]]
    assert report["reasons"] == {"elimination": 0, "forfeit": 1, "objective": 0, "turn-limit": 0, "zone": 9}
    assert (report["format"], report["rules_version"], report["games"]) == (1, RULES_VERSION, 10)
    assert [list(row.values()) for row in sheet(tmp_path / "pairings.csv")] == [
        ["ace", "weak", load_scenario("duel").name, "7", "1", "0"],
        ["ace", "weak", load_scenario("jets").name, "1", "0", "1"],
    ]


def test_a_stored_report_keeps_every_field():
    stored = (GOLDEN / "report-1.json").read_bytes()
    assert json.loads(msgspec.json.encode(msgspec.json.decode(stored, type=Report))) == json.loads(stored)


def test_an_edited_scenario_has_another_version():
    duel = load_scenario("duel")
    assert ScenarioVersion.of(duel) == ScenarioVersion.of(load_scenario("duel"))
    assert ScenarioVersion.of(duel) != ScenarioVersion.of(replace(duel, turn_limit=7))


def test_the_order_of_entrants_and_pairings_changes_nothing():
    summary = replace(summary_of(list("abcde"), scenarios=("duel", "jets")), samples=[])
    pairings = [replace(each, first=4 - each.first, second=4 - each.second) for each in summary.pairings]
    turned = replace(summary, contenders=summary.contenders[::-1], pairings=pairings[::-1])
    assert make_report(turned) == make_report(summary)


def test_live_standings_lack_only_the_intervals():
    assert standings(small(), intervals=False) == [
        replace(each, interval=None) for each in standings(small())
    ]


def test_names_and_stderr_stay_text(tmp_path):
    summary = summary_of([AWKWARD, "b"], troubled=True)
    summary.scenarios = [replace(summary.scenarios[0], name=AWKWARD)]
    report, shown = make_report(summary), AWKWARD.replace("\x1b", "\N{REPLACEMENT CHARACTER}")
    page = Page(write_report(report, tmp_path))
    assert not {"img", "script", "link"} & {tag for tag, _ in page.tags}
    assert all(f"{before}{shown}" in page.text for before in ("KeyError: ", "error: ", "turn 3: ", "old/"))
    assert "\x1b" not in page.text + printed(report)
    assert printed(report).count(shown) == 4


def test_a_name_from_a_folder_that_is_not_utf8_is_reported(tmp_path):
    write_report(make_report(summary_of(["caf\udce9", "b"], troubled=True)), tmp_path)
    assert "caf\N{REPLACEMENT CHARACTER}" in [row["name"] for row in sheet(tmp_path / "standings.csv")]


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    guarded = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "007", "3/4", "true", "SEPT1", "March 2", "dec-24"]
    plain = ['a, "b"', "Zoë", "tactician", "marlin", "ace-2"]
    write_report(make_report(summary_of(guarded + plain)), tmp_path)
    cells = {*plain, *(f"'{name}" for name in guarded)}
    assert {row["name"] for row in sheet(tmp_path / "standings.csv")} == cells
    assert {row[side] for row in sheet(tmp_path / "pairings.csv") for side in ("first", "second")} == cells


def test_the_page_links_to_the_replays_that_it_is_given_and_nothing_else(tmp_path):
    links = {"1-0": "replays/1-0.html", "1-2": "replays/1-2.html"}
    page = Page(write_report(make_report(summary_of(list("abc"))), tmp_path, links.get))
    assert [attrs["href"] for _, attrs in page.tags if "href" in attrs] == list(links.values())
    assert "1-1" in page.text


def test_the_cross_table_gives_each_row_its_own_side(tmp_path):
    page = Page(write_report(make_report(small()), tmp_path))
    cells = [(attrs["class"], attrs["title"]) for tag, attrs in page.tags if tag == "td" and "title" in attrs]
    assert cells == [("ahead", "8 / 1 / 1 against weak"), ("behind", "1 / 1 / 8 against ace")]


def test_only_a_clean_sweep_shows_as_100_in_the_cross_table():
    assert [whole_percent(score) for score in (0, 0.001, 0.5, 0.999, 1)] == [0, 1, 50, 99, 100]


@pytest.mark.parametrize(("suffix", "told"), [(".furball", True), (".html", False)])
def test_the_page_says_how_to_open_a_replay_that_a_browser_cannot(suffix, told, tmp_path):
    page = Page(write_report(make_report(summary_of(list("abc"))), tmp_path, lambda game: game + suffix))
    assert ("furball replay show" in page.text) == told


@pytest.mark.parametrize("caution", ["Unfinished: 0 of 10 games", "cannot be compared"])
def test_a_tournament_with_no_games_yet_says_so(caution, tmp_path):
    report = make_report(replace(small(), pairings=[], games_planned=10))
    assert [each.rank for each in report.standings] == [1, 1]
    assert caution in printed(report)
    assert caution in Page(write_report(report, tmp_path)).text
    assert caution not in printed(make_report(small()))
