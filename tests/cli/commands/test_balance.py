import json

import pytest

from furball_cli import main


def test_the_balance_command_reports_shares_that_add_up(capsys):
    assert main(["balance", "duel", "strafe", "--matches", "20", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    for scenario in report["scenarios"].values():
        assert sum(scenario["wins"].values()) + scenario["draws"] == pytest.approx(1)
        assert sum(scenario["reasons"].values()) == pytest.approx(1)
    assert "missile-launch" in report["events_never_seen"]
    assert "strafe" not in report["events_never_seen"]
