import json
import subprocess
import sys

import pytest

from furball_cli import main


@pytest.mark.slow
def test_the_benchmarks_bots_play_whole_games(capsys):
    assert main(["bench", "tournament", "--games", "0", "--bot-games", "4", "--workers", "1", "--json"]) == 0
    ((kind, figures),) = json.loads(capsys.readouterr().out).items()
    assert (kind, figures["games"]) == ("exec", 4)
    assert figures["turns_per_game"] > 3
    assert figures["peak_mb"] > 50


def test_the_runner_leaves_the_compiler_to_its_workers():
    code = "import sys, furball_agents.tournament.run, furball_cli.tournament.progress; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "furball_agents.tournament.publishing" in loaded
    assert "numba" not in loaded
