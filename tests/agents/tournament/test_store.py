import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest

from furball_agents.bots.files import RESULTS_FILE
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.ratings import HalfPoints
from furball_agents.tournament.records import PACKED_RESULT
from furball_agents.tournament.store import STORE_FORMAT
from furball_cli import main
from tests.agents.tournament.helpers import check_every_replay, run, table

# `wild` and `crasher` of helpers.py and pursuit, in two duels a pairing.
GOLDEN = Path(__file__).parent / "golden/results-1.sqlite"
# BUILT_IN_ENTRANTS in two games of `dogfight` a pairing, with seed 1.
GOLDEN_BUILT_IN = Path(__file__).parent / "golden/results-1-built-in.sqlite"
# Pursuit and tactician in two duels, and then in two more with a new random seed.
GOLDEN_TWO_SEEDS = Path(__file__).parent / "golden/results-2.sqlite"
BUILT_IN_ENTRANTS = ["random", "pursuit", "tactician", "search", "trained", "tactician+trained"]
BUILT_IN_WINS = [
    ("trained", 10),
    ("search", 7),
    ("tactician+trained", 7),
    ("tactician", 4),
    ("pursuit", 2),
    ("random", 0),
]


def test_the_first_formats_store_still_opens(capsys):
    shutil.copy(GOLDEN, RESULTS_FILE)
    report = run(capsys, "report", ".")
    standings = [(each["name"], each["wins"], each["forfeits"]) for each in report["standings"]]
    assert standings == [("pursuit", 4, 0), ("wild", 2, 0), ("crasher", 0, 4)]
    assert (report["seed"], report["reasons"]["forfeit"], report["reasons"]["elimination"]) == ("1", 4, 2)
    assert "engine fell off" in run(capsys, "game", ".", "2-1-1-1")["conduct"][0]["stderr"]["blue-1"]
    assert len(check_every_replay(capsys, ".")) == 6


def test_the_second_formats_store_gives_each_game_the_dice_of_its_own_seed(capsys):
    shutil.copy(GOLDEN_TWO_SEEDS, RESULTS_FILE)
    report = run(capsys, "report", ".")
    assert [(row["name"], row["wins"]) for row in report["standings"]] == [("tactician", 4), ("pursuit", 0)]
    assert (report["earlier_seeds"], report["seed"]) == (
        ["303881482565923406596713353877530146553"],
        "139697644438103782775220185285434283436",
    )
    assert len(check_every_replay(capsys, ".")) == 4


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (f"PRAGMA user_version = {STORE_FORMAT.version + 1}", "newer than this Furball"),
        ("PRAGMA user_version = 0", "is not a tournament's results"),
        ("UPDATE terms SET json = '{}'", "cannot use results.sqlite"),
    ],
)
def test_a_store_that_cannot_be_read_is_refused_and_left_alone(capsys, statement, cause):
    shutil.copy(GOLDEN, RESULTS_FILE)
    with closing(sqlite3.connect(RESULTS_FILE)) as database, database:
        database.execute(statement)
    before = Path(RESULTS_FILE).read_bytes()
    assert cause in run(capsys, "report", ".")
    assert cause in run(capsys, "pursuit", "random", "--out", ".")
    assert Path(RESULTS_FILE).read_bytes() == before


def test_a_game_that_ends_otherwise_when_flown_again_has_no_replay(capsys):
    run(capsys, "pursuit", "random", "--games", 2, "--workers", 1, "--seed", 1, "--out", ".")
    assert len(check_every_replay(capsys, ".")) == 2
    with closing(sqlite3.connect(RESULTS_FILE)) as database, database:
        (stored,) = database.execute("SELECT endings FROM chunks").fetchone()
        endings = np.frombuffer(stored, PACKED_RESULT).copy()
        endings["half_points"] = HalfPoints.WIN - endings["half_points"]
        database.execute("UPDATE chunks SET endings = ?", [endings.tobytes()])
    assert main(["tournament", "replay", ".", "2-1-1-1"]) == 2
    assert "ends otherwise" in capsys.readouterr().err


def test_a_file_that_is_no_store_is_left_alone(capsys):
    Path(RESULTS_FILE).write_text("my notes\n" * 100)
    assert "not a database" in run(capsys, "pursuit", "random", "--out", ".")
    assert Path(RESULTS_FILE).read_text() == "my notes\n" * 100


def test_a_first_format_store_of_built_in_pilots_gives_its_replays(capsys):
    shutil.copy(GOLDEN_BUILT_IN, RESULTS_FILE)
    assert [(row["name"], row["wins"]) for row in run(capsys, "report", ".")["standings"]] == BUILT_IN_WINS
    assert len(check_every_replay(capsys, ".")) == 30


@pytest.mark.slow
def test_a_first_format_store_of_built_in_pilots_resumes_as_if_never_stopped(capsys):
    shutil.copy(GOLDEN_BUILT_IN, RESULTS_FILE)
    asked = [*BUILT_IN_ENTRANTS, "--scenario", "dogfight", "--games", 4, "--workers", 1, "--seed", 1]
    assert main(["tournament", *map(str, asked), "--out", "."]) == 0
    assert "holds 30 of 60 games" in capsys.readouterr().err
    assert table(run(capsys, "report", ".")) == table(run(capsys, *asked, "--out", "fresh"))


def test_another_version_of_a_built_in_pilot_stops_only_what_it_flew_in(capsys, monkeypatch):
    shutil.copy(GOLDEN_BUILT_IN, RESULTS_FILE)
    monkeypatch.setitem(BUILT_IN_PILOTS, "random", replace(BUILT_IN_PILOTS["random"], version=2))
    assert main(["tournament", "replay", ".", "2-1-1-1"]) == 2
    assert "the built-in pilots have changed" in capsys.readouterr().err
    assert main(["tournament", "replay", ".", "3-2-1-1"]) == 0
    asked = [*BUILT_IN_ENTRANTS, "--scenario", "dogfight", "--games", 2, "--out", "."]
    assert "games: random has changed. " in run(capsys, *asked)


def test_games_between_policy_files_replay_whatever_became_of_the_built_in_pilots(capsys):
    policy = Path(__file__).parents[1] / "policies/golden/policy-v1.safetensors"
    entrants = [shutil.copy(policy, f"{name}.safetensors") for name in ("one", "two")]
    run(capsys, *entrants, "--games", 2, "--workers", 1, "--seed", 1, "--out", ".")
    with closing(sqlite3.connect(RESULTS_FILE)) as database, database:
        for entrant, stored in database.execute("SELECT * FROM parcels").fetchall():
            changed = msgspec.msgpack.encode(msgspec.msgpack.decode(stored) | {"built_in_digest": "v9"})
            database.execute("REPLACE INTO parcels VALUES (?, ?)", (entrant, changed))
    assert len(check_every_replay(capsys, ".")) == 2
