"""Tells when the disk has room for little more than the matches under way."""

import shutil
from collections.abc import Mapping

from furball_server.journal.store import Journal
from furball_server.lobby.disk_shares import bytes_to_play
from furball_server.match.live_match import LiveMatch

MIB = 1024 * 1024
RESERVE_BYTES = 256 * MIB  # for the write-ahead log, stale rows, chat, and idle matches that wake
RECOVERY_BYTES = 32 * MIB  # more must be free to end a shortage than to begin one, so that it does not flap


class DiskSpace:
    """Compares the free space with what the matches in memory may write."""

    def __init__(self, journal: Journal, matches: Mapping[str, LiveMatch]) -> None:
        self.low = False
        self.free_bytes = self.needed_bytes = 0
        self._journal, self._matches = journal, matches
        self._match_bytes: dict[str, int] = {}

    def check(self) -> None:
        known = self._match_bytes
        self._match_bytes = {
            match_id: known.get(match_id) or bytes_to_play(match.game.scenario)
            for match_id, match in self._matches.items()
        }
        self.needed_bytes = RESERVE_BYTES + sum(self._match_bytes.values())
        self.free_bytes = shutil.disk_usage(self._journal.folder).free + self._journal.reusable_bytes()
        self.low = self.free_bytes < self.needed_bytes + RECOVERY_BYTES * self.low
