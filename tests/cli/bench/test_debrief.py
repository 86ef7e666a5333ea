import json

import pytest

from furball_cli import main


@pytest.mark.slow
def test_every_part_reports_its_figures(capsys):
    assert main(["bench", "debrief", "--matches", "2", "--seed", "0", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["calibration"]["score less chance, all pilots"]
    assert set() < report["errors"]["error for each order"].keys() <= {"random", "pursuit"}
    assert report["times"].keys() == {"CPU seconds, duel", "CPU seconds, dogfight"}
    assert 0 <= report["blunders"]["all kinds"]["marked"]["points"] <= 100
    assert report["hints"]["first hint's score"]["samples"] == 2
