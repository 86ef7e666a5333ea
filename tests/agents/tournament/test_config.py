from pathlib import Path

import pytest

from furball import FurballError
from furball_agents.tournament.config import make_config

FILE = """entrants = ["bots/*", "pursuit"]
scenarios = ["duel", "raid.toml"]
games = 40
seed = "170141183460469231731687303715884105728"
turn-seconds = 2
"""


@pytest.mark.parametrize("saved", [FILE.encode(), b"\xef\xbb\xbf" + FILE.replace("\n", "\r\n").encode()])
def test_a_files_paths_are_relative_to_it_and_flags_outrank_it(tmp_path, saved):
    for name in ("bo", "al", ".hidden"):
        (tmp_path / "bots" / name).mkdir(parents=True)
    (tmp_path / "cup.toml").write_bytes(saved)
    settings = make_config({"games": 80}, tmp_path / "cup.toml")
    assert settings.entrants == ["bots/al", "bots/bo", "pursuit"]
    assert settings.scenarios == ["duel", str(tmp_path / "raid.toml")]
    assert (settings.games, settings.seed, settings.limits.turn_seconds) == (80, 2**127, 2)
    assert settings.folder == tmp_path / "cup-results"


def test_a_pattern_may_start_at_home_and_the_format_may_be_quoted(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "bots/al").mkdir(parents=True)
    (tmp_path / "cup.toml").write_text('format = "1"\nentrants = ["~/bots/*"]')
    assert make_config({}, tmp_path / "cup.toml").entrants == [str(tmp_path / "bots/al")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gmes = 3", "did you mean 'games'"),
        ("games = 0", "games must be from 1"),
        ("games = 'many'", "`games`"),
        ("seed = -1", "seed must be"),
        ("turn_seconds = nan", "turn_seconds must be"),
        ("scenarios = []", "scenarios is empty"),
        ("scenario = 'duel'\nscenarios = ['duel']", "given twice"),
        ("format = 2\nnew = 1", "has format 2"),
        ("games = ", "not valid TOML"),
        pytest.param("#" * 300_000, "is over 256 KiB", id="huge"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, text, cause):
    (tmp_path / "cup.toml").write_text(text)
    with pytest.raises(FurballError, match=f"cup.toml: .*{cause}"):
        make_config({}, tmp_path / "cup.toml")


def test_the_default_folder_follows_from_the_entrants_but_not_their_order_or_the_games():
    def folder(**flags):
        return make_config(flags).folder

    assert folder(entrants=["a", "b"]) == folder(entrants=["b", "a"], games=9) != folder(entrants=["a", "c"])
    assert folder(out="here") == Path("here")
