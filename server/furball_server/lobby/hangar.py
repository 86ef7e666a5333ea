"""The open matches, from their making or recovery to their end."""

import secrets
from collections import Counter
from collections.abc import Iterator
from itertools import count, repeat
from math import inf

import msgspec

from furball import Game, Scenario
from furball.protocol import ErrorCode, Refusal
from furball_server.catalogue import Catalogue
from furball_server.ladder.book import Book
from furball_server.lobby.gallery import Gallery
from furball_server.match import Match, State, creator, door, referee
from furball_server.match.finished import ended, finish_row
from furball_server.match.pilots import Patience
from furball_server.match.recovery import recover, standing_row
from furball_server.match.standing import STANDING_FORMAT, Outcome, Standing, StoredSeat, Terms
from furball_server.outbox import Outbox
from furball_server.rows import Drop, Finish, OpenMatch
from furball_server.settings import Settings

MATCH_ID_BYTES = 8
DESERTED_TURNS = 3  # a match with a slow clock is not abandoned before so many have passed


class Hangar:
    def __init__(self, settings: Settings, catalogue: Catalogue, gallery: Gallery, book: Book) -> None:
        self.matches: dict[str, Match] = {}
        self.unrestored: set[str] = set()  # their rows stay in the journal
        self.patience = Patience(settings.pilot_seconds, catalogue.slow_built_ins())
        self.shares = Counter[bytes]()  # of open matches, by client
        self.by_token: dict[bytes, Match] = {}  # what a repeated `create` or `quick` made or joined
        self._tokens: dict[str, list[bytes]] = {}
        self._settings = settings
        self._catalogue = catalogue
        self._gallery = gallery
        self._book = book
        self._seeds: Iterator[int | None] = repeat(None) if settings.seed is None else count(settings.seed)

    def make(self, scenario: Scenario, terms: Terms, fill: dict[str, str], now: float, out: Outbox) -> Match:
        self._check_room(terms)
        game = Game(scenario, next(self._seeds))
        seats = [
            StoredSeat(id=seat, team=game.team_of(seat), pilot=fill[seat], bank_seconds=terms.bank_seconds)
            for seat in game.seats
        ]
        packed = msgspec.Raw(msgspec.msgpack.encode(game.scenario))
        standing = Standing(
            format=STANDING_FORMAT, terms=terms, scenario=packed, secret=game.secret, seats=seats
        )
        match_id = f"{self._settings.node}-{secrets.token_hex(MATCH_ID_BYTES)}"
        match = Match(match_id, standing, game, self.patience)
        if terms.gather_seconds is not None:
            match.goes_on_at = now + terms.gather_seconds
        self._add(match)
        out.rows.append(standing_row(match))
        out.note("match created", match=match.id, scenario=terms.scenario)
        return match

    def restore(self, rows: OpenMatch, now: float, out: Outbox) -> Match | None:
        try:
            match = recover(rows, self.patience, now)
        except Exception as error:
            self.unrestored.add(rows.match)
            out.note("match not restored", match=rows.match, exc_info=error)
            return None
        if isinstance(match, Finish):
            out.rows.append(match)
            out.note("match over", match=rows.match, winner=None, reason=match.info.reason)
            return None
        for seat in match.seating.seats.values():
            if seat.pilot not in self._catalogue.pilots:  # the operator has withdrawn it
                seat.pilot = self._catalogue.default_pilot
        self._add(match)
        out.note("match restored", match=match.id, turn=match.turn.number)
        return match

    def index(self, match: Match, token_digest: bytes) -> None:
        if self.by_token.get(token_digest) is not match:
            self.by_token[token_digest] = match
            self._tokens.setdefault(match.id, []).append(token_digest)

    def advance(self, match: Match, now: float, out: Outbox) -> None:
        """Call after every input to a match."""
        out.touched.add(match.id)
        if match.state is State.WAITING and _all_have_left(match):
            self.give_up(match, "expired", out)
            return
        rated = match.terms.rated
        try:
            (referee.advance if rated else Match.advance)(match, now, out)
        except Exception as error:
            # A turn that cannot resolve would fail again at every alarm.
            out.note("match failed", match=match.id, exc_info=error)
            self.give_up(match, "failed", out)
            return
        if match.state is State.OVER:
            self._finish(match, out)
            return
        if rated and (teams := referee.forfeiting_teams(match)):
            self._forfeit(match, teams, out)
            return
        waiting = match.state is State.WAITING
        if waiting or match.turn.paused_at is not None:
            creator.mind_absence(match, now, out)
        if match.seating.attended() or (waiting and match.creator):
            match.deserted_at = inf
        elif match.deserted_at == inf:
            match.deserted_at = now
        if match.changed:
            match.changed = False
            out.rows.append(standing_row(match))

    def expiry(self, match: Match) -> float:
        """Never while a seat has time on the clock, nor before the match has gone on by itself."""
        if match.deserted_at == inf or match.goes_on_at < inf:
            return inf
        terms, turn = match.terms, match.turn
        if terms.rated and match.state is State.PLAYING:
            return inf  # the absent forfeit
        turns_seconds = DESERTED_TURNS * terms.turn_seconds + terms.bank_seconds
        expiry = match.deserted_at + max(self._settings.idle_seconds, turns_seconds)
        if turn.deadline == inf or turn.paused:
            return expiry
        banks = [match.seating.seats[seat].bank_seconds for seat in turn.owing()]
        return max(expiry, turn.deadline + max(banks, default=0))

    def give_up(self, match: Match, reason: str, out: Outbox) -> None:
        """End a match that is "expired" or "failed". One that had started keeps its replay."""
        door.dismiss(match, reason, out)
        self._remove(match, out)
        if match.state is State.WAITING:
            out.rows.append(Drop(match.id))
            out.note("match dropped", match=match.id, reason=reason)
            return
        recorder = match.feed.recorder
        result, replay = recorder.cut_short("abandoned" if reason == "expired" else reason)
        self._file(match, Outcome(result=result, views=recorder.views, events=[]), replay, out)

    def _finish(self, match: Match, out: Outbox) -> None:
        result, recorder = match.game.result, match.feed.recorder
        assert result is not None
        views = recorder._views_to_encode(text=False)
        outcome = Outcome(result=result, views=views, events=match.game.heard_events())
        self._remove(match, out)
        self._file(match, outcome, recorder.to_bytes(), out)

    def _forfeit(self, match: Match, teams: list[str], out: Outbox) -> None:
        recorder = match.feed.recorder
        result, replay = recorder.forfeit(teams)
        self._remove(match, out)
        self._file(match, Outcome(result=result, views=recorder.views, events=[]), replay, out)

    def _file(self, match: Match, outcome: Outcome, replay: bytes, out: Outbox) -> None:
        result = out.results[match.id] = outcome.result
        row = finish_row(match.id, match.standing(), outcome, replay)
        out.rows.append(row._replace(ladder=self._book.count(match, result)))
        out.note("match over", match=match.id, winner=result.winner, reason=result.reason)
        for peer, seat in match.seating.listeners():
            out.send(peer, ended(match, seat, outcome))
        self._gallery.remember(match)

    def _check_room(self, terms: Terms) -> None:
        if len(self.matches) >= self._settings.max_matches:
            raise Refusal(ErrorCode.SERVER_FULL, f"the server holds its limit of {len(self.matches)} matches")
        most = self._settings.max_matches_per_client
        if terms.client_digest and most and self.shares[terms.client_digest] >= most:
            raise Refusal(
                ErrorCode.SERVER_FULL, f"one client may have {most} matches open: finish some first"
            )

    def _add(self, match: Match) -> None:
        self.matches[match.id] = match
        if client := match.terms.client_digest:
            self.shares[client] += 1

    def _remove(self, match: Match, out: Outbox) -> None:
        del self.matches[match.id]
        out.touched.add(match.id)
        if match.creator:
            match.creator.matches.discard(match.id)
        if client := match.terms.client_digest:
            self.shares[client] -= 1
            if not self.shares[client]:
                del self.shares[client]
        for token_digest in self._tokens.pop(match.id, ()):
            if self.by_token.get(token_digest) is match:
                del self.by_token[token_digest]


def _all_have_left(match: Match) -> bool:
    """A quick match or a rematch would otherwise start by itself, for nobody."""
    seats = match.seating.seats.values()
    return match.terms.gather_seconds is not None and not any(seat.held for seat in seats)
