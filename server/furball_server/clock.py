"""The server's clock, which stands still whenever nobody can play, and the matches' alarms on it."""

import asyncio
from collections.abc import Callable
from math import inf
from typing import NamedTuple


class Timer(NamedTuple):
    when: float  # on the loop's clock; uvloop's handle does not tell if it is due at once
    handle: asyncio.Handle


class Clock:
    """It is made stopped."""

    def __init__(self, reading: float, on_alarm: Callable[[str], None]) -> None:
        self.timers: dict[str, Timer] = {}
        self._on_alarm = on_alarm
        self._loop = asyncio.get_running_loop()
        self._stopped_at: float | None = reading
        self._behind_seconds = self._loop.time() - reading  # the loop's time; it only ever grows
        self._rung: set[str] = set()  # while stopped

    def now(self) -> float:
        return self._loop.time() - self._behind_seconds if self._stopped_at is None else self._stopped_at

    def stop(self) -> None:
        self._stopped_at = self.now()

    def start(self) -> None:
        reading, self._stopped_at = self.now(), None
        self._behind_seconds = self._loop.time() - reading
        rung, self._rung = self._rung, set()
        for match_id in rung:
            self.set_alarm(match_id, reading)

    def set_alarm(self, match_id: str, alarm: float) -> None:
        """A timer that is early is left to ring and be set again, so a quick turn sets none."""
        timer, when = self.timers.get(match_id), alarm + self._behind_seconds
        if when >= (timer.when if timer else inf):
            return
        if timer:
            timer.handle.cancel()
        when = max(when, self._loop.time())
        self.timers[match_id] = Timer(when, self._loop.call_at(when, self._ring, match_id))

    def clear_alarm(self, match_id: str) -> None:
        self._rung.discard(match_id)
        if timer := self.timers.pop(match_id, None):
            timer.handle.cancel()

    def _ring(self, match_id: str) -> None:
        del self.timers[match_id]
        if self._stopped_at is None:
            self._on_alarm(match_id)
        else:
            self._rung.add(match_id)
