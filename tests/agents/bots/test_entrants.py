import gc
import pickle
import shutil
from pathlib import Path

import gymnasium
import psutil
import pytest

from furball import FurballError, Game, PilotError
from furball_agents.bots.building import build_entrant
from furball_agents.bots.entrants import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.manifest import Manifest, read_manifest
from furball_agents.pilots.registry import BUILTIN_PILOTS, load_pilot
from furball_agents.pilots.spec import BUILTIN_NAMES, split_team
from furball_agents.sim.run_match import play_match, seat_pilots
from tests.agents.bots.flying import DUEL, ROGUE, SECRET, one_duel, rogue

GOLDEN = Path(__file__).with_name("golden") / "format-1"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder_with(manifest, name="bot"):
    Path(name).mkdir()
    Path(name, "bot.toml").write_bytes(manifest if isinstance(manifest, bytes) else manifest.encode())
    return Path(name)


def test_the_golden_manifest_reads_however_it_was_saved():
    saved = b"\xef\xbb\xbf" + (GOLDEN / "bot.toml").read_bytes().replace(b"\n", b"\r\n")
    expected = Manifest(
        name="Röda Baronen", build="cc -O2 -o bot bot.c", run="./bot --depth 3", ignore=["notes", "*.csv"]
    )
    assert read_manifest(GOLDEN) == read_manifest(folder_with(saved)) == expected


@pytest.mark.parametrize(("typed", "name"), [(" Red\xa0Baron", "Red Baron"), ("👩\u200d✈️", "👩✈️")])
def test_a_pasted_name_is_read(typed, name):
    assert read_manifest(folder_with(f'run = "x"\nname = "{typed}"')).name == name


def test_a_line_bot_named_as_a_python_pilot_is_pointed_to_exec():
    Path("bot.py").write_text("import json")
    with pytest.raises(PilotError, match=r"exec:python3 bot\.py"):
        load_pilot("bot.py")


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ('name = "x"', "needs the command"),
        ('rnu = "x"', "did you mean 'run'"),
        ("run = node bot.js", "not valid TOML.*line 1"),
        ('run = ["node"]', "Expected `str`.*`run`"),
        ('format = 2\nstart = "x"', "format 2"),
        ('run = "x"\nname = "a\\u001b[2J"', "printable"),
        ('run = "é"'.encode("utf-16"), "not UTF-8"),
        ("#" * 20_000, "over 16 KiB"),
    ],
    ids=range(8),
)
def test_a_bad_manifest_is_explained(manifest, words):
    with pytest.raises(PilotError, match=rf"bot\.toml: .*{words}"):
        load_entrant(str(folder_with(manifest)))


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("exec:", "needs a command"),
        ("exec:sh 'a", "quotation"),
        ("exec:./absent", "no program"),
        (".", "no bot.toml"),
    ],
)
def test_a_bad_spec_is_explained(spec, words):
    with pytest.raises(PilotError, match=words):
        load_entrant(spec)


@pytest.mark.parametrize(
    "bad", [{"turn_seconds": 0}, {"bank_seconds": float("nan")}, {"bank_seconds": 1e308}, {"wrap": "a 'b"}]
)
def test_bad_limits_are_refused(bad):
    with pytest.raises(FurballError, match=next(iter(bad))):
        BotLimits(**bad)


@pytest.mark.parametrize(
    "parts",
    [
        ["exec:node bot.js", "pursuit"],
        ["pursuit", "exec:./c++bot --sum 1+2", "exec:node 'a b.js'"],
        ["exec:sh -c 'echo a+random+b'", "c++.py:Ace", "my+bot"],
        ['exec:bot "x+exec:y"'],
        ["c++.py:Ace", "random"],
    ],
)
def test_a_team_splits_only_between_pilots(parts):
    Path("c++.py").touch()
    folder_with('run = "x"', "my+bot")
    assert split_team("+".join(parts)) == parts


def test_every_built_in_pilot_is_a_batchable_entrant():
    assert list(BUILTIN_PILOTS) == list(BUILTIN_NAMES)
    assert load_entrant("Pursuit+trained").batchable
    assert not load_entrant(f"pursuit+{rogue()}").batchable


def test_a_digest_follows_sources_but_not_what_is_built_or_logged():
    folder = folder_with('build = "cp source made"\nrun = "./made"\nignore = ["notes/"]')
    (folder / "source").write_text("one")
    entrant = load_entrant("bot")
    build_entrant(entrant, BotLimits())
    (folder / "notes").mkdir()
    (folder / "cup").mkdir()
    for name in ("notes/ideas", "debug.log", "results", "cup/results.sqlite", "cup/report.html"):
        (folder / name).touch()
    assert (folder / "made").read_text() == "one"
    assert load_entrant("bot/bot.toml", skip=[folder / "results"]).digest == entrant.digest
    (folder / "source").write_text("two")
    assert load_entrant("bot", skip=[folder / "results"]).digest != entrant.digest


def test_a_bot_one_folder_down_is_pointed_to():
    Path("upload").mkdir()
    folder_with('run = "x"', "upload/ace")
    with pytest.raises(PilotError, match="there is one in upload/ace"):
        load_entrant("upload")


def test_a_python_files_neighbours_are_part_of_it():
    for name, text in {
        "ace.py": "import aim",
        "aim.py": "from lead import x",
        "lead.py": "",
        "other.py": "",
    }.items():
        Path(name).write_text(text)
    assert [path.name for path in load_entrant("ace.py:Ace").files] == ["ace.py", "aim.py", "lead.py"]


@pytest.mark.parametrize(
    ("build", "words"),
    [
        ("echo no such header >&2; exit 3", "status 3\nno such header"),
        pytest.param("sleep 60", "took over", marks=pytest.mark.slow),
    ],
)
def test_a_failed_build_shows_why(build, words):
    folder_with(f'build = "{build}"\nrun = "x"')
    with pytest.raises(PilotError, match=words):
        build_entrant(load_entrant("bot"), BotLimits(build_seconds=0.2 if "sleep" in build else 60))


def test_the_wrapper_is_put_around_builds_and_runs(tmp_path):
    Path("wrap.sh").write_text(f'echo "$1" >>{tmp_path}/wrapped; shift; exec "$@"')
    folder_with(f'build = "true"\nrun = "{rogue().removeprefix("exec:")}"', "my bot")
    wrap = f"sh {tmp_path}/wrap.sh {{folder}}"
    build_entrant(load_entrant("my bot"), BotLimits(wrap=wrap))
    assert one_duel("my bot", wrap=wrap).faults == []
    assert Path("wrapped").read_text().splitlines() == [str(tmp_path / "my bot")] * 2


def test_under_a_wrapper_a_loose_bot_sees_only_its_own_files():
    shutil.copy(ROGUE, "mine.py")
    Path("tournament.toml").touch()
    report = one_duel(rogue("spy 1").replace(str(ROGUE), "mine.py"), wrap="env")
    assert '"files": ["mine.py"]' in report.stderr["blue-1"]


def test_a_bot_flies_the_same_as_an_ordinary_pilot(capfd):
    pilots = pickle.loads(pickle.dumps(seat_pilots(DUEL, [rogue("tell"), "random"])))
    results = [play_match(Game(DUEL, secret=SECRET), pilots) for _ in range(2)]
    assert results == [one_duel(rogue()).result] * 2
    assert '"previewed"' in capfd.readouterr().err


def test_a_crash_stops_an_ordinary_match_with_its_cause():
    with pytest.raises(PilotError, match=r"blue-1 failed on turn 2: .* exited with status 1$"):
        play_match(Game(DUEL, 1), seat_pilots(DUEL, [rogue("crash 2"), "random"]))


def test_an_environment_keeps_its_bot_through_unfinished_episodes(capfd):
    env = gymnasium.make("furball_agents:Furball-v0", scenario="duel", opponent=load_pilot(rogue("spy 1")))
    for seed in range(4):
        env.reset(seed=seed)
        env.step(env.action_space.sample())
    pids = [line.split(",")[0] for line in capfd.readouterr().err.splitlines() if line.startswith('{"pid"')]
    assert len(pids) == 4
    assert len(set(pids)) <= 2
    del env
    gc.collect()
    assert not any(psutil.pid_exists(int(pid.split()[-1])) for pid in pids)
