"""A match that is over. It is read from the archive for each request, and needs no rules."""

from msgspec.structs import replace

from furball import protocol as wire
from furball.patch import Document
from furball.protocol import RequestId
from furball.protocol.replies import REPLAYS_PATH
from furball_server.match.feed import all_events, everything
from furball_server.match.room import Room, State, match_over
from furball_server.match.seating import Seat
from furball_server.match.standing import Outcome, RecoveryError, Standing, pack, unpack
from furball_server.outbox import Outbox, Peer
from furball_server.rows import Finish


class Finished(Room):
    __slots__ = ("_row", "outcome", "sequel", "sequel_by")

    def __init__(self, row: Finish) -> None:
        standing = unpack(row.standing)
        if standing.outcome is None:
            raise RecoveryError("a finished match has no outcome")
        super().__init__(row.match, standing, State.OVER)
        self._row = row
        self.outcome, self.sequel, self.sequel_by = standing.outcome, standing.sequel, standing.sequel_by

    @property
    def replay(self) -> bytes:
        return self._row.replay

    def row(self) -> Finish:
        standing = replace(
            self.standing(), outcome=self.outcome, sequel=self.sequel, sequel_by=self.sequel_by
        )
        return self._row._replace(standing=pack(standing), ladder=())

    def info(self) -> wire.MatchInfo:
        return self._row.info

    def roster(self, peer: Peer, now: float, request_id: RequestId | None = None) -> wire.Roster:
        seats = self.seating.describe(() if peer.wants_ordered else None)
        return wire.Roster(
            id=request_id,
            match=self.id,
            state=self.state,
            scenario=self.terms.scenario,
            seats=seats,
            rated=self.terms.rated,
        )

    def peek(self, seat: Seat, request_id: RequestId | None, now: float) -> wire.Peeked:
        return wire.Peeked(id=request_id, match=self.id, seat=seat.id, info=self.info(), owing=False)

    def free_seat(self, seat_id: str | None) -> Seat:
        raise match_over()

    def hand_back(self, seat: Seat, now: float) -> None:
        """No turn is left to fly."""

    def catch_up(
        self, peer: Peer, seat: Seat | None, request_id: RequestId | None, now: float, out: Outbox
    ) -> None:
        views, heard = self.outcome.views, self.outcome.events
        if seat:
            view: Document = views[seat.team] | {"seat": seat.id}
            index = view["teams"][seat.team]["index"]
            events = [event for audience, event in heard if audience >> index & 1]
        else:
            view, events = everything(views), all_events(heard)
        snapshot = wire.Snapshot(
            id=request_id,
            match=self.id,
            seat=seat.id if seat else None,
            turn=view["turn"],
            view=view,
            events=events if peer.wants_events else [],
            commitment=self.commitment,
        )
        out.send(peer, snapshot)
        out.send(peer, ended(self, seat, self.outcome))
        self.send_offer(peer, out)

    def send_offer(self, peer: Peer, out: Outbox) -> None:
        if self.sequel and self.sequel_by:
            out.send(peer, wire.Offered(match=self.id, by=self.sequel_by, sequel=self.sequel))


def finish_row(match_id: str, standing: Standing, outcome: Outcome, replay: bytes) -> Finish:
    result, terms = outcome.result, standing.terms
    info = wire.MatchInfo(
        match=match_id,
        scenario=terms.scenario,
        state=State.OVER,
        turn=result.turns + 1,
        turn_seconds=terms.turn_seconds,
        seats=len(standing.seats),
        open_seats=[],
        locked=terms.password_hash is not None,
        names={seat.id: seat.name or seat.pilot for seat in standing.seats},
        rated=terms.rated,
        winner=result.winner,
        reason=result.reason,
    )
    return Finish(match_id, info, not terms.private, pack(replace(standing, outcome=outcome)), replay)


def ended(room: Room, seat: Seat | None, outcome: Outcome) -> wire.Ended:
    result = outcome.result
    return wire.Ended(
        match=room.id,
        seat=seat.id if seat else None,
        winner=result.winner,
        reason=result.reason,
        turns=result.turns,
        scores=result.scores,
        fates=result.fates,
        secret=room.secret.hex(),
        replay=REPLAYS_PATH + room.id,
    )
