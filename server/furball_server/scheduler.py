"""Shares the event loop's time between clients, by the time that their work is measured to take.

This is start-time fair queueing. The share that has used the least time goes next. A share that was idle
starts level with the one served last, so a light client goes ahead of every busy one and saves up nothing.
"""

import asyncio
import heapq
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

Job = Callable[[], None]

TURN_SECONDS = 0.0005  # for one share, while others wait
SLICE_SECONDS = 0.004  # for all of them, before the loop polls its sockets again
LONG_SLICE_SECONDS = 0.03  # for a share that has the server to itself: longer slices make fewer commits
ALONE_SECONDS = 0.25  # of turns with no other interactive share's between them, before it gets those
BACKGROUND_FRACTION = 0.05  # of a loop that is always busy, or a flood could stop background work for good


@dataclass(eq=False, slots=True)
class Share:
    """A queue of one client's jobs, which run in order."""

    background: bool = False
    interactive: bool = False  # its jobs come from sockets, which a long slice would keep waiting
    jobs: deque[Job] = field(default_factory=deque)
    used_seconds: float = 0.0  # comparable only between the shares of one `FairQueue`
    queued: bool = False  # it is in a `FairQueue`, or taking its turn
    held: bool = False  # none of its jobs runs until `Scheduler.release`


class FairQueue:
    """The shares that have jobs to run, with the one that has used the least time first."""

    def __init__(self) -> None:
        self.waiting: list[tuple[float, int, Share]] = []  # a heap
        self._arrivals = count()
        self._level_seconds = 0.0  # what the share served last had used before its turn
        self._most_seconds = 0.0

    def push(self, share: Share) -> None:
        share.queued, share.used_seconds = True, max(share.used_seconds, self._level_seconds)
        heapq.heappush(self.waiting, (share.used_seconds, next(self._arrivals), share))

    def pop(self) -> Share:
        self._level_seconds, _, share = heapq.heappop(self.waiting)
        return share

    def charge(self, share: Share, seconds: float) -> None:
        share.used_seconds = max(share.used_seconds, self._level_seconds) + seconds
        self._most_seconds = max(self._most_seconds, share.used_seconds)

    def level_if_idle(self) -> None:
        """Forget what every share has used if none is waiting, since that time kept nobody from anything."""
        if not self.waiting:
            self._level_seconds = self._most_seconds


class Scheduler:
    """Runs shares' jobs in turn. Background shares get the time that the others leave over.

    `end_turn` is called after each turn, and its time is charged to the share too.
    """

    def __init__(self, end_turn: Job, cpu_clock: Callable[[], float] = time.thread_time) -> None:
        self.cpu_clock = cpu_clock
        self.current: Share | None = None  # the one that is taking its turn
        self._end_turn = end_turn
        self._loop = asyncio.get_running_loop()
        self._foreground, self._background = FairQueue(), FairQueue()
        self._owed_to_background_seconds = 0.0
        self._slice_due = False
        self._turn_ends = 0.0
        self._last_share: Share | None = None
        self._alone_seconds = 0.0  # since an interactive share other than `_last_share` had a turn

    def add(self, share: Share, job: Job) -> None:
        """Queue a job. It should be short, and add the rest of its work as another."""
        share.jobs.append(job)
        if not share.queued:
            self._enqueue(share)

    def release(self, share: Share) -> None:
        share.held = False
        if not share.queued:
            self._enqueue(share)

    def charge(self, share: Share, seconds: float) -> None:
        """Count time that a client has caused outside its turns."""
        self._queue_of(share).charge(share, seconds)

    def may_go_on(self) -> bool:
        """Whether the job that is running may do more in this turn."""
        return self.current is not None and not self.current.held and self.cpu_clock() < self._turn_ends

    def _queue_of(self, share: Share) -> FairQueue:
        return self._background if share.background else self._foreground

    def _enqueue(self, share: Share) -> None:
        if share.jobs and not share.held:
            self._queue_of(share).push(share)
            if not self._slice_due:
                self._slice_due = True
                self._loop.call_soon(self._run_slice)

    def _run_slice(self) -> None:
        foreground, background = self._foreground, self._background
        now = self.cpu_clock()
        slice_ends = now + SLICE_SECONDS
        try:
            while now < slice_ends and (foreground.waiting or background.waiting):
                is_owed = background.waiting and self._owed_to_background_seconds > SLICE_SECONDS
                queue = foreground if foreground.waiting and not is_owed else background
                share = queue.pop()
                if share.interactive and share is not self._last_share:
                    self._last_share, self._alone_seconds = share, 0.0
                if foreground.waiting or queue.waiting:
                    turn_ends = now + TURN_SECONDS
                elif self._alone_seconds > ALONE_SECONDS and share.interactive:
                    turn_ends = now + LONG_SLICE_SECONDS
                else:
                    turn_ends = slice_ends
                now = self._run_turn(share, now, turn_ends)
        finally:
            foreground.level_if_idle()
            background.level_if_idle()
            self._slice_due = bool(foreground.waiting or background.waiting)
            if self._slice_due:
                self._loop.call_soon(self._run_slice)

    def _run_turn(self, share: Share, started: float, turn_ends: float) -> float:
        """Run at least one of a share's jobs, and charge it. Return the clock's reading afterwards."""
        jobs, self.current, self._turn_ends = share.jobs, share, turn_ends
        try:
            try:
                jobs.popleft()()
                while jobs and self.may_go_on():
                    jobs.popleft()()
            finally:  # or a job's failure would hold back the messages of those before it
                self._end_turn()
        finally:
            ended, self.current, share.queued = self.cpu_clock(), None, False
            self.charge(share, ended - started)
            self._alone_seconds += ended - started
            self._note_background_time(share, ended - started)
            self._enqueue(share)
        return ended

    def _note_background_time(self, share: Share, seconds: float) -> None:
        """Count what background work has been owed, or has been given, while both kinds wanted to run."""
        if share.background and self._foreground.waiting:
            self._owed_to_background_seconds -= seconds * (1 - BACKGROUND_FRACTION)
        elif not share.background and self._background.waiting:
            self._owed_to_background_seconds += seconds * BACKGROUND_FRACTION
