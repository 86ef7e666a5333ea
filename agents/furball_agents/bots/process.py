"""Runs a bot's commands under a supervisor, and reads and writes a bot's pipes without blocking."""

import os
import select
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from selectors import EVENT_READ, EVENT_WRITE

import msgspec

from furball import PilotError
from furball_agents.bots import supervisor
from furball_agents.bots.bubblewrap import SHELL
from furball_agents.bots.diagnostics import RUN_HINTS, Transcript, sandbox_hint
from furball_agents.bots.entrant import PilotFiles
from furball_agents.bots.limits import MAX_LINE_BYTES, BotLimits, FaultKind
from furball_agents.bots.sandbox import Launch, launch_run, scratch_folder
from furball_agents.pilots.spec import PilotKind, require_bot_support

STOP_SECONDS = 5
READ_BYTES = 64 * 1024
NO_PIPE = -1
SIGNAL_STATUS = 128  # a shell or bubblewrap exits with this plus the signal that killed its command
SHELL_STATUS_HINTS = {
    126: " (a file is not executable)",
    supervisor.NOT_FOUND_STATUS: " (a program is not installed, or not on the PATH)",
}

_encode = msgspec.json.Encoder().encode


class SupervisedCommand:
    """A command of the bot `name`, which runs under the supervisor script.

    It ends, with every process that it started, on `stop` or when this process ends. `popen` is the
    supervisor's process, whose pipes are the command's.
    """

    def __init__(self, name: str, launch: Launch, *, stderr: int | None) -> None:
        require_bot_support()
        self._control, theirs = socket.socketpair()
        self._status: str | None = None
        caps = str(int(launch.memory_mib * 2**20)), str(launch.processes)
        script = [sys.executable, "-P", supervisor.__file__, str(theirs.fileno()), *caps]
        try:
            self.popen = subprocess.Popen(
                [*script, *launch.command],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=launch.folder,
                env=launch.environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C then reaches only this process, which stops its bots
            )
        except OSError as error:
            self._control.close()
            raise PilotError(f"{name} cannot be started: {error}") from error
        finally:
            theirs.close()

    def request_stop(self) -> None:
        """Tell it to stop, without waiting, so that several can stop at once."""
        if self.popen.stdin:
            self.popen.stdin.close()
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)

    def stop(self) -> str:
        """Stop it and wait. Returns the supervisor's status, which is empty if the command was killed."""
        if self._status is None:
            self.request_stop()
            self._status = ""
            with self._control, suppress(OSError, subprocess.TimeoutExpired):
                self._control.settimeout(STOP_SECONDS)
                self._status = self._control.recv(64).decode()
                self.popen.wait(STOP_SECONDS)
        return self._status


def describe_status(status: str) -> str:
    """Put in words an exit status that `SupervisedCommand.stop` returned."""
    if not status:
        return "closed its standard output"
    code = int(status)
    if (number := -code if code < 0 else code - SIGNAL_STATUS) in signal.valid_signals():
        return f"was killed by signal {number} ({signal.strsignal(number)})"
    return f"exited with status {code}{SHELL_STATUS_HINTS.get(code, '')}"


def poll_pipes(wanted: Iterable[tuple[int, int]], seconds: float) -> list[int]:
    """Wait until a descriptor is ready for its event, EVENT_READ or EVENT_WRITE. Return those that are."""
    if sys.platform == "win32":
        raise NotImplementedError  # no bot starts there
    poll = select.poll()
    for descriptor, event in wanted:
        poll.register(descriptor, select.POLLIN if event == EVENT_READ else select.POLLOUT)
    return [descriptor for descriptor, _ in poll.poll(seconds * 1000)]


class BotProcess:
    """A running bot, with buffers for its pipes. No read or write here ever blocks.

    Without `capture_stderr`, the bot writes to this process's standard error.
    """

    def __init__(self, source: PilotFiles, limits: BotLimits, *, capture_stderr: bool) -> None:
        self._limits = limits
        stderr = subprocess.PIPE if capture_stderr else None
        self._scratch = scratch_folder(source)
        try:
            launch = launch_run(source, _run_command(source), limits, Path(self._scratch.name))
            self._command = SupervisedCommand(source.name, launch, stderr=stderr)
        except BaseException:
            self._scratch.cleanup()
            raise
        popen = self._command.popen
        self._pipes = popen.stdin, popen.stdout, popen.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() if pipe else NO_PIPE for pipe in self._pipes)
        if sys.platform != "win32":
            for descriptor in {self._stdin, self._stdout, self._stderr} - {NO_PIPE}:
                os.set_blocking(descriptor, False)
        self.lines = deque[bytes]()  # a line that is too long loses its middle, but stays too long
        self.partial_line = b""
        self.unsent = bytearray()
        self.stdout_closed = False
        self.games_played = 0
        self.transcript = Transcript(limits.stderr_kib * 1024)

    def send(self, message: object) -> None:
        """Queue a message, and write as much as the pipe will take now."""
        self.unsent += _encode(message)
        self.unsent += b"\n"
        self._write_stdin()

    def poll_events(self) -> list[tuple[int, int]]:
        """The descriptors to poll, each with its event."""
        wanted = [(self._stdout, EVENT_READ)]
        if self._stderr != NO_PIPE:
            wanted.append((self._stderr, EVENT_READ))
        if self.unsent:
            wanted.append((self._stdin, EVENT_WRITE))
        return wanted

    def handle_ready(self, descriptor: int) -> None:
        """Read or write a descriptor that the poll found ready."""
        if descriptor == self._stdout:
            self._read_stdout()
        elif descriptor == self._stderr:
            self._read_stderr()
        else:
            self._write_stdin()

    def take_transcript(self) -> str:
        """Return the transcript's text, and begin a new one."""
        self._read_stderr()
        taken, self.transcript = self.transcript, Transcript(self._limits.stderr_kib * 1024)
        return taken.text()

    def request_stop(self) -> None:
        self._command.request_stop()

    def stop(self) -> tuple[FaultKind, str]:
        """Stop the bot, and say how it ended. It is safe to call this again."""
        status = self._command.stop()
        self._scratch.cleanup()
        self._read_stderr()
        self.stdout_closed, self._stderr = True, NO_PIPE
        for pipe in filter(None, self._pipes):
            pipe.close()
        if status == supervisor.OVER_MEMORY:
            return FaultKind.MEMORY, f"used more than {self._limits.memory_mib} MiB of memory"
        if status == supervisor.OVER_PROCESSES:
            how = f"had more than {self._limits.processes} processes, or too many threads"
            return FaultKind.CRASH, f"{how} (--processes raises the cap)"
        hint = sandbox_hint(self.transcript.text(), RUN_HINTS, self._limits)
        return FaultKind.CRASH, describe_status(status) + hint

    def _write_stdin(self) -> None:
        try:
            del self.unsent[: os.write(self._stdin, self.unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # this will show as a crash or a timeout
            self.unsent.clear()

    def _read_stdout(self) -> None:
        if chunk := _read(self._stdout):
            *whole, partial = (self.partial_line + chunk).split(b"\n")
            self.partial_line = partial[: MAX_LINE_BYTES + 1]
            self.lines.extend(whole)
        elif chunk is not None:
            self.lines.append(self.partial_line)
            self.stdout_closed = True

    def _read_stderr(self) -> None:
        if self._stderr != NO_PIPE and (chunk := _read(self._stderr)) is not None:
            self.transcript.add(chunk)
            if not chunk:
                self._stderr = NO_PIPE


def _run_command(source: PilotFiles) -> list[str]:
    if source.kind == PilotKind.PYTHON:
        return [sys.executable, "-P", "-m", "furball_agents.bots.python_main", source.run]
    return [SHELL, "-c", source.run]


def _read(descriptor: int) -> bytes | None:
    """Read what is there. Returns None if there is nothing yet, and no bytes once the pipe has closed."""
    try:
        return os.read(descriptor, READ_BYTES)
    except BlockingIOError:
        return None
