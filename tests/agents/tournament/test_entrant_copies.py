"""Entrants are built and run from copies, and no submission stops the others."""

import os
import shutil
from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.files import RESULTS_FILE
from furball_agents.tournament.config import make_config
from furball_agents.tournament.entrant_copies import EntrantCopies
from furball_agents.tournament.workers import bundle
from tests.agents.tournament.helpers import bot_folder, run

DUELS = ("--scenario", "duel", "--workers", 1, "--out", "out")
GOLDEN = Path(__file__).with_name("golden")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_bot_may_change_its_own_files_and_no_other_submission_stops_it(capsys):
    bot_folder(Path("diarist"), "writes-file", build="echo ours > binary; rm old.o")
    for name in ("diary.txt", "binary", "old.o"):
        Path("diarist", name).write_text("the author's")
    os.mkfifo("diarist/pipe")
    with Path(bot_folder(Path("hoarder"), "calm"), ".cache").open("wb") as file:
        file.truncate(2**40)
    submitted, command = contents("diarist"), ("diarist", "hoarder", "random", *DUELS, "--games", 2)
    report = run(capsys, *command)
    assert (report["games"], [each["faults"] for each in report["standings"]]) == (2, [{}, {}])
    assert [each["pilot"] for each in report["broken"]] == ["hoarder"]
    assert contents("diarist") == submitted
    assert run(capsys, *command) == report


def test_a_tournament_of_the_first_release_resumes(capsys):
    # That release built the bot in its own folder, and its digest covered the target of a link.
    shutil.copytree(GOLDEN / "built-bot", "ace")
    shutil.copy("ace/source.sh", "ace/bot")
    Path("ace/.furball-built").write_text("bot")
    Path("shared.txt").write_text("weights\n")
    Path("ace/weights").symlink_to("../shared.txt")
    Path("out").mkdir()
    shutil.copy(GOLDEN / "results-1-built-bot.sqlite", Path("out", RESULTS_FILE))
    assert run(capsys, "report", "out")["games"] == 2
    assert run(capsys, "ace", "random", *DUELS, "--games", 4)["games"] == 4
    Path("ace/source.sh").write_text("edited")
    assert "ace has changed" in run(capsys, "ace", "random", *DUELS, "--games", 4)


def test_no_copy_holds_the_tournaments_file_or_outlasts_the_run():
    bot_folder(Path("bot"), "calm")
    Path("bot/cup.toml").write_text("seed = 5")
    with EntrantCopies(make_config({}, Path("bot/cup.toml"))) as copies:
        (source,) = copies.copy(load_entrant("bot")).pilots
        assert sorted(path.name for path in source.folder.iterdir()) == ["bot.py", "bot.toml"]
    assert not source.root.exists()


def test_an_error_names_the_submitted_file_and_not_its_copy(tmp_path):
    Path("bad.safetensors").write_text("not a policy")
    with EntrantCopies(make_config({})) as copies, pytest.raises(PilotError) as caught:
        copies.add(load_entrant("bad.safetensors"))
    assert str(caught.value).startswith(f"{tmp_path}/bad.safetensors")


def test_a_cluster_gets_the_files_as_submitted_less_the_largest_that_do_not_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_BUNDLE_MIB", 1)
    for name, kib in {"small": 300, "large": 800, "huge": 1100}.items():
        Path(bot_folder(Path(name), "calm", build="touch built"), ".weights").write_bytes(bytes(kib * 1024))
    Path("small/python").symlink_to("/usr/bin/python3")
    with EntrantCopies(make_config({"cluster": "tcp://127.0.0.1:1"})) as copies:
        with pytest.raises(PilotError, match="a cluster takes at most"):
            copies.copy(load_entrant("huge"))
        large, small = copies.copy(load_entrant("large")), copies.add(load_entrant("small"))
        assert bundle.too_large([large, small]) == [large]
        (source,) = bundle.unpack_entrant(small, bundle.read_archives(small), tmp_path / "worker").pilots
    assert sorted(path.name for path in source.folder.iterdir()) == [
        ".weights",
        "bot.py",
        "bot.toml",
        "python",
    ]
    assert (source.folder / "python").is_symlink()
