import json

import pytest

from furball_cli import main


@pytest.mark.slow
def test_the_benchmarks_bots_play_whole_games(capsys):
    assert main(["bench", "tournament", "--games", "0", "--bot-games", "4", "--workers", "1", "--json"]) == 0
    ((kind, figures),) = json.loads(capsys.readouterr().out).items()
    assert (kind, figures["games"]) == ("exec", 4)
    assert figures["turns_per_game"] > 3
    assert figures["peak_mb"] > 50
