import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace
from rich.console import Console

from furball import RULES_VERSION, load_scenario
from furball_agents.tournament.report.file_formats import write_report
from furball_agents.tournament.report.model import (
    make_report,
)
from furball_agents.tournament.report.page import render
from furball_agents.tournament.report.text import terminal_report, whole_percent
from tests.agents.tournament.report.helpers import report_with_samples, simulated_totals, small_totals

AWKWARD = '"><img src=x>[red]{{ 7 }}\x1b[2J'


class ParsedPage(HTMLParser):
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


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_json_adds_up_the_scenarios(tmp_path):
    write_report(make_report(small_totals()), tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    rows = [[each[key] for key in ("pilot", "wins", "draws", "losses")] for each in report["standings"]]
    assert rows == [["ace", 8, 1, 1], ["weak.py:Bot", 1, 1, 8]]
    assert report["reasons"] == {"elimination": 0, "forfeit": 1, "objective": 0, "turn-limit": 0, "zone": 9}
    assert (report["format"], report["rules_version"], report["games"]) == (1, RULES_VERSION, 10)
    assert [list(row.values()) for row in read_csv(tmp_path / "pairings.csv")] == [
        ["ace", "weak", load_scenario("duel").name, "7", "1", "0"],
        ["ace", "weak", load_scenario("jets").name, "1", "0", "1"],
    ]


def test_names_and_errors_stay_text(tmp_path):
    totals = simulated_totals([AWKWARD, "b"], with_faults=True)
    totals.scenarios = [replace(totals.scenarios[0], name=AWKWARD)]
    report, shown = report_with_samples(totals), AWKWARD.replace("\x1b", "\N{REPLACEMENT CHARACTER}")
    page = ParsedPage(write_report(report, tmp_path))
    assert not {"img", "script", "link"} & {tag for tag, _ in page.tags}
    assert f"old/{shown}" in page.text
    private = tmp_path / "private.html"
    private.write_text(render("entrant.html", report=report, name=AWKWARD, row=None, error=AWKWARD), "utf-8")
    assert ParsedPage(private).text.count(shown) == 3
    assert "\x1b" not in page.text + printed(report)
    assert printed(report).count(shown) == 4


def test_a_name_from_a_folder_that_is_not_utf8_is_reported(tmp_path):
    write_report(report_with_samples(simulated_totals(["caf\udce9", "b"], with_faults=True)), tmp_path)
    assert "caf\N{REPLACEMENT CHARACTER}" in [row["name"] for row in read_csv(tmp_path / "standings.csv")]


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    guarded = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "007", "3/4", "true", "SEPT1", "March 2", "dec-24"]
    plain = ['a, "b"', "Zoë", "tactician", "marlin", "ace-2"]
    write_report(report_with_samples(simulated_totals(guarded + plain)), tmp_path)
    cells = {*plain, *(f"'{name}" for name in guarded)}
    assert {row["name"] for row in read_csv(tmp_path / "standings.csv")} == cells
    assert {row[side] for row in read_csv(tmp_path / "pairings.csv") for side in ("first", "second")} == cells


def test_the_page_links_to_the_replays_that_it_is_given_and_nothing_else(tmp_path):
    links = {"1-0": "replays/1-0.html", "1-2": "replays/1-2.html"}
    page = ParsedPage(write_report(report_with_samples(simulated_totals(list("abc"))), tmp_path, links))
    assert [attrs["href"] for _, attrs in page.tags if "href" in attrs] == list(links.values())
    assert "1-1" in page.text


def test_the_cross_table_gives_each_row_its_own_side(tmp_path):
    page = ParsedPage(write_report(make_report(small_totals()), tmp_path))
    cells = [(attrs["class"], attrs["title"]) for tag, attrs in page.tags if tag == "td" and "title" in attrs]
    assert cells == [("ahead", "8 / 1 / 1 against weak"), ("behind", "1 / 1 / 8 against ace")]


def test_the_cross_table_numbers_tied_pilots_apart(tmp_path):
    report = make_report(simulated_totals(list("abc")))
    tied = replace(report, standings=[replace(row, rank=1) for row in report.standings])
    table = (
        write_report(tied, tmp_path).read_text("utf-8").partition('class="cross')[2].partition("</table>")[0]
    )
    assert re.findall(r'<th title="\w">(\d)', table) == re.findall(r'"rank">(\d)', table) == ["1", "2", "3"]


def test_only_a_clean_sweep_shows_as_100_in_the_cross_table():
    assert [whole_percent(score) for score in (0, 0.001, 0.5, 0.999, 1)] == [0, 1, 50, 99, 100]


@pytest.mark.parametrize(("suffix", "told"), [(".furball", True), (".html", False)])
def test_the_page_says_how_to_open_a_replay_that_a_browser_cannot(suffix, told, tmp_path):
    report = report_with_samples(simulated_totals(list("abc")))
    page = ParsedPage(write_report(report, tmp_path, {game.id: game.id + suffix for game in report.samples}))
    assert ("furball replay show" in page.text) == told


@pytest.mark.parametrize("warning", ["Unfinished: 0 of 10 games", "cannot be compared"])
def test_a_tournament_with_no_games_yet_says_so(warning, tmp_path):
    report = make_report(replace(small_totals(), pairings=[], games_planned=10))
    assert [each.rank for each in report.standings] == [1, 1]
    assert warning in printed(report)
    assert warning in ParsedPage(write_report(report, tmp_path)).text
    assert warning not in printed(make_report(small_totals()))
