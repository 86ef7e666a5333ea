import os
import subprocess
from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.bots import files
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.frozen import freeze
from tests.agents.bots.helpers import folder_with


@pytest.fixture
def copies(tmp_path_factory):
    return tmp_path_factory.mktemp("copies")


def write(*names, text="text"):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def regular_files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(folder)) for path in paths}


def test_a_copy_has_what_the_bot_needs_and_nothing_of_the_tournaments(copies):
    folder_with('build = "true"\nrun = "./x"\nignore = ["*.bin"]')
    needed = {"x", ".env", "weights.bin", "node_modules/left/pad.js"}
    withheld = {"cup.toml", "out/report.html", "old/results.sqlite", "old/report.html", ".git/config"}
    write(*(f"bot/{name}" for name in needed | withheld))
    Path("bot/x").chmod(0o4500)
    Path("bot/empty").mkdir()
    os.mkfifo("bot/pipe")
    private = [Path("bot/cup.toml"), Path("bot/out")]
    entrant = load_entrant("bot", private)
    copy = freeze(entrant, copies, private)
    (source,) = copy.pilots
    assert regular_files(source.folder) == {"bot.toml", *needed}
    assert (copy.digest, [path.name for path in copy.files]) == (entrant.digest, ["bot.toml", "x"])
    assert (source.folder / "empty").is_dir()
    assert (source.folder / "x").stat().st_mode & 0o7777 == 0o755
    assert (source.folder / "x").stat().st_mtime_ns == Path("bot/x").stat().st_mtime_ns


def test_the_digest_is_of_what_was_copied(copies):
    folder_with('run = "./x"')
    write("bot/x")
    loaded = load_entrant("bot")
    write("bot/x", text="edited")
    assert freeze(loaded, copies).digest == load_entrant("bot").digest != loaded.digest


def test_a_link_brings_in_nothing_from_outside_and_adds_nothing_to_the_digest(copies):
    folder_with('run = "./x"')
    write("bot/x")
    write("rival/plan", "out/results.sqlite", "bot/cup.toml", text="secret")
    links = {"a": "../rival/plan", "b": "../rival", "c": "../out/results.sqlite", "d": "cup.toml", "e": "e"}
    for name, target in (links | {"own": Path("bot/x").absolute()}).items():
        Path("bot", name).symlink_to(target)
    copy = freeze(load_entrant("bot"), copies, [Path("bot/cup.toml")])
    (source,) = copy.pilots
    assert regular_files(source.folder) == {"bot.toml", "x"}
    assert (source.folder / "own").resolve() == source.folder / "x"
    assert not (source.folder / "d").exists()
    write("rival/plan", "out/results.sqlite", "bot/cup.toml", text="changed")
    assert freeze(load_entrant("bot"), copies, [Path("bot/cup.toml")]).digest == copy.digest


@pytest.mark.parametrize("spec", ["eve/ace.py:Ace", "exec:sh eve/ace.py"])
def test_a_loose_file_imports_no_rival_through_a_link(copies, spec):
    write("eve/ace.py", text="import aim, plan, plans")
    write("eve/aim.py", "eve/unused.py", "rival/plan.py")
    Path("eve/plan.py").symlink_to("../rival/plan.py")
    Path("eve/plans").symlink_to("../rival")
    freeze(load_entrant(spec), copies)
    assert {Path(name).name for name in regular_files(copies)} == {"ace.py", "aim.py"}


def test_a_command_runs_the_copies_of_the_files_that_it_names(copies, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("a", "b", "c", text="old ")
    entrant = load_entrant(f"exec:cat a ~/b {tmp_path}/c")
    copy = freeze(entrant, copies)
    write("a", "b", "c", text="new ")
    (source,) = copy.pilots
    assert subprocess.check_output(source.run, shell=True, cwd=source.folder) == b"old old old "
    assert copy.digest == entrant.digest


@pytest.mark.parametrize("name", ["weights", ".hidden"])
def test_a_huge_file_is_refused_without_being_read(copies, name):
    with (folder_with('run = "x"') / name).open("wb") as file:
        file.truncate(2**40)
    with pytest.raises(PilotError, match="holds 1,048,576 MiB, and the most for a bot is 2,048 MiB"):
        freeze(load_entrant("bot"), copies)
    assert regular_files(copies) == set()


def test_too_many_files_or_too_deep_a_folder_is_refused(copies, monkeypatch):
    folder_with('run = "x"').joinpath(*[".d"] * (files.MAX_DEPTH + 1)).mkdir(parents=True)
    with pytest.raises(PilotError, match="nested over 100 deep"):
        freeze(load_entrant("bot"), copies)
    monkeypatch.setattr(files, "MAX_FILES", 50)
    with pytest.raises(PilotError, match="over 50 files"):
        freeze(load_entrant("bot"), copies)


def test_a_file_that_cannot_be_copied_is_named(copies):
    folder_with('run = "x"')
    write("bot/x")
    (source,) = (loaded := load_entrant("exec:sh bot/x")).pilots
    source.files[0].unlink()
    with pytest.raises(PilotError, match="bot/x: cannot be copied: No such file"):
        freeze(loaded, copies)
