"""What is shared holds nothing private, and an entrant's page holds nothing of a rival's."""

import base64
import gzip
import stat
from pathlib import Path

from furball import Replay, verify_replay
from furball_agents.tournament.report.entrant_pages import PAGES_FOLDER
from furball_agents.tournament.report.file_formats import REPORT_FILES
from furball_cli import main
from tests.agents.tournament.helpers import bot_folder, run
from tests.agents.tournament.report.test_files import ParsedPage

FAR_DUELS = ("--scenario", Path(__file__).parents[1] / "far.toml", "--workers", 1, "--games", 2)
PRIVATE = {"al": "engine fell off", "bo": "bo's plan", "cy": "no compiler"}


def test_each_entrants_words_are_on_its_own_page_and_nowhere_else(capsys):
    organisers = Path("organisers-folder").absolute()
    folders = [
        bot_folder(organisers / "al", "crasher", name="Ace"),
        bot_folder(organisers / "bo", "crasher", name="Ace"),
        bot_folder(organisers / "cy", "calm", build="echo no compiler; exit 3"),
    ]
    source = organisers / "bo/bot.py"
    taunting = source.read_text().replace('{"legs"', '{"target": "taunt", "strafe": "taunt", "legs"')
    source.write_text(taunting.replace(PRIVATE["al"], PRIVATE["bo"]))
    out = organisers / "out"
    (out / PAGES_FOLDER).mkdir(0o700, parents=True)
    (out / PAGES_FOLDER / "withdrawn.html").touch()
    run(capsys, *folders, "pursuit", *FAR_DUELS, "--out", out)

    shared = [*(out / name for name in REPORT_FILES), *(out / "replays").iterdir()]
    assert len(shared) == 10
    for path in shared:
        words = [*PRIVATE.values(), organisers.name, PAGES_FOLDER]
        assert [word for word in words if word in path.read_text("utf-8")] == [], path
    assert "blue-1, crash on turn 2" in ParsedPage(out / "report.html").text
    assert main(["tournament", "replay", str(out), "1-2-1-1"]) == 0
    replay = gzip.decompress(Path("1-2-1-1.furball").read_bytes()).decode()
    assert [word for word in ("Ace (bo)", "legs", "taunt", organisers.name) if word in replay] == [
        "Ace (bo)",
        "legs",
    ]

    pages = {path.stem: ParsedPage(path) for path in (out / PAGES_FOLDER).iterdir()}
    assert pages.keys() == {*PRIVATE, "pursuit"}
    for entrant, page in pages.items():
        assert [owner for owner, words in PRIVATE.items() if words in page.text] == [*{entrant} & {*PRIVATE}]
        assert organisers.name not in page.text
    assert "Beat Ace (al)" in pages["pursuit"].text
    links = [attrs["href"] for _, attrs in pages["al"].tags if "href" in attrs]
    assert len(links) == 4
    for link in links:
        verify_replay(Replay(base64.b64decode(link.removeprefix("data:application/octet-stream;base64,"))))


def test_a_page_lists_the_games_that_its_entrant_lost_in_a_folder_that_only_the_organiser_reads(capsys):
    run(capsys, "pursuit", "tactician", "--games", 12, "--seed", 1, "--workers", 1, "--out", ".")
    games = run(capsys, "games", ".")["games"]
    for name, rival in (("pursuit", "tactician"), ("tactician", "pursuit")):
        text = ParsedPage(Path(PAGES_FOLDER, f"{name}.html")).text
        listed = [game for game in games if f"Game {game['id']} " in text]
        assert listed == [game for game in games if game["winner"] == rival] != []
    assert stat.S_IMODE(Path(PAGES_FOLDER).stat().st_mode) == 0o700
