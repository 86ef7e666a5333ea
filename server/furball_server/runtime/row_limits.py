"""Bounds the rows that wait for a commit, by holding back the clients that cause them."""

from collections import Counter, defaultdict

from furball_server.journal.rows import Row
from furball_server.journal.writer import CommitGroup, JournalWriter
from furball_server.scheduler import Scheduler, Share

SHARE_BYTES = 1024 * 1024  # everyone's answers wait for the commit that these are in
TOTAL_BYTES = 8 * 1024 * 1024


class RowLimits:
    """Holds a share once it has `SHARE_BYTES` waiting, or any at all if `TOTAL_BYTES` are waiting."""

    def __init__(self, writer: JournalWriter, scheduler: Scheduler) -> None:
        self._writer, self._scheduler = writer, scheduler
        self._bytes = defaultdict[CommitGroup, Counter[Share]](Counter)

    def add(self, rows: list[Row]) -> None:
        """Pass rows to the writer, and count them against the share that is taking its turn."""
        writer, share = self._writer, self._scheduler.current
        bytes_before = writer.waiting_bytes
        writer.add(rows)
        if share:
            self._bytes[writer.pending][share] += writer.waiting_bytes - bytes_before
            share.held = self._is_past_limit(share)

    def committed(self, group: CommitGroup) -> None:
        for share in self._bytes.pop(group, ()):
            if share.held and not self._is_past_limit(share):
                self._scheduler.release(share)

    def release_all(self) -> None:
        """Let every share run while the journal is failing, so that its requests are refused."""
        for shares in self._bytes.values():
            for share in shares:
                self._scheduler.release(share)

    def _is_past_limit(self, share: Share) -> bool:
        own_bytes = sum(by_share[share] for by_share in self._bytes.values())
        return own_bytes > (0 if self._writer.waiting_bytes > TOTAL_BYTES else SHARE_BYTES)
