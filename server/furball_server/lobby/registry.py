"""The live matches, from their creation or recovery to their end."""

import secrets
from collections import Counter
from collections.abc import Iterator
from itertools import count, repeat
from typing import Any, cast

import msgspec

from furball import Game, Result, Scenario
from furball.dice_secret import SECRET_BYTES, secret_from_seed
from furball.protocol import ErrorCode, Refusal
from furball_server.auth.hashing import digest
from furball_server.effects import Effects
from furball_server.journal.rows import ArchiveReader, DropMatch, FinishMatch
from furball_server.ladder.results import LadderResults
from furball_server.lobby import expiry
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.disk_shares import DiskShares
from furball_server.lobby.finished import FinishedMatches
from furball_server.match import admission, leaving, rated, succession, turns
from furball_server.match.base import MatchState
from furball_server.match.finished_match import finish_row, result_message
from furball_server.match.live_match import LiveMatch, PilotTimeouts
from furball_server.match.recovery import Recovery
from furball_server.match.seats import MAX_TOKENS, SeatPilots
from furball_server.match.stored import (
    STORED_MATCH_FORMAT,
    FinalState,
    MatchOptions,
    StoredHost,
    StoredMatch,
    StoredSeatState,
)
from furball_server.match.views import views_by_team
from furball_server.settings import Settings

MATCH_ID_BYTES = 8
NO_HOST = StoredHost()


class MatchRegistry:
    """Holds the live matches, keeps them within the server's limits, and archives each one as it ends."""

    def __init__(
        self,
        settings: Settings,
        catalogue: Catalogue,
        archive: ArchiveReader,
        finished: FinishedMatches,
        ladder: LadderResults,
    ) -> None:
        self.matches: dict[str, LiveMatch] = {}
        self.unrestored: set[str] = set()  # matches that failed to load; their rows stay in the journal
        self.pilot_timeouts = PilotTimeouts(settings.pilot_seconds, catalogue.lazily_compiled_pilots())
        self.by_token: dict[bytes, LiveMatch] = {}  # by digest, so that `create` and `quick` can be repeated
        self._token_digests: dict[str, list[bytes]] = {}  # by match
        self._counts_by_client = Counter[bytes]()
        self._disk_shares = DiskShares()
        self._settings = settings
        self._catalogue = catalogue
        self._journal = archive
        self._finished = finished
        self._ladder = ladder
        self._seeds: Iterator[int | None] = repeat(None) if settings.seed is None else count(settings.seed)

    def create(
        self,
        scenario: Scenario,
        options: MatchOptions,
        pilots: dict[str, SeatPilots],
        now: float,
        effects: Effects,
        host: StoredHost = NO_HOST,
    ) -> LiveMatch:
        """Add a waiting match, or refuse with `server-full`. `pilots` has each seat's pilots."""
        return self.add_new(self.build(scenario, options, pilots, host), now, effects)

    def build(
        self,
        scenario: Scenario,
        options: MatchOptions,
        pilots: dict[str, SeatPilots],
        host: StoredHost,
        dice_salt: str = "",
    ) -> LiveMatch:
        """Make a waiting match for `add_new`, or refuse with `server-full`. Until then it leaves no trace.

        A seeded server gives the same dice again after a restart, except to matches with different salts.
        """
        self.check_room(options.client_digest)
        if self._journal.is_low_on_space():
            problem = (
                "the server is short of disk space: it takes no new matches until its operator frees some"
            )
            raise Refusal(ErrorCode.SERVER_FULL, problem)
        self._disk_shares.check(options.client_digest, scenario, self._journal.bytes_for_matches())
        secret = secret_from_seed(next(self._seeds))
        game = Game(scenario, secret=digest(secret.hex() + dice_salt)[:SECRET_BYTES] if dice_salt else secret)
        seats = [
            StoredSeatState(
                id=seat,
                team=game.team_of(seat),
                pilot=pilots[seat].pilot,
                wingman=pilots[seat].wingman,
                bank_seconds=options.bank_seconds,
            )
            for seat in game.seats
        ]
        encoded = msgspec.Raw(msgspec.msgpack.encode(game.scenario))
        stored = StoredMatch(
            format=STORED_MATCH_FORMAT,
            options=options,
            scenario=encoded,
            secret=game.secret,
            seats=seats,
            host=host,
        )
        match_id = f"{self._settings.node}-{secrets.token_hex(MATCH_ID_BYTES)}"
        return LiveMatch(match_id, stored, game, self.pilot_timeouts)

    def add_new(self, match: LiveMatch, now: float, effects: Effects) -> LiveMatch:
        """Add a match from `build`, and store it."""
        options = match.options
        if options.auto_start_seconds is not None:
            match.auto_start_at = now + options.auto_start_seconds
        self._add(match)
        effects.rows.append(match.to_row())
        effects.log("match created", match=match.id, scenario=options.scenario)
        return match

    def restore(self, recovery: Recovery, now: float, effects: Effects) -> LiveMatch | None:
        """Add a match from its rows. Return None if it cannot be restored, or has to end."""
        rows = recovery.rows
        try:
            match = recovery.finish(now)
        except Exception as error:
            self.unrestored.add(rows.match)
            effects.log("match not restored", match=rows.match, exc_info=error)
            return None
        if isinstance(match, FinishMatch):
            effects.rows.append(match)
            effects.log("match over", match=rows.match, winner=None, reason=match.info.reason)
            return None
        for seat in match.seating.seats.values():
            seat.pilot, seat.wingman = self._catalogue.still_offered(seat)
        self._add(match)
        effects.log("match restored", match=match.id, turn=match.turn.number)
        return match

    def index_token(self, match: LiveMatch, token_digest: bytes) -> None:
        """Put a match in `by_token` until it leaves memory, or many newer tokens have come."""
        if self.by_token.get(token_digest) is not match:
            self.by_token[token_digest] = match
            digests = self._token_digests.setdefault(match.id, [])
            digests.append(token_digest)
            if len(digests) > MAX_TOKENS * len(match.seating.seats):
                self._forget_token(match, digests.pop(0))

    def advance(self, match: LiveMatch, now: float, effects: Effects) -> None:
        """Do what is due in a match, then save it or end it. Call it after every input to the match."""
        effects.touched.add(match.id)
        if match.state is MatchState.WAITING:
            if match.options.quick and now >= match.auto_start_at:
                _free_disconnected_seats(match)
            if _is_abandoned_room(match):
                self.abort(match, "expired", effects)
                return
        succession.pass_on_if_due(match, now, effects)
        expiry.stop_clock_if_unattended(match, self._settings.idle_seconds, now)
        try:
            turns.advance(match, now, effects)
        except Exception as error:
            # A turn that cannot resolve would fail again at every alarm.
            effects.log("match failed", match=match.id, exc_info=error)
            self.abort(match, "failed", effects)
            return
        if match.state is MatchState.OVER:
            self._finish(match, effects)
            return
        if match.options.rated and (teams := rated.forfeiting_teams(match)):
            self._end_early(match, *match.views.recorder.forfeit(teams), effects)
            return
        succession.set_timers(match, now, effects)
        expiry.set_timers(match, self._settings.idle_seconds, now)
        if match.changed:
            match.changed = False
            effects.rows.append(match.to_row())

    def abort(self, match: LiveMatch, reason: str, effects: Effects) -> None:
        """End a match that is "expired", "failed" or "revoked". One that had started keeps its replay."""
        leaving.remove_everyone(match, reason, effects)
        if match.state is MatchState.WAITING:
            self.remove(match, effects)
            effects.rows.append(DropMatch(match.id))
            effects.log("match dropped", match=match.id, reason=reason)
        else:
            result, replay = match.views.recorder.cut_short(reason if reason == "failed" else "abandoned")
            self._end_early(match, result, replay, effects)

    def remove(self, match: LiveMatch, effects: Effects) -> None:
        """Take a match out of memory."""
        del self.matches[match.id]
        effects.touched.add(match.id)
        if match.host.peer:
            match.host.peer.matches.discard(match.id)
        self._count(match, -1)
        for token_digest in self._token_digests.pop(match.id, ()):
            self._forget_token(match, token_digest)

    def set_options(self, match: LiveMatch, options: MatchOptions) -> None:
        """Replace a match's options, which may count it against another client."""
        self._count(match, -1)
        match.options, match.changed = options, True
        self._count(match, 1)

    def is_full(self) -> bool:
        return len(self.matches) >= self._settings.max_matches

    def check_room(self, client_digest: bytes | None) -> None:
        """Refuse one more match in memory if the server, or this client, has all that it may."""
        if self.is_full():
            raise Refusal(ErrorCode.SERVER_FULL, f"the server holds its limit of {len(self.matches)} matches")
        limit = self._settings.max_matches_per_client
        if client_digest and limit and self._counts_by_client[client_digest] >= limit:
            raise Refusal(
                ErrorCode.SERVER_FULL, f"one client may have {limit} matches open: finish some first"
            )

    def _finish(self, match: LiveMatch, effects: Effects) -> None:
        game = match.game
        assert game.result is not None
        views = {team: game.encoded_view(team, "msgpack") for team in game.teams}
        final = FinalState(result=game.result, views=views, events=cast(Any, game.encoded_log("msgpack")))
        self._archive(match, final, match.views.recorder.to_bytes(), effects)

    def _end_early(self, match: LiveMatch, result: Result, replay: bytes, effects: Effects) -> None:
        self._archive(
            match, FinalState(result=result, views=views_by_team(match.game), events=[]), replay, effects
        )

    def _archive(self, match: LiveMatch, final: FinalState, replay: bytes, effects: Effects) -> None:
        self.remove(match, effects)
        result = effects.results[match.id] = final.result
        row = finish_row(match.id, match.to_stored(), final, replay)
        effects.rows.append(row._replace(ladder=self._ladder.add_result(match, result)))
        effects.log("match over", match=match.id, winner=result.winner, reason=result.reason)
        for peer, seat in match.seating.followers():
            effects.send(peer, result_message(match, seat, final))
        self._finished.keep_followers(match)

    def _add(self, match: LiveMatch) -> None:
        self.matches[match.id] = match
        self._count(match, 1)

    def _forget_token(self, match: LiveMatch, token_digest: bytes) -> None:
        if self.by_token.get(token_digest) is match:
            del self.by_token[token_digest]

    def _count(self, match: LiveMatch, change: int) -> None:
        self._disk_shares.count(match.options.client_digest, match.game.scenario, change)
        if client := match.options.client_digest:
            self._counts_by_client[client] += change
            if not self._counts_by_client[client]:
                del self._counts_by_client[client]


def _free_disconnected_seats(match: LiveMatch) -> None:
    """Leave out of a quick match those who went away while it waited."""
    for seat in match.seating.held():
        if seat.peer is None:
            admission.vacate(match, seat)


def _is_abandoned_room(match: LiveMatch) -> bool:
    """Whether everyone has left a waiting match, and it is not waiting for its creator."""
    awaits_creator = match.host.creator is not None and match.options.auto_start_seconds is None
    return not awaits_creator and not match.seating.held()
