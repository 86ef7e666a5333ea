"""A script that runs one bot, caps its memory, and in the end kills it and every process that it started.

It is a process of its own so that it can clean up after a parent that is killed. Its arguments are a socket's
descriptor, the memory cap in bytes (0 for none) and the bot's command. It stops the bot when that socket
closes, and then writes to it how the bot ended: an exit status, "memory", or nothing if it had to be killed.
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
NOT_FOUND_STATUS = 127  # as a shell gives
PR_SET_CHILD_SUBREAPER = 36
MEMORY_CHECK_SECONDS = 0.1
SCAN_SECONDS = 0.5  # longer, because finding descendants reads the whole process table
GRACE_SECONDS = 0.5  # for a bot to see the end of its input and exit


def main() -> None:
    control, max_bytes, command = socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]), sys.argv[3:]
    if sys.platform == "linux":  # orphans become our children, even those that left the session
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for stop_signal in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(stop_signal, lambda number, _: sys.exit(128 + number))
    status = _supervise(command, control, max_bytes)
    with suppress(OSError):
        control.sendall(status.encode())


def _supervise(command: list[str], control: socket.socket, max_bytes: int) -> str:
    try:
        bot = subprocess.Popen(command, process_group=0)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return str(NOT_FOUND_STATUS)
    try:
        for pipe in (0, 1, 2):  # let go of the pipes, so that they close when the bot closes them
            os.dup2(os.open(os.devnull, os.O_RDWR), pipe)
        return _wait_for_end(bot, control, max_bytes)
    finally:
        _kill_descendants(bot.pid)


def _wait_for_end(bot: "subprocess.Popen[bytes]", control: socket.socket, max_bytes: int) -> str:
    parent, descendants, next_scan = os.getppid(), [], 0.0
    poll = select.poll()
    poll.register(control, select.POLLIN)
    # The parent is checked too, because a process forked from it may hold the socket open after it dies.
    while bot.poll() is None and not poll.poll(MEMORY_CHECK_SECONDS * 1000) and os.getppid() == parent:
        if time.monotonic() >= next_scan:
            descendants = psutil.Process().children(recursive=True)
            next_scan = time.monotonic() + SCAN_SECONDS
            _reap_orphans(descendants, bot.pid)
        if max_bytes and sum(map(_resident_bytes, descendants)) > max_bytes:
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


def _reap_orphans(descendants: list[psutil.Process], bot_pid: int) -> None:
    for process in descendants:
        if process.pid != bot_pid:
            with suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)


def _kill_descendants(group: int) -> None:
    descendants = psutil.Process().children(recursive=True)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    while descendants:
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()
        descendants = psutil.Process().children(recursive=True)


if __name__ == "__main__":
    main()
