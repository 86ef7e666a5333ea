import io
import secrets
import time
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np

from furball_agents.contest import Contest, VersionState, uploads
from furball_agents.contest.database import SEASON, Database, snapshot
from furball_agents.contest.field import read_field
from furball_agents.contest.results import add_chunk
from furball_agents.contest.scoring import Scorer
from furball_agents.tournament.config import make_config
from furball_agents.tournament.records import PACKED_RESULT, ChunkResult, FaultLog, GameId, OrdersAndFaults
from furball_agents.tournament.schedule import Chunk

START = 1_900_000_000.0  # 2030-03-17 17:46:40 UTC
DEADLINE = "2030-03-18T12:00:00Z"
DAY = 86_400
MISBEHAVING_BOT = (Path(__file__).parents[1] / "bots" / "misbehaving_bot.py").read_text()
SHORT_DUEL = Path(__file__).with_name("short_duel.toml")


class Clock:
    now = START

    def __call__(self):
        return self.now


def open_contest(folder, clock, settings="", data=None):
    file = folder / "cup.toml"
    defaults = {
        "scenarios": '"duel"',
        "entrants": '["random", "pursuit"]',
        "deadline": DEADLINE,
        "workers": 1,
    }
    lines = [f"{key} = {value}" for key, value in defaults.items() if f"{key} =" not in settings]
    file.write_text("\n".join([*lines, settings]))
    return Contest(make_config({}, file), data, clock)


def zip_of(files):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return saved.getvalue()


def any_zip():
    return zip_of({"bot.toml": f'run = "true {secrets.token_hex()}"'})


def bot_zip(behaviour="circle", build="", code=MISBEHAVING_BOT):
    manifest = f"run = 'python3 -S bot.py {behaviour}'\nbuild = '{build}'"
    return zip_of({"bot.toml": manifest, "bot.py": code})


def entrant_named(contest, name):
    (found,) = (entrant for entrant in contest.queries.entrants() if entrant.name == name)
    return found


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def verdict(contest, version):
    """Wait for a version's trial, and return its state and log."""

    def state():
        return contest.queries.version(version.entrant, version.number).state

    wait_until(lambda: state() not in (VersionState.WAITING, VersionState.ON_TRIAL))
    return state(), contest.queries.trial_log(version.entrant, version.number)


# What follows does the work of a contest's threads, one step at a time and with given results.


def field_of(contest):
    with snapshot(contest.folder) as database:
        return read_field(database)


def end_trial(contest, version, passed=True):
    """Give a version its verdict, and return its id."""
    with closing(Database(contest.folder)) as store, store.transaction() as database:
        query = "SELECT id FROM versions WHERE entrant = ? AND number = ?"
        (found,) = database.execute(query, [version.entrant, version.number]).fetchone()
        uploads.end_trial(database, found, "a verdict\nand more", passed=passed)
    return found


def enter(contest, name):
    """Give an entrant a new playing version. Returns the ids of both."""
    entrant = contest.add_entrant(name).id
    return entrant, end_trial(contest, contest.upload(entrant, any_zip()))


def store_chunk(contest, chunk, half_points, final=SEASON, seconds=0.1, logs=None):
    """`half_points` are the pairing's first version's, by pair and game. `logs` are by version."""
    packed = np.zeros((len(chunk.pairs), 2), PACKED_RESULT)
    packed["half_points"] = half_points
    games = [GameId.of(chunk, pair, index) for pair in chunk.pairs for index in range(2)]
    traces = {
        game: OrdersAndFaults.pack([(logs or {}).get(side, FaultLog()) for side in game.sides], [])
        for game in games
    }
    with closing(Database(contest.folder)) as store, store.transaction() as database:
        result = ChunkResult(chunk, packed, traces, seconds)
        add_chunk(database, result, [bytes(16)] * len(chunk.pairs), final, START)


def store_games(contest, winner, loser, won, lost=0, **options):
    """Store pairs in which one version won both games, and pairs in which it lost both."""
    points = [[2, 2]] * won + [[0, 0]] * lost if winner < loser else [[0, 0]] * won + [[2, 2]] * lost
    store_chunk(
        contest, Chunk((min(winner, loser), max(winner, loser)), 0, range(won + lost)), points, **options
    )


def score(contest, clock):
    with closing(Database(contest.folder)) as store, closing(Scorer(store, contest.config, clock)) as scorer:
        scorer.update()
