"""A script that runs one bot, caps its memory and processes, and in the end kills them all.

It is a process of its own so that it can clean up after a parent that is killed. Its arguments are a socket's
descriptor, the caps on bytes of memory and on processes (0 for none), and the bot's command. It stops the bot
when that socket closes, and then writes to it how the bot ended: an exit status, "memory", "processes", or
nothing if it had to be killed.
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
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import psutil

OVER_MEMORY = "memory"
OVER_PROCESSES = "processes"
THREADS_PER_PROCESS = 32  # on average, at the cap on processes
SANDBOX_PROCESSES = 2  # bubblewrap's own
BYTES_PER_FILE = 1024  # the kernel's memory for a file in a tmpfs, which the tmpfs's size leaves out
NOT_FOUND_STATUS = 127  # as a shell gives
PR_SET_CHILD_SUBREAPER = 36
MEMORY_CHECK_SECONDS = 0.1
SCAN_SECONDS = 0.5  # longer, because finding descendants reads the whole process table
GRACE_SECONDS = 0.5  # for a bot to see the end of its input and exit

assert not TYPE_CHECKING or sys.platform != "win32"  # mypy then skips the rest, which Windows never runs


class Caps(NamedTuple):
    memory_bytes: int
    processes: int  # set only in the sandbox


def main() -> None:
    control, command = socket.socket(fileno=int(sys.argv[1])), sys.argv[4:]
    caps = Caps(int(sys.argv[2]), int(sys.argv[3]))
    if sys.platform == "linux":  # orphans become our children, even those that left the session
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for stop_signal in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(stop_signal, lambda number, _: sys.exit(128 + number))
    status = _supervise(command, control, caps)
    with suppress(OSError):
        control.sendall(status.encode())


def _supervise(command: list[str], control: socket.socket, caps: Caps) -> str:
    try:
        bot = subprocess.Popen(command, process_group=0)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return str(NOT_FOUND_STATUS)
    try:
        for pipe in (0, 1, 2):  # let go of the pipes, so that they close when the bot closes them
            os.dup2(os.open(os.devnull, os.O_RDWR), pipe)
        return _wait_for_end(bot, control, caps)
    finally:
        _kill_descendants(bot.pid)


def _wait_for_end(bot: "subprocess.Popen[bytes]", control: socket.socket, caps: Caps) -> str:
    parent, descendants, next_scan = os.getppid(), [], 0.0
    newest, file_bytes, poll = "", 0, select.poll()
    poll.register(control, select.POLLIN)
    # The parent is checked too, because a process forked from it may hold the socket open after it dies.
    while bot.poll() is None and not poll.poll(MEMORY_CHECK_SECONDS * 1000) and os.getppid() == parent:
        before, newest = newest, _newest_pid() if caps.processes else ""
        if time.monotonic() >= next_scan or newest != before:
            descendants = psutil.Process().children(recursive=True)
            next_scan = time.monotonic() + SCAN_SECONDS
            _reap_orphans(descendants, bot.pid)
            if caps.processes:
                if _too_many(descendants, caps.processes):
                    return OVER_PROCESSES
                file_bytes = BYTES_PER_FILE * _files_in_sandbox(descendants)
        if caps.memory_bytes and file_bytes + sum(map(_resident_bytes, descendants)) > caps.memory_bytes:
            return OVER_MEMORY
    try:
        return str(bot.wait(GRACE_SECONDS))
    except subprocess.TimeoutExpired:
        return ""


def _newest_pid() -> str:
    """The last process or thread to start on this machine. Until it changes, a bot has started none."""
    return Path("/proc/loadavg").read_text().split()[-1]


def _too_many(descendants: list[psutil.Process], max_processes: int) -> bool:
    if len(descendants) > max_processes + SANDBOX_PROCESSES:
        return True
    threads = 0
    for process in descendants:
        with suppress(psutil.Error):
            threads += process.num_threads()
    return threads > max_processes * THREADS_PER_PROCESS


def _files_in_sandbox(descendants: list[psutil.Process]) -> int:
    for process in descendants:
        with suppress(OSError):
            if (root := Path(f"/proc/{process.pid}/root")).stat().st_dev != Path("/").stat().st_dev:
                counts = os.statvfs(root)
                return counts.f_files - counts.f_ffree
    return 0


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
