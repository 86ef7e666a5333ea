"""A contest on a machine whose locale cannot spell its entrants' names."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.bots.helpers import folder_with
from tests.agents.tournament.helpers import bot_folder


@pytest.mark.slow
def test_each_submission_plays_or_is_left_out_with_its_cause():
    bot_folder(Path("zoë"), "calm")
    shutil.make_archive("zipped", "zip", ".", "zoë")
    folder_with("run = “x”", "curly")
    folder_with('run = "./é"', "accent")
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "furball_cli", "tournament", "zoë", "zipped.zip", "curly", "accent"]
    command += "--scenario", "duel", "--games", "2", "--workers", "1", "--out", "out", "--json"

    done = subprocess.run(command, env=ascii_locale, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert {row["pilot"] for row in report["standings"]} == {"zoë", "zipped.zip"}
    causes = {each["pilot"]: each["error"] for each in report["broken"]}
    assert "curly quote" in causes["curly"]
    assert "UTF-8 locale" in causes["accent"]
    assert Path("out/private-pages/zoë.html").exists()
