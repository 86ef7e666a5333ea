"""`furball scenario`."""

import io
import json
import subprocess
import sys
from pathlib import Path

from furball import scenario_names
from furball_cli import main

GOLDEN = str(Path(__file__).parents[2] / "core/scenarios/format-1.toml")


def run(capsys, *arguments):
    assert main(["scenario", *arguments]) == 0
    return capsys.readouterr().out


def test_list_names_every_built_in_scenario(capsys):
    assert [line.split()[0] for line in run(capsys, "list").splitlines()] == scenario_names()
    listed = json.loads(run(capsys, "list", "--json"))["scenarios"]
    assert listed["duel"]["teams"]["red"] == {"seats": ["red-1"], "ground": []}


def test_check_sums_up_a_good_file(capsys):
    assert run(capsys, "check", GOLDEN) == "Tempête is ready to play. Aircraft: 3v1. Ground units: 3.\n"
    assert json.loads(run(capsys, "check", GOLDEN, "--json"))["name"] == "Tempête"


def test_a_name_that_the_terminal_cannot_spell_is_escaped(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["scenario", "check", GOLDEN]) == 0
    assert sys.stdout.buffer.getvalue().startswith(rb"Temp\xeate is ready")


def test_check_refuses_a_bad_file_in_one_line(capsys, tmp_path):
    path = tmp_path / "bad.toml"
    path.write_text('nmae = "x"')
    assert main(["scenario", "check", str(path), "--json"]) == 2
    assert capsys.readouterr() == (
        "",
        f"furball: {path}, line 1: nmae: unknown key 'nmae'; did you mean 'name'? (in 'nmae = \"x\"')\n",
    )


def test_show_gives_the_worked_values(capsys):
    (sheet,) = json.loads(run(capsys, "show", "duel", "--json"))["sheets"]
    turns = {(row["speed"], turn["steps"]): turn for row in sheet["speeds"] for turn in row["turns"]}
    assert sheet["seats"] == ["blue-1", "red-1"]
    assert turns[98, 1] == {
        "steps": 1,
        "gees": 3.332,
        "strain": 2,
        "blackout_chance": 0.05,
        "damage_rolls": 1,
    }
    assert (turns[30, 2]["gees"], turns[30, 2]["blackout_chance"]) == (1.98, 0)
    assert (turns[50, 6]["gees"], turns[50, 6]["blackout_chance"]) == (10, 1)
    assert (23, 1) in turns and (23, 2) not in turns


def test_show_prints_every_card_and_the_table(capsys):
    lines = [" ".join(line.split()) for line in run(capsys, "show", GOLDEN).splitlines()]
    assert {
        "Armée-1 to Armée-3: épervier (réserviste) at (10, -1500), level 50, facing 1, objective",
        "Guns 1 rifle, 400 rounds each, 4 to 8 o'clock (rear)",
        "Missiles 3 dart: radar, speed 200 for 3 turns, 300 to 2500 m, 4d6, difficult to evade",
        "22 98 0.75 0% - - - - -",
        "Half-track: AC 14, 22 hp",
    } <= set(lines)


def test_list_and_check_do_not_load_the_compiler():
    code = (
        "import sys; from furball_cli import main;"
        "sys.exit(main(['scenario', 'list']) or main(['scenario', 'check', 'duel'])"
        " or 'numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
