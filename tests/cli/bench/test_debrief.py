import json

import pytest

from furball_cli import main


@pytest.mark.slow
def test_every_part_reports_its_figures(capsys):
    assert main(["bench", "debrief", "--matches", "2", "--seed", "0", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["calibration"]["score less chance, all pilots"]
    assert report["errors"]["error for each order"].keys() == {"random", "pursuit"}
    assert report["errors"]["CPU seconds"].keys() == {"duel", "dogfight"}
    assert (
        all(0 <= kind["marked"]["points"] <= 100 for kind in report["blunders"].values())
        and report["blunders"]
    )
    assert report["hints"]["first hint's score"]["samples"] == 2
