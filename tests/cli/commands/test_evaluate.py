import json

import pytest

from furball_cli import main

ASKED = ["evaluate", "tactician", "random", "--scenario", "duel", "--matches", "40"]


def test_words_and_json_tell_the_same_score(capsys):
    assert main([*ASKED, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert 0.8 < report["interval"][0] < report["score"] <= report["interval"][1]
    assert (report["pilot"], report["matches"], sum(report["reasons"].values())) == ("tactician", 40, 40)
    assert main(ASKED) == 0
    assert f"tactician scores {report['score']:.1%} against random in duel" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.safetensors", "random"], "'gone.safetensors' does not exist"),
        (["random", "nobody"], "unknown pilot 'nobody'"),
        (["random", "random", "--matches", "0"], "--matches"),
    ],
)
def test_bad_input_gets_one_message(capsys, arguments, words):
    assert main(["evaluate", *arguments]) == 2
    out, errors = capsys.readouterr()
    assert (out, errors.count("\n")) == ("", 1)
    assert words in errors
