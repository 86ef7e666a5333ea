"""An open match: its game, its turn and who is told of them."""

from math import inf

from furball import Game, Order
from furball import protocol as wire
from furball.protocol import ErrorCode, Refusal, RequestId
from furball_server.match import broadcast, pilots
from furball_server.match.feed import Feed
from furball_server.match.pilots import Patience
from furball_server.match.room import Room, State
from furball_server.match.seating import Seat
from furball_server.match.standing import Standing
from furball_server.match.turn import OpenTurn, ms_until
from furball_server.outbox import Outbox, Peer
from furball_server.rows import SaveEntry


class Match(Room):
    """Call `advance` after every input, and when `alarm` comes. A refused request changes nothing."""

    __slots__ = ("deserted_at", "feed", "game", "goes_on_at", "patience", "turn")

    def __init__(self, match_id: str, standing: Standing, game: Game, patience: Patience) -> None:
        super().__init__(match_id, standing, State.WAITING)
        self.game = game
        self.patience = patience
        self.turn = OpenTurn(game.turn, [])
        self.goes_on_at = inf  # when it starts, or its pause ends, unasked
        self.deserted_at = inf  # since when nobody is connected
        self.feed: Feed  # from the start, when it is known who flies

    @property
    def alarm(self) -> float:
        return min(self.turn.alarm, self.goes_on_at)

    def begin(self, now: float, out: Outbox) -> None:
        self.feed = Feed(self.game, self.seating.names(), self.terms.reveal_after_turns)
        self.state, self.goes_on_at = State.PLAYING, inf
        self.open_turn(now)
        out.rows.append(SaveEntry(self.id, 0, self.feed.recorder.line, now))
        out.note("match started", match=self.id)
        self.send_roster(now, out)
        for peer, seat in self.seating.listeners():
            self.catch_up(peer, seat, None, now, out)

    def open_turn(self, now: float) -> None:
        self.turn = OpenTurn(self.game.turn, self.game.awaiting, now + (self.terms.turn_seconds or inf))

    def set_paused(self, paused: bool, now: float, out: Outbox) -> None:
        if paused != self.turn.paused:
            self.turn.set_paused(paused, now)
            self.goes_on_at, self.changed = inf, True
            self.send_roster(now, out)
            broadcast.send_clocks(self, now, out)

    def advance(self, now: float, out: Outbox) -> None:
        """Do what is due. At most one turn resolves, so that no match can hold up the others."""
        if now >= self.goes_on_at:
            if self.state is State.WAITING:
                self.begin(now, out)
            else:
                self.set_paused(False, now, out)
        if self.state is not State.PLAYING:
            return
        if self.turn.thinking:
            pilots.time_out(self, now, out)
        if self.turn.paused_at is not None:
            return
        if not (owing := self.turn.owing()):
            self._resolve(now, out)
            owing = self.turn.awaited
        pilots.ask_those_due(self, owing, now, out)

    def seed_of(self, seat: Seat) -> int:
        return super().seed_of(seat) if seat.times_left else self.game.pilot_seed(seat.id)

    def info(self) -> wire.MatchInfo:
        joinable = self.state is State.WAITING or (self.state is State.PLAYING and self.terms.late_join)
        return wire.MatchInfo(
            match=self.id,
            scenario=self.terms.scenario,
            state=self.state,
            turn=self.turn.number,
            turn_seconds=self.terms.turn_seconds,
            seats=len(self.seating.seats),
            open_seats=self.seating.open_seats() if joinable and not self.terms.rated else [],
            locked=self.terms.password_hash is not None,
            names=self.seating.names(),
            rated=self.terms.rated,
        )

    def roster(self, peer: Peer, now: float, request_id: RequestId | None = None) -> wire.Roster:
        return wire.Roster(
            id=request_id,
            match=self.id,
            state=self.state,
            scenario=self.terms.scenario,
            seats=self.seating.describe(self.turn.orders if peer.wants_ordered else None),
            rated=self.terms.rated,
            paused=self.turn.paused,
            late_join=self.terms.late_join,
            starts_in_ms=ms_until(self.goes_on_at, now),
            reveal_after_turns=self.terms.reveal_after_turns,
        )

    def peek(self, seat: Seat, request_id: RequestId | None, now: float) -> wire.Peeked:
        self.deserted_at = inf
        return wire.Peeked(
            id=request_id,
            match=self.id,
            seat=seat.id,
            info=self.info(),
            owing=seat.id in self.turn.awaited and seat.id not in self.turn.orders,
            deadline_ms=self.turn.deadline_ms(now),
        )

    def free_seat(self, seat_id: str | None) -> Seat:
        if self.terms.rated:
            raise Refusal(ErrorCode.NOT_ALLOWED, "the ladder deals the seats of a rated match")
        if self.state is State.WAITING:
            return self.seating.free(seat_id)
        if not self.terms.late_join:
            raise Refusal(ErrorCode.ALREADY_STARTED, "the match has started: watch it, or resume your seat")
        seats = self.seating.seats.values()
        lost = [seat.id for seat in seats if "lost" in self.feed.view(seat.team)["aircraft"][seat.id]]
        return self.seating.free(seat_id, lost)

    def hand_back(self, seat: Seat, now: float) -> None:
        if seat.taken_over:
            seat.taken_over, self.changed = False, True
        if self.turn.late_seconds(now) < 0:
            self.turn.thinking.pop(seat.id, None)
            self.turn.fill_orders.pop(seat.id, None)

    def catch_up(
        self, peer: Peer, seat: Seat | None, request_id: RequestId | None, now: float, out: Outbox
    ) -> None:
        out.send(peer, broadcast.snapshot(self, peer, seat, request_id, now))

    def _resolve(self, now: float, out: Outbox) -> None:
        orders: dict[str, Order] = self.turn.flown()
        self.game.step(orders)
        patches = self.feed.record(orders, watched=bool(self.seating.watchers))
        out.rows.append(SaveEntry(self.id, self.turn.number, self.feed.recorder.line, now))
        if over := self.game.result is not None:
            self.state, self.turn = State.OVER, OpenTurn(self.game.turn, [])
        else:
            self.open_turn(now)
        broadcast.send_deltas(self, patches, over, now, out)
