"""Exponential back-off between retries."""

import asyncio
import random
import time

FIRST_WAIT_SECONDS = 0.05
LONGEST_WAIT_SECONDS = 5.0


class Backoff:
    """Waits that double up to a cap. Each is cut by a random part, so that clients do not retry together."""

    def __init__(self, give_up_seconds: float) -> None:
        self._give_up_seconds = give_up_seconds
        self._wait_seconds = FIRST_WAIT_SECONDS
        self._give_up_at: float | None = None

    def next_wait_seconds(self, now: float) -> float | None:
        """Return the next wait, or None once `give_up_seconds` have passed since the first one."""
        if self._give_up_at is None:
            self._give_up_at = now + self._give_up_seconds
        if now >= self._give_up_at:
            return None
        seconds = self._wait_seconds * random.uniform(0.5, 1)
        self._wait_seconds = min(2 * self._wait_seconds, LONGEST_WAIT_SECONDS)
        return min(seconds, self._give_up_at - now)

    async def wait(self) -> bool:
        """Sleep for the next wait. Return False, without sleeping, if it is time to give up."""
        seconds = self.next_wait_seconds(time.monotonic())
        if seconds is not None:
            await asyncio.sleep(seconds)
        return seconds is not None

    def reset_deadline(self) -> None:
        """Count `give_up_seconds` again from the next wait. The waits stay as long as they were."""
        self._give_up_at = None
