"""Stands between a runner and one bot: caps its memory, and ends it and all that it started.

This is a script, since it must outlive a runner that is killed. Its arguments are a socket's
descriptor, the cap in bytes (0 for none) and the command. The socket closing means "stop". The keeper
writes to it how the bot ended: an exit status, or "memory".
"""

import ctypes
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil

OVER_MEMORY = "memory"
NOT_FOUND_STATUS = 127  # as a shell's
PR_SET_CHILD_SUBREAPER = 36
WEIGH_SECONDS = 0.1
CENSUS_SECONDS = 0.5  # finding descendants reads the whole process table
GRACE_SECONDS = 0.5  # for a bot to see the end of its input and leave


def main() -> None:
    lifeline, cap_bytes, command = socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]), sys.argv[3:]
    if sys.platform == "linux":  # orphans become our children, even those that left the session
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    verdict = _keep(command, lifeline, cap_bytes)
    with suppress(OSError):
        lifeline.sendall(verdict.encode())


def _keep(command: list[str], lifeline: socket.socket, cap_bytes: int) -> str:
    try:
        bot = subprocess.Popen(command, process_group=0)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return str(NOT_FOUND_STATUS)
    try:
        for pipe in (0, 1, 2):  # so that they close when the bot's do
            os.dup2(os.open(os.devnull, os.O_RDWR), pipe)
        return _watch(bot, lifeline, cap_bytes)
    finally:
        _end_all(bot.pid)


def _watch(bot: "subprocess.Popen[bytes]", lifeline: socket.socket, cap_bytes: int) -> str:
    runner, family, census_due = os.getppid(), [], 0.0
    poll = select.poll()
    poll.register(lifeline, select.POLLIN)
    # A process forked from the runner may hold the lifeline open after it.
    while bot.poll() is None and not poll.poll(WEIGH_SECONDS * 1000) and os.getppid() == runner:
        if time.monotonic() >= census_due:
            family, census_due = psutil.Process().children(recursive=True), time.monotonic() + CENSUS_SECONDS
            _reap_orphans(family, bot.pid)
        if cap_bytes and sum(map(_resident_bytes, family)) > cap_bytes:
            return OVER_MEMORY
    try:
        return str(bot.wait(GRACE_SECONDS))
    except subprocess.TimeoutExpired:
        return ""


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _reap_orphans(family: list[psutil.Process], bot: int) -> None:
    for process in family:
        if process.pid != bot:
            with suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)


def _end_all(group: int) -> None:
    family = psutil.Process().children(recursive=True)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    while family:
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()
        family = psutil.Process().children(recursive=True)


if __name__ == "__main__":
    main()
