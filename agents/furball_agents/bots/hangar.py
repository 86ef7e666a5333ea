"""Bots' processes between games."""

from pathlib import Path
from tempfile import TemporaryDirectory

from furball_agents.bots.entrants import Kind, Member
from furball_agents.bots.launch import COMPILED_COPY
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.process import BotProcess
from furball_agents.bots.warming import compile_for, copy_compiled

LEAST_KEPT = 8  # idle processes; more if both legs of a large scenario need them


class Hangar:
    """A process only ever flies one leg of a pair, so that it cannot meet the same dice twice."""

    def __init__(self, limits: BotLimits) -> None:
        self._limits = limits
        self._all: dict[BotProcess, tuple[Member, int]] = {}
        self._idle: list[BotProcess] = []  # the longest idle first
        self._most_idle = LEAST_KEPT
        self._copies: dict[Member, tuple[Member, TemporaryDirectory[str]]] = {}

    def take(self, member: Member, leg: int) -> BotProcess:
        for process in self._idle:
            if self._all[process] == (member, leg):
                self._idle.remove(process)
                return process
        return self.launch(member, leg)

    def launch(self, member: Member, leg: int) -> BotProcess:
        process = BotProcess(self._housed(member), self._limits)
        self._all[process] = member, leg
        return process

    def put_back(self, processes: list[BotProcess]) -> None:
        """Any other that was taken is stopped."""
        self._most_idle = max(self._most_idle, 2 * len(processes))
        self._idle = (self._idle + processes)[-self._most_idle :]
        self._stop([process for process in self._all if process not in self._idle])

    def close(self) -> None:
        self._idle = []
        self._stop(list(self._all))
        while self._copies:
            _, (_, folder) = self._copies.popitem()
            folder.cleanup()

    def _stop(self, processes: list[BotProcess]) -> None:
        for process in processes:
            process.dismiss()
        for process in processes:
            process.stop()
            del self._all[process]

    def _housed(self, member: Member) -> Member:
        """A sandbox is given the bot's folder. A loose file's may hold rivals, so the file is copied."""
        if not self._limits.wrap or member.kind == Kind.FOLDER:
            return member
        if member not in self._copies:
            folder = TemporaryDirectory(prefix="furball-bot-", ignore_cleanup_errors=True)
            self._copies[member] = member.copied(Path(folder.name)), folder
            if member.kind == Kind.PYTHON:
                compile_for(member)
                copy_compiled(Path(folder.name, COMPILED_COPY))
        return self._copies[member][0]
