"""Moves idle matches out of memory into the journal, and brings them back."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import DecodeError
from msgspec.structs import replace

from furball_server.effects import Effects, Peer
from furball_server.journal.rows import ArchiveReader, DropIdleMatch, MatchRows
from furball_server.lobby import expiry
from furball_server.lobby.registry import MatchRegistry
from furball_server.lobby.revocation import Revocations
from furball_server.match.live_match import LiveMatch
from furball_server.match.recovery import Recovery
from furball_server.match.stored import MatchOptions, RecoveryError, decode_match
from furball_server.settings import Settings

PREPARED_SECONDS = 10.0


class Prepared(NamedTuple):
    recovery: Recovery
    last_step_at: float


class IdleMatches:
    """An idle match is in the journal alone. It takes no memory, and counts toward no limit."""

    def __init__(
        self, settings: Settings, archive: ArchiveReader, registry: MatchRegistry, revocations: Revocations
    ) -> None:
        self.on_load: Callable[[LiveMatch], None] = lambda match: None
        self._prepared: dict[str, Prepared] = {}  # by match
        self._settings = settings
        self._archive = archive
        self._registry = registry
        self._revocations = revocations

    def unload(self, match: LiveMatch, now: float, effects: Effects) -> None:
        effects.rows.append(match.to_idle_row(expiry.wake_time(match, self._settings.idle_seconds), now))
        self._registry.remove(match, effects)
        effects.log("match idle", match=match.id)

    def prepare(self, match_id: str, now: float) -> bool:
        """Play a turn of an idle match again, so that `find` is quick. Return whether there was one."""
        if match_id in self._prepared:
            recovery = self._prepared[match_id].recovery
        elif rows := self._rows(match_id, Effects()):
            recovery = Recovery(rows, self._registry.pilot_timeouts)
        else:
            return False
        self._prepared[match_id] = Prepared(recovery, now)
        return recovery.step()

    def forget_prepared(self, now: float) -> None:
        """Drop the matches that were prepared for a request that never came to them."""
        prepared = self._prepared.items()
        self._prepared = {match: it for match, it in prepared if now - it.last_step_at < PREPARED_SECONDS}

    def find(self, match_id: str, peer: Peer, now: float, effects: Effects) -> LiveMatch | None:
        """Return a live match, and load it first if it is idle.

        It then counts against the peer, so that nobody can use up another's slots or keep them out.
        """
        if match_id not in self._registry.matches and (rows := self._rows(match_id, effects)):
            recovery, options = self._take_recovery(rows), _options_of(rows)
            # Format 1 knew a match's maker only by whom it counted against, so that has to stay.
            client = options.client_digest if options and options.maker is None else peer.client_digest
            self._registry.check_room(client)
            if match := self._load(recovery, now, effects):
                match.loaded_at = now
                self._registry.set_options(match, replace(match.options, client_digest=client))
                self._revocations.apply(match, now, effects)
        return self._registry.matches.get(match_id)

    def load_due(self, now: float, effects: Effects) -> bool:
        """Do a step of loading a match whose deadline or expiry has come. Return whether there was one."""
        if self._registry.is_full():
            return False
        for match_id in self._archive.idle_due(now, 1):
            if self.prepare(match_id, now):
                return True
            if rows := self._rows(match_id, effects):
                if match := self._load(self._take_recovery(rows), now, effects):
                    self._revocations.apply(match, now, effects)
                return True
        return False

    def options(self, match_id: str) -> MatchOptions | None:
        """Return an idle match's options, without loading it."""
        rows = self._archive.idle(match_id)
        return _options_of(rows) if rows else None

    def _rows(self, match_id: str, effects: Effects) -> MatchRows | None:
        """Return an idle match's rows. The journal does not know yet of one that `effects` has loaded."""
        if match_id in self._registry.unrestored or not (rows := self._archive.idle(match_id)):
            return None
        was_loaded = any(isinstance(row, DropIdleMatch) and row.match == match_id for row in effects.rows)
        return None if was_loaded else rows

    def _take_recovery(self, rows: MatchRows) -> Recovery:
        prepared = self._prepared.pop(rows.match, None)
        return prepared.recovery if prepared else Recovery(rows, self._registry.pilot_timeouts)

    def _load(self, recovery: Recovery, now: float, effects: Effects) -> LiveMatch | None:
        """Put a match in memory and among the journal's live ones. The caller has to advance it."""
        rows, first_row = recovery.rows, len(effects.rows)
        match = self._registry.restore(recovery, now, effects)
        if rows.match in self._registry.unrestored:
            self._archive.set_aside(rows.match, "it could not be played again")
            return None
        effects.rows.insert(first_row, DropIdleMatch(rows.match))
        if match:
            self.on_load(match)
            effects.rows += [match.to_row(), *rows.entries, *rows.orders]
        return match


def _options_of(rows: MatchRows) -> MatchOptions | None:
    try:
        return decode_match(rows.stored).options
    except (RecoveryError, DecodeError, ValueError):
        return None  # loading the match reports the damage
