"""Rebuilds replays and works out debriefs for visitors, within a fixed share of the machine."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from furball import Replay
from furball.debrief import Debrief
from furball_agents.debrief import DebriefJob
from furball_server.threads import run_in_thread

T = TypeVar("T")

MAX_WAITING = 32
MAX_DEBRIEFS_UNDER_WAY = 12
MAX_DEBRIEFS_FOR_ONE = 2  # all who are not signed in count as one
KEPT_DEBRIEFS = 64
MAX_OWED_SECONDS = 0.5  # of rest, before a visitor has to wait for it
MAX_REST_SECONDS = 1.0  # the first debrief may have to compile, which is no reason to rest as long again


class BusyError(Exception):
    """The site is doing as much for visitors as it may. The message is for the visitor."""


class _Pending(NamedTuple):
    asker: str
    job: DebriefJob
    task: asyncio.Task[Debrief]


class ReplayWork:
    """Does one piece of work at a time on a thread, and owes a rest as long as each piece took.

    So visitors take at most half a core from the games, however many they are. A debrief's slices wait until
    no rest is owed, and a page only until little is.
    """

    def __init__(self) -> None:
        self._working = asyncio.Lock()
        self._slicing = asyncio.Lock()  # so that a page waits for one slice, and not for one of each debrief
        self._rested_at = 0.0
        self._waiting = 0
        self._pending: dict[int, _Pending] = {}
        self._debriefs = OrderedDict[int, asyncio.Task[Debrief]]()  # finished, the least lately used first

    async def run(self, work: Callable[[], T]) -> T:
        """Do the work after that of earlier visitors, or raise BusyError if too many are waiting."""
        if self._waiting >= MAX_WAITING:
            raise BusyError("Many replays are being made just now. Try again in a few seconds.")
        self._waiting += 1
        try:
            return await self._run_next(work)
        finally:
            self._waiting -= 1

    async def debrief(
        self, game: int, load: Callable[[], Replay], asker: str, seconds: float
    ) -> Debrief | float:
        """Return a game's debrief, or the share of it that is done if it takes over `seconds` more."""
        if not self._is_known(game):
            self._check_room(asker)
            job = await self.run(lambda: DebriefJob(load()))
            if not self._is_known(game):  # another visitor may have asked meanwhile
                self._check_room(asker)
                self._start(game, job, asker)
        if pending := self._pending.get(game):
            with suppress(TimeoutError):
                return await asyncio.wait_for(asyncio.shield(pending.task), seconds)
            return pending.job.progress
        self._debriefs.move_to_end(game)
        return self._debriefs[game].result()

    def _is_known(self, game: int) -> bool:
        return game in self._pending or game in self._debriefs

    def _check_room(self, asker: str) -> None:
        askers = [pending.asker for pending in self._pending.values()]
        if len(askers) >= MAX_DEBRIEFS_UNDER_WAY or askers.count(asker) >= MAX_DEBRIEFS_FOR_ONE:
            raise BusyError("Other debriefs are being worked out. Try again in a few seconds.")

    def _start(self, game: int, job: DebriefJob, asker: str) -> None:
        def keep(task: asyncio.Task[Debrief]) -> None:
            del self._pending[game]
            self._debriefs[game] = task
            if len(self._debriefs) > KEPT_DEBRIEFS:
                self._debriefs.popitem(last=False)

        task = asyncio.create_task(self._finish(job))
        task.add_done_callback(keep)
        self._pending[game] = _Pending(asker, job, task)

    async def _finish(self, job: DebriefJob) -> Debrief:
        while True:
            async with self._slicing:
                await self._rest_until_owing(0)
                if (debrief := await self._run_next(job.advance)) is not None:
                    return debrief

    async def _rest_until_owing(self, seconds: float) -> None:
        await asyncio.sleep(max(0, self._rested_at - seconds - time.monotonic()))

    async def _run_next(self, work: Callable[[], T]) -> T:
        async with self._working:
            await self._rest_until_owing(MAX_OWED_SECONDS)
            began = time.monotonic()
            try:
                return await run_in_thread(work)
            finally:
                seconds = time.monotonic() - began
                self._rested_at = max(self._rested_at, began) + seconds + min(seconds, MAX_REST_SECONDS)
