"""No process of a bot outlives its game or its runner."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.agents.bots.helpers import bot_spec, faults, one_duel, wait_until


@pytest.fixture
def wrapped(tmp_path):
    """A bot behind a shell, beside one grandchild and one orphan in a session of its own."""
    pids, detach = tmp_path / "pids", "import os, time; os.setsid(); time.sleep(100)"

    def spec(behaviour):
        (tmp_path / "wrapper.sh").write_text(
            f"""trap '' TERM INT HUP
            sleep 100 & echo $! $$ >>{pids}
            ({sys.executable} -S -c '{detach}' & echo $! >>{pids})
            {bot_spec(behaviour).removeprefix("exec:")}; sleep 100"""
        )
        return f"exec:sh {tmp_path}/wrapper.sh"

    spec.pids = lambda: [int(pid) for pid in pids.read_text().split()] if pids.exists() else []
    return spec


@pytest.mark.parametrize("behaviour", ["none", pytest.param("hang", marks=pytest.mark.slow)])
def test_grandchildren_are_gone_after_a_finish_or_a_timeout(wrapped, behaviour):
    one_duel(wrapped(behaviour), turn_seconds=0.3, bank_seconds=0, sandbox=False)
    assert [psutil.pid_exists(pid) for pid in wrapped.pids()] == [False] * 3


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_grandchildren_are_gone_after_the_runner_is_stopped(wrapped, ending):
    command = [sys.executable, "-m", "furball_cli", "bot", "check", wrapped("slow-start 1000")]
    command.append("--no-sandbox")
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as runner:
        try:
            wait_until(lambda: len(wrapped.pids()) == 3, seconds=200)
            assert all(map(psutil.pid_exists, wrapped.pids()))
        finally:
            runner.send_signal(ending)
    wait_until(lambda: not any(map(psutil.pid_exists, wrapped.pids())), seconds=20)


@pytest.mark.slow
def test_a_sandboxed_bot_is_gone_after_the_runner_is_killed():
    command = [sys.executable, "-m", "furball_cli", "bot", "check", "exec:setsid sleep 100 & sleep 100"]
    with psutil.Popen(command) as runner:
        try:
            wait_until(lambda: _sleepers(runner) == 2, seconds=200)
            descendants = runner.children(recursive=True)
        finally:
            runner.kill()
    wait_until(lambda: not any(map(_is_alive, descendants)), seconds=20)


def _sleepers(runner):
    with suppress(psutil.NoSuchProcess):
        return [process.name() for process in runner.children(recursive=True)].count("sleep")


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_the_memory_cap_counts_the_bots_children():
    report = one_duel(bot_spec("use-memory 2"), memory_mib=100)
    assert faults(report)[0] == ("blue-1", 2, "memory")
    assert "100 MiB" in report.faults[0].message
