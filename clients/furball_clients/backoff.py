"""Waiting between tries."""

import asyncio
import random
import time

FIRST_WAIT_SECONDS = 0.05
LONGEST_WAIT_SECONDS = 5.0


class Backoff:
    """Waits that double up to a cap. Each is cut by a random part, so that a crowd does not return as one."""

    def __init__(self, patience_seconds: float) -> None:
        self._patience_seconds = patience_seconds
        self._wait_seconds = FIRST_WAIT_SECONDS
        self._give_up_at: float | None = None

    def next_wait_seconds(self, now: float) -> float | None:
        """None once the patience has run out, counted from the first wait."""
        if self._give_up_at is None:
            self._give_up_at = now + self._patience_seconds
        if now >= self._give_up_at:
            return None
        seconds = self._wait_seconds * random.uniform(0.5, 1)
        self._wait_seconds = min(2 * self._wait_seconds, LONGEST_WAIT_SECONDS)
        return min(seconds, self._give_up_at - now)

    async def wait(self) -> bool:
        """Whether to try again."""
        seconds = self.next_wait_seconds(time.monotonic())
        if seconds is not None:
            await asyncio.sleep(seconds)
        return seconds is not None

    def renew_patience(self) -> None:
        """The waits stay as long as they were."""
        self._give_up_at = None
