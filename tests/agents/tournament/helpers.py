"""Helpers that run `furball tournament`, in this process or another, and write bots to enter in it."""

import json
import shlex
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil

from furball import load_replay, verify_replay
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.preflight import TRIAL_TURNS
from furball_agents.tournament.scoreboard import Scoreboard
from furball_agents.tournament.store import read_store
from furball_cli import main

# It turns by its seed and `style`. The other styles misbehave, or leave a record.
BOT = """
import json, os, random, sys
style = {style!r}
process = os.urandom(8).hex()  # every sandbox gives out the same pids
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        dice = random.Random(None if style == "wild" else f"{{style}} {{message['seed']}}")
        if style.startswith("logs-seed"):
            print(process, message["seed"], message["seat"], file=sys.stderr, flush=True)
        print('{{"type": "ready"}}', flush=True)
    elif message["type"] == "turn":
        if style == "crasher" and message["turn"] == 2:
            sys.exit("engine fell off")
        if style == "writes-file":
            open("diary.txt", "a").write("dear diary")
        if style == "stuck" or (style == "stuck as blue" and message["view"]["seat"] == "blue-1"):
            continue
        if style == "sleeper" and message["turn"] == {after_trial}:
            os.system("sleep 600")
        me = message["view"]["aircraft"][message["view"]["seat"]]
        forward = min(me["min_speed"], me["points"])
        turn = dice.choice([-1, 0, 1]) if me["points"] > forward else 0
        order = {{"legs": [{{"forward": forward, "turn": turn}}]}}
        print(json.dumps({{"type": "order", "turn": message["turn"], "order": order}}), flush=True)
"""


def bot_folder(folder, style, name="", build=""):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bot.py").write_text(BOT.format(style=style, after_trial=TRIAL_TURNS + 1))
    keys = {"name": name, "build": build, "run": f"{shlex.quote(sys.executable)} -S bot.py"}
    (folder / "bot.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
    return str(folder)


def run(capsys, *arguments):
    """The JSON that it prints, or with status 2 its message."""
    capsys.readouterr()
    status = main(["tournament", *map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    assert status in (0, 2)
    return json.loads(out) if status == 0 else err.splitlines()[-1]


def check_every_replay(capsys, folder):
    games = run(capsys, "games", folder)["games"]
    for game in games:
        assert main(["tournament", "replay", str(folder), game["id"], "--out", "one.furball"]) == 0
        replay = load_replay("one.furball")
        verify_replay(replay)
        result = replay.result
        flew = dict(zip(("blue", "red"), game["sides"], strict=True))
        assert (flew.get(result.winner), result.reason, result.turns) == (
            game["winner"],
            game["reason"],
            game["turns"],
        )
    return games


def table(report):
    """The standings and the counts of endings, without any names."""
    figures = ("rating", "interval", "wins", "draws", "losses", "faults")
    return [[standing[key] for key in figures] for standing in report["standings"]], report["reasons"]


@contextmanager
def started(*arguments, program=("-m", "furball_cli"), **options):
    command = [sys.executable, *program, "tournament", *map(str, arguments), "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(command, start_new_session=True, **pipes, **options) as runner:
        try:
            yield runner
        finally:
            with suppress(psutil.NoSuchProcess):
                runner.kill()


def games_in(folder):
    with suppress(TournamentError), read_store(folder) as (store, config):
        return Scoreboard.load(store, config).games
    return 0


def runs_program(parent, name):
    with suppress(psutil.NoSuchProcess):
        return any(process.name() == name for process in parent.children(recursive=True))
    return False


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
