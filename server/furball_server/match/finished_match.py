"""A match that is over. It is read from the archive for each request, and needs no rules."""

from msgspec.structs import replace

from furball import protocol as wire
from furball.patch import Document
from furball.protocol import RequestId
from furball.protocol.replies import REPLAYS_PATH
from furball_server.effects import Effects, Peer
from furball_server.journal.rows import FinishMatch
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.difficulty import next_difficulty
from furball_server.match.listing import infos_by_player
from furball_server.match.seats import Seating, SeatState
from furball_server.match.stored import FinalState, RecoveryError, StoredMatch, decode_match, encode_match
from furball_server.match.views import all_events, merged_view


class FinishedMatch(HostedMatch):
    """A finished match, which can still be resumed, watched, chatted in and played again as a rematch."""

    __slots__ = ("_row", "final", "rematch", "rematch_by")

    def __init__(self, row: FinishMatch) -> None:
        stored = decode_match(row.stored)
        if stored.final is None:
            raise RecoveryError("a finished match has no outcome")
        super().__init__(row.match, stored, MatchState.OVER)
        self._row = row
        self.final, self.rematch, self.rematch_by = stored.final, stored.rematch, stored.rematch_by

    def to_row(self) -> FinishMatch:
        stored = replace(self.to_stored(), final=self.final, rematch=self.rematch, rematch_by=self.rematch_by)
        return self._row._replace(stored=encode_match(stored), ladder=())

    def info(self) -> wire.MatchInfo:
        return self._row.info

    def roster(self, peer: Peer, now: float, request_id: RequestId | None = None) -> wire.Roster:
        return wire.Roster(
            id=request_id,
            match=self.id,
            state=self.state,
            scenario=self.options.scenario,
            seats=self.seating.describe(peer, self.host.identity, () if peer.wants_ordered else None),
            rated=self.options.rated,
            host=self.host.name,
            hosting=self.host.includes(peer, self.seating),
        )

    def peek(self, seat: SeatState, request_id: RequestId | None, now: float) -> wire.Peeked:
        return wire.Peeked(id=request_id, match=self.id, seat=seat.id, info=self.info(), owing=False)

    def send_ending(
        self, peer: Peer, seat: SeatState | None, request_id: RequestId | None, effects: Effects
    ) -> None:
        """Send a seat or a watcher the final snapshot, the result, and any offer of a rematch."""
        views, heard = self.final.views, self.final.events
        if seat:
            view: Document = views[seat.team] | {"seat": seat.id}
            index = view["teams"][seat.team]["index"]
            events = [event for audience, event in heard if audience >> index & 1]
        else:
            view, events = merged_view(views), all_events(heard)
        snapshot = wire.Snapshot(
            id=request_id,
            match=self.id,
            seat=seat.id if seat else None,
            turn=view["turn"],
            view=view,
            events=events if peer.wants_events else [],
            commitment=self.commitment,
        )
        effects.send(peer, snapshot)
        effects.send(peer, result_message(self, seat, self.final))
        self.send_rematch_offer(peer, effects)

    def send_rematch_offer(self, peer: Peer, effects: Effects) -> None:
        if self.rematch and self.rematch_by:
            effects.send(peer, wire.Offered(match=self.id, by=self.rematch_by, sequel=self.rematch))


def finish_row(match_id: str, stored: StoredMatch, final: FinalState, replay: bytes) -> FinishMatch:
    """Return the row that moves a match to the archive."""
    result, options = final.result, stored.options
    info = wire.MatchInfo(
        match=match_id,
        scenario=options.scenario,
        state=MatchState.OVER,
        turn=result.turns + 1,
        turn_seconds=options.turn_seconds,
        seats=len(stored.seats),
        open_seats=[],
        locked=options.password_hash is not None,
        names=Seating(stored.seats).names(),
        rated=options.rated,
        winner=result.winner,
        reason=result.reason,
        verified=[seat.id for seat in stored.seats if seat.verified],
    )
    unclaimed: dict[str, object] = {"holder": None, "token_digests": [], "reserved": False}
    seats = [replace(seat, **unclaimed) if seat.reserved else seat for seat in stored.seats]
    stored = replace(stored, seats=seats, final=final)
    players = infos_by_player(info, stored)
    return FinishMatch(match_id, info, not options.private, encode_match(stored), replay, players=players)


def result_message(match: HostedMatch, seat: SeatState | None, final: FinalState) -> wire.Ended:
    result = final.result
    return wire.Ended(
        match=match.id,
        seat=seat.id if seat else None,
        winner=result.winner,
        reason=result.reason,
        turns=result.turns,
        scores=result.scores,
        fates=result.fates,
        secret=match.secret.hex(),
        replay=REPLAYS_PATH + match.id,
        next_difficulty=next_difficulty(match.seating, seat, result)
        if seat and not match.options.rated
        else None,
    )
