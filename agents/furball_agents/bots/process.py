"""One bot's pipes. No read or write here ever waits."""

import os
import select
import subprocess
from collections import deque

import msgspec

from furball_agents.bots.entrants import Member
from furball_agents.bots.keeper import OVER_MEMORY
from furball_agents.bots.launch import Kept, describe_status, run_command
from furball_agents.bots.limits import MAX_LINE_BYTES, BotLimits
from furball_agents.bots.report import FaultKind
from furball_agents.bots.transcript import Transcript

READ_BYTES = 64 * 1024
NO_PIPE = -1

_encode = msgspec.json.Encoder().encode


class BotProcess:
    """Without `keep_stderr`, the bot's standard error is ours."""

    def __init__(self, member: Member, limits: BotLimits, *, keep_stderr: bool = True) -> None:
        self._limits = limits
        stderr = subprocess.PIPE if keep_stderr else None
        self._kept = Kept(
            member, run_command(member), limits.wrap, memory_mib=limits.memory_mib, stderr=stderr
        )
        self._pipes = self._kept.keeper.stdin, self._kept.keeper.stdout, self._kept.keeper.stderr
        self._input, self._output, self._errors = (pipe.fileno() if pipe else NO_PIPE for pipe in self._pipes)
        for descriptor in {self._input, self._output, self._errors} - {NO_PIPE}:
            os.set_blocking(descriptor, False)
        self.lines = deque[bytes]()  # an overlong one loses its middle, but stays overlong
        self.unsent = bytearray()
        self.at_end = False  # of its standard output
        self.games = 0
        self.partial = b""  # a line that has not ended yet
        self.transcript = Transcript(limits.stderr_kib * 1024)

    def send(self, message: object) -> None:
        self.unsent += _encode(message)
        self.unsent += b"\n"
        self._write()

    def interests(self) -> list[tuple[int, int]]:
        """Descriptors to poll, and for what."""
        wanted = [(self._output, select.POLLIN)]
        if self._errors != NO_PIPE:
            wanted.append((self._errors, select.POLLIN))
        if self.unsent:
            wanted.append((self._input, select.POLLOUT))
        return wanted

    def serve(self, descriptor: int) -> None:
        if descriptor == self._output:
            self._read()
        elif descriptor == self._errors:
            self.read_errors()
        else:
            self._write()

    def read_errors(self) -> None:
        if self._errors != NO_PIPE and (chunk := _read(self._errors)) is not None:
            self.transcript.add(chunk)
            if not chunk:
                self._errors = NO_PIPE

    def take_transcript(self) -> str:
        self.read_errors()
        taken, self.transcript = self.transcript, Transcript(self._limits.stderr_kib * 1024)
        return taken.text()

    def dismiss(self) -> None:
        self._kept.dismiss()

    def stop(self) -> tuple[FaultKind, str]:
        """End it, and say how it ended. This may be repeated."""
        verdict = self._kept.stop()
        self.read_errors()
        self.at_end, self._errors = True, NO_PIPE
        for pipe in filter(None, self._pipes):
            pipe.close()
        if verdict == OVER_MEMORY:
            return FaultKind.MEMORY, f"used more than {self._limits.memory_mib} MiB of memory"
        return FaultKind.CRASH, describe_status(verdict)

    def _write(self) -> None:
        try:
            del self.unsent[: os.write(self._input, self.unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # its silence or its exit will tell
            self.unsent.clear()

    def _read(self) -> None:
        if chunk := _read(self._output):
            *whole, partial = (self.partial + chunk).split(b"\n")
            self.partial = partial[: MAX_LINE_BYTES + 1]
            self.lines.extend(whole)
        elif chunk is not None:
            self.lines.append(self.partial)
            self.at_end = True


def _read(descriptor: int) -> bytes | None:
    """None if there is nothing yet, and empty at the end."""
    try:
        return os.read(descriptor, READ_BYTES)
    except BlockingIOError:
        return None
