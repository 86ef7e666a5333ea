"""One seed gives one table, however the tournament is run, stopped or spread."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from furball_cli import main
from furball_cli.bench import loopback
from tests.agents.bots.helpers import wait_until
from tests.agents.tournament.helpers import bot_folder, games_in, is_alive, run, runs_program, started, table

pytestmark = pytest.mark.slow

LOOPBACK = loopback.__file__
GAMES = 20
PLANNED = 6 * GAMES
SEEDED = ("--seed", 7, "--scenario", "duel", "--scenario", "gunship")


@pytest.fixture(scope="module")
def entrant_specs(tmp_path_factory):
    """One bot has to be built, and so has to be built on a cluster too."""
    folder = tmp_path_factory.mktemp("entrant_specs")
    built = bot_folder(folder / "built", "nervous", build="cp source.txt bot.py")
    (folder / "built/bot.py").rename(folder / "built/source.txt")
    return [bot_folder(folder / "calm", "calm"), built, "pursuit", "tactician"]


@pytest.fixture(scope="module")
def expected(entrant_specs, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    assert (
        main(
            [
                "tournament",
                *entrant_specs,
                *map(str, (*SEEDED, "--games", GAMES, "--workers", 1, "--out", out)),
            ]
        )
        == 0
    )
    report = json.loads((out / "report.json").read_text())
    assert report["games"] == PLANNED
    assert not any(standing["faults"] for standing in report["standings"])
    return table(report)


def test_with_two_workers_a_late_entrant_more_games_and_all_shuffled_and_renamed(capsys, tmp_path, expected):
    zed, abe = bot_folder(tmp_path / "z", "calm", "Zed"), bot_folder(tmp_path / "a", "nervous", "Abe")
    flags = ("--seed", 7, "--scenario", "gunship", "--scenario", "duel", "--out", tmp_path / "out")
    assert run(capsys, "tactician", abe, *flags, "--games", 8, "--workers", 1)["games"] == 8
    entrants = ("pursuit", zed, abe, "tactician")
    assert table(run(capsys, *entrants, *flags, "--games", GAMES, "--workers", 2)) == expected


def test_after_ctrl_c_and_kill_9_and_the_death_of_a_worker(tmp_path, entrant_specs, expected):
    command = (*entrant_specs, *SEEDED, "--games", GAMES, "--out", tmp_path)
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        before = games_in(tmp_path)
        with started(*command, "--workers", 1) as runner:
            wait_until(lambda before=before: games_in(tmp_path) > before)
            os.killpg(runner.pid, stop)  # as a terminal does
            assert "Traceback" not in runner.communicate()[1]
            assert runner.returncode == status
    before = games_in(tmp_path)
    with started(*command, "--workers", 2) as runner:
        wait_until(lambda: games_in(tmp_path) > before)
        next(each for each in runner.children() if "workers.main" in each.cmdline()[-1]).kill()
        assert games_in(tmp_path) < PLANNED
        assert table(json.loads(runner.communicate()[0])) == expected


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_run_that_is_stopped_in_the_middle_of_a_turn(tmp_path, stop):
    sleeper = bot_folder(tmp_path / "sleeper", "sleeper")
    with started(
        sleeper, "pursuit", "--turn-seconds", 500, "--workers", 1, "--out", tmp_path / "o"
    ) as runner:
        wait_until(lambda: runs_program(runner, "sleep"))
        processes = runner.children(recursive=True)
        runner.send_signal(stop)
        wait_until(lambda: not any(map(is_alive, processes)), seconds=20)


def test_an_entrant_edited_during_the_run_plays_on_as_it_was_submitted(tmp_path, entrant_specs, expected):
    bot = bot_folder(tmp_path / "bot", "calm")
    command = (bot, *entrant_specs[1:], *SEEDED, "--games", GAMES, "--workers", 1, "--out", tmp_path / "out")
    with started(*command) as runner:
        wait_until(lambda: games_in(tmp_path / "out"))
        bot_folder(tmp_path / "bot", "crasher")
        assert games_in(tmp_path / "out") < PLANNED
        assert table(json.loads(runner.communicate()[0])) == expected


@contextmanager
def dask_node(folder, *arguments, **variables):
    folder.mkdir()
    command, pipe = [sys.executable, LOOPBACK, *arguments], subprocess.PIPE
    environment = os.environ | {"TMPDIR": str(folder)} | variables
    with psutil.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=folder, env=environment) as node:
        address = node.stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        listening = [each.laddr for each in node.net_connections() if each.status == psutil.CONN_LISTEN]
        assert [f"tcp://{host}:{port}" for host, port in listening] == [address]
        yield node, address


def runs_bot_from(node, folder):
    with suppress(psutil.NoSuchProcess):
        commands = [" ".join(process.cmdline()) for process in node.children(recursive=True)]
        return any("bot.py" in command and folder in command for command in commands)
    return False


def test_on_a_cluster_that_loses_a_worker_and_flies_its_own_copies_of_the_entrants(
    tmp_path, entrant_specs, expected
):
    pytest.importorskip("distributed")
    out, own = (
        tmp_path / "out",
        [shutil.copytree(bot, tmp_path / "bots" / Path(bot).name) for bot in entrant_specs[:2]],
    )
    with ExitStack() as stack:
        _, address = stack.enter_context(dask_node(tmp_path / "scheduler", "scheduler"))
        (lost, _), (left, _) = (stack.enter_context(dask_node(tmp_path / n, "worker", address)) for n in "ab")
        command = (*own, *entrant_specs[2:], *SEEDED, "--games", GAMES, "--cluster", address, "--out", out)
        with started(*command, program=(LOOPBACK, "furball")) as runner:
            own_copy = str(tmp_path / "a/furball-")
            wait_until(lambda: not is_alive(runner) or (games_in(out) and runs_bot_from(lost, own_copy)))
            assert is_alive(runner), runner.communicate()
            processes = lost.children(recursive=True)
            lost.kill()
            assert games_in(out) < PLANNED
            printed, errors = runner.communicate()
            assert runner.returncode == 0, errors
        assert table(json.loads(printed)) == expected
        assert is_alive(left)
        assert (left.children(), list((tmp_path / "b").glob("furball-*"))) == ([], [])
        wait_until(lambda: not any(map(is_alive, processes)), seconds=20)


def test_games_that_a_worker_lacks_the_tools_for_are_played_here(tmp_path):
    pytest.importorskip("distributed")
    # The worker's time zone stands for a machine that lacks a compiler.
    bot = bot_folder(tmp_path / "bot", "calm", build='test "$TZ" != Etc/GMT+5')
    with ExitStack() as stack:
        _, address = stack.enter_context(dask_node(tmp_path / "scheduler", "scheduler"))
        stack.enter_context(dask_node(tmp_path / "worker", "worker", address, TZ="Etc/GMT+5"))
        command = (bot, "random", "--scenario", "duel", "--games", 4, "--cluster", address, "--out", "out")
        printed, errors = stack.enter_context(started(*command, program=(LOOPBACK, "furball"))).communicate()
    assert errors.count("on a Dask worker the build of bot exited with status 1") == 1
    report = json.loads(printed)
    assert (report["games"], [each["faults"] for each in report["standings"]]) == (4, [{}, {}])


def test_a_lost_scheduler_stops_the_run_in_one_line_and_its_games_are_kept(tmp_path):
    pytest.importorskip("distributed")
    with ExitStack() as stack:
        scheduler, address = stack.enter_context(dask_node(tmp_path / "scheduler", "scheduler"))
        stack.enter_context(dask_node(tmp_path / "worker", "worker", address))
        command = ("pursuit", "random", "--games", 10**8, "--cluster", address, "--out", tmp_path / "out")
        runner = stack.enter_context(started(*command, program=(LOOPBACK, "furball")))
        wait_until(lambda: games_in(tmp_path / "out"))
        scheduler.kill()
        assert runner.communicate()[1] == f"furball: the Dask scheduler at {address} does not answer\n"
        assert runner.returncode == 2
        assert games_in(tmp_path / "out")


@pytest.mark.parametrize("address", ["", "0.0.0.0:8786"])
def test_an_address_that_would_let_dask_choose_is_refused(tmp_path, address):
    pytest.importorskip("distributed")
    command = ("pursuit", "random", f"--cluster={address}", "--out", tmp_path)
    with started(*command, program=(LOOPBACK, "furball")) as runner:
        assert "is not a scheduler's address" in runner.communicate()[1]
        assert runner.returncode == 2
