"""The server's clock, which stops whenever nobody can play, and the matches' alarms on it."""

import asyncio
from collections.abc import Callable
from math import inf
from typing import NamedTuple


class _Timer(NamedTuple):
    when: float  # on the event loop's clock; uvloop's handle has no `when` if it is due at once
    handle: asyncio.Handle


class ServerClock:
    """A clock that can be stopped, with at most one timer for each match. It is made stopped."""

    def __init__(self, reading: float, on_alarm: Callable[[str], None]) -> None:
        self.timers: dict[str, _Timer] = {}
        self._on_alarm = on_alarm
        self._loop = asyncio.get_running_loop()
        self._stopped_at: float | None = reading
        self._offset_seconds = self._loop.time() - reading  # behind the event loop's clock; it only grows
        self._missed: set[str] = set()  # matches whose timers fired while the clock was stopped

    def now(self) -> float:
        return self._loop.time() - self._offset_seconds if self._stopped_at is None else self._stopped_at

    def stop(self) -> None:
        self._stopped_at = self.now()

    def start(self) -> None:
        reading, self._stopped_at = self.now(), None
        self._offset_seconds = self._loop.time() - reading
        missed, self._missed = self._missed, set()
        for match_id in missed:
            self.set_alarm(match_id, reading)

    def set_alarm(self, match_id: str, alarm: float) -> None:
        """Call `on_alarm` for the match no later than `alarm`.

        An earlier timer is left to fire and be set again, so a quick turn costs no new timer.
        """
        timer, when = self.timers.get(match_id), alarm + self._offset_seconds
        if when >= (timer.when if timer else inf):
            return
        if timer:
            timer.handle.cancel()
        when = max(when, self._loop.time())
        self.timers[match_id] = _Timer(when, self._loop.call_at(when, self._fire, match_id))

    def clear_alarm(self, match_id: str) -> None:
        self._missed.discard(match_id)
        if timer := self.timers.pop(match_id, None):
            timer.handle.cancel()

    def _fire(self, match_id: str) -> None:
        del self.timers[match_id]
        if self._stopped_at is None:
            self._on_alarm(match_id)
        else:
            self._missed.add(match_id)
