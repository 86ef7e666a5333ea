import json

import pytest

from furball_cli import main


def answer(capsys, *arguments):
    assert main(["compare", *arguments, "--scenario", "duel", "--seed", "1"]) == 0
    return capsys.readouterr().out


def test_a_far_better_pilot_is_found_out_in_few_games(capsys):
    found = json.loads(answer(capsys, "tactician", "pursuit", "--json", "--workers", "1"))
    assert (found["verdict"], found["new"], found["seed"]) == ("better", "tactician", "1")
    assert found["games"] == found["wins"] + found["draws"] + found["losses"] < 300
    assert found["llr"] >= max(found["bounds"])
    assert 0 < found["lead"]["interval"][0] < found["lead"]["elo"] < found["lead"]["interval"][1]


@pytest.mark.slow
def test_the_number_of_workers_changes_nothing(capsys):
    asked = "tactician", "pursuit", "--scenario", "jets", "--elo1", "3", "--json", "--workers"
    alone = answer(capsys, *asked, "1")
    assert json.loads(alone)["games"] > 500
    assert answer(capsys, *asked, "3") == alone


@pytest.mark.slow
def test_a_pilot_is_no_better_than_itself(capsys):
    words = answer(capsys, "pursuit", "pursuit", "--workers", "1")
    assert words.startswith("No: pursuit is not 20 Elo better than pursuit.")
    assert "100 games" in words
    assert "Every pair was tied" in words


@pytest.mark.slow
def test_the_cap_leaves_it_undecided_and_faults_are_told(capsys, tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def order(self, view):\n        return None\n")
    words = answer(capsys, f"{tmp_path}/bot.py:Bot", "pursuit", "--max-games", "2", "--workers", "1")
    assert words.startswith("Undecided: 2 games")
    assert "bot.py:Bot made 6 faults" in words


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nobody", "random"], "unknown pilot 'nobody'"),
        (["random", "random", "--elo1", "-5"], "elo0 must be below elo1"),
        (["random", "random", "--alpha", "5"], "alpha must be"),
        (["random", "random", "--max-games", "0"], "--max-games"),
        (["random", "random", "--workers", "0"], "workers must be"),
        (["random", "random", "--scenario", "nowhere"], "nowhere"),
    ],
)
def test_bad_input_gets_one_message(capsys, arguments, words):
    assert main(["compare", *arguments]) == 2
    out, errors = capsys.readouterr()
    assert (out, errors.count("\n")) == ("", 1)
    assert words in errors
