"""One match as a state machine: requests and the time go in, and an outbox is filled."""

import hmac
from dataclasses import dataclass
from enum import StrEnum
from math import inf

from furball import Game, IllegalOrder, Order, Recorder
from furball.game import straight_on
from furball.patch import Document
from furball.protocol import (
    Accepted,
    Delta,
    Ended,
    ErrorCode,
    Previewed,
    PreviewOrder,
    Refusal,
    RequestId,
    Roster,
    Snapshot,
    SubmitOrder,
)
from furball.protocol.replies import REPLAYS_PATH
from furball.secret import commitment
from furball_server.feed import Feed, Side
from furball_server.outbox import Outbox, Peer, Question
from furball_server.seating import Seat, Seating
from furball_server.turn import OpenTurn

PILOT_SEED_BYTES = 4


class State(StrEnum):
    WAITING = "waiting"
    PLAYING = "playing"
    OVER = "over"


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    """What is fixed when a match is created."""

    scenario: str
    turn_seconds: float  # 0 is no clock
    pilot_seconds: float
    fill: dict[str, str]  # each seat's pilot
    creator_digest: bytes
    password_digest: bytes | None


class Match:
    """Call `advance` after every input, and when `alarm` comes. A refused request changes nothing."""

    __slots__ = ("_feed", "commitment", "game", "id", "seating", "state", "terms", "turn")

    def __init__(self, match_id: str, game: Game, terms: Terms) -> None:
        self.id = match_id
        self.game = game
        self.terms = terms
        self.commitment = commitment(game.secret)
        self.seating = Seating([Seat(seat, game.team_of(seat), terms.fill[seat]) for seat in game.seats])
        self.state = State.WAITING
        self.turn = OpenTurn(game.turn, [])
        self._feed: Feed  # from the start, when it is known who flies

    @property
    def recorder(self) -> Recorder:
        return self._feed.recorder

    @property
    def alarm(self) -> float:
        return self.turn.alarm if self.state is State.PLAYING else inf

    def begin(self, now: float, out: Outbox) -> None:
        self.state = State.PLAYING
        self._feed = Feed(
            self.game, {seat.id: seat.name or seat.pilot for seat in self.seating.seats.values()}
        )
        self._open_turn(now)
        out.note("match started", match=self.id)
        self.send_roster(out)
        for peer, seat in self.seating.listeners():
            self.catch_up(peer, seat, None, now, out)

    def order(self, peer: Peer, request: SubmitOrder, out: Outbox) -> None:
        seat = self._flying(peer, request.seat)
        turn = self.turn
        if request.turn != turn.number:
            problem = f"the order is for turn {request.turn}, but turn {turn.number} is open"
            raise Refusal(ErrorCode.WRONG_TURN, problem)
        self._check_awaited(seat)
        order = Order.from_data(request.order)
        self.game.check(seat.id, order)
        first = seat.id not in turn.orders
        turn.orders[seat.id] = order
        turn.thinking.pop(seat.id, None)
        out.send(peer, Accepted(id=request.id, match=self.id, seat=seat.id, turn=turn.number))
        if first and turn.owing():
            for other in self.seating.peers():
                if other.wants_ordered:
                    out.send(other, self.roster(other))

    def preview(self, peer: Peer, request: PreviewOrder, out: Outbox) -> None:
        seat = self._flying(peer, request.seat)
        self._check_awaited(seat)
        preview = self.game.preview(seat.id, Order.from_data(request.order))
        turn = self.turn.number
        out.send(peer, Previewed(id=request.id, match=self.id, seat=seat.id, turn=turn, preview=preview))

    def answer(self, question: Question, answer: Order | Exception, out: Outbox) -> None:
        """A fill pilot's order, or what it raised. An answer that is no longer wanted is dropped."""
        if question.view.turn != self.turn.number or question.seat not in self.turn.thinking:
            return
        if isinstance(answer, Exception):
            self._fly_straight(question.seat, f"{type(answer).__name__}: {answer}", out)
            return
        try:
            self.game.check(question.seat, answer)
        except IllegalOrder as error:
            self._fly_straight(question.seat, f"illegal order: {error}", out)
            return
        del self.turn.thinking[question.seat]
        self.turn.fill_orders[question.seat] = answer

    def advance(self, now: float, out: Outbox) -> None:
        """Do what is due. At most one turn resolves, so that no match can hold up the others."""
        if self.state is not State.PLAYING:
            return
        for seat in [seat for seat, due in self.turn.thinking.items() if due <= now]:
            self._fly_straight(seat, "out of time", out)
        if not self.turn.owing():
            self._resolve(now, out)
        self.turn.overdue = now >= self.turn.deadline
        for seat in self.turn.owing():
            if seat not in self.turn.thinking and (self.turn.overdue or not self.seating.seats[seat].held):
                self._ask_pilot(self.seating.seats[seat], now, out)

    def seed_of(self, seat: Seat) -> int:
        """New after each `leave`, or a player could sit in an enemy seat, go, and foresee its pilot."""
        if not seat.times_left:
            return self.game.pilot_seed(seat.id)
        salt = f"pilot seed {seat.id} {seat.times_left}".encode()
        return int.from_bytes(hmac.digest(self.game.secret, salt, "sha256")[:PILOT_SEED_BYTES])

    def roster(self, peer: Peer, request_id: RequestId | None = None) -> Roster:
        seats = self.seating.describe(self.turn.orders if peer.wants_ordered else None)
        return Roster(
            id=request_id, match=self.id, state=self.state, scenario=self.terms.scenario, seats=seats
        )

    def send_roster(self, out: Outbox, but: Peer | None = None) -> None:
        for peer in self.seating.peers():
            if peer is not but:
                out.send(peer, self.roster(peer))

    def catch_up(
        self, peer: Peer, seat: Seat | None, request_id: RequestId | None, now: float, out: Outbox
    ) -> None:
        """A snapshot for a seat or a watcher, and the result if there is one."""
        side = seat.team if seat else None
        view = self._feed.view(side)
        pending = self.turn.orders.get(seat.id) if seat else None
        snapshot = Snapshot(
            id=request_id,
            match=self.id,
            seat=seat.id if seat else None,
            turn=self.turn.number,
            view=view | {"seat": seat.id} if seat else view,
            events=self.game.event_data(side) if peer.wants_events else [],
            deadline_ms=self.turn.deadline_ms(now),
            order=pending.to_data() if pending else None,
            seed=self.seed_of(seat) if seat else None,
            commitment=self.commitment,
        )
        out.send(peer, snapshot)
        self._send_result(peer, seat, out)

    def _flying(self, peer: Peer, seat_id: str) -> Seat:
        seat = self.seating.flown_by(peer, seat_id)
        if self.state is State.WAITING:
            raise Refusal(ErrorCode.NOT_STARTED, "the match has not started")
        if self.state is State.OVER:
            raise Refusal(ErrorCode.MATCH_OVER, "the match is over")
        return seat

    def _check_awaited(self, seat: Seat) -> None:
        if seat.id not in self.turn.awaited:
            raise Refusal(ErrorCode.NOT_AWAITED, f"{seat.id} cannot take an order in turn {self.turn.number}")

    def _ask_pilot(self, seat: Seat, now: float, out: Outbox) -> None:
        if seat.held:
            out.note("deadline missed", match=self.id, seat=seat.id, turn=self.turn.number)
        self.turn.thinking[seat.id] = now + min(self.terms.pilot_seconds, self.terms.turn_seconds or inf)
        seed = self.seed_of(seat)
        out.questions.append(Question(self.id, seat.id, seat.pilot, seed, self.game.view(seat.id)))

    def _fly_straight(self, seat: str, why: str, out: Outbox) -> None:
        del self.turn.thinking[seat]
        self.turn.fill_orders[seat] = straight_on(self.game.view(seat))
        out.note("pilot failed", match=self.id, seat=seat, turn=self.turn.number, why=why)

    def _open_turn(self, now: float) -> None:
        if self.state is State.OVER:
            self.turn = OpenTurn(self.game.turn, [])
        else:
            self.turn = OpenTurn(self.game.turn, self.game.awaiting, now + (self.terms.turn_seconds or inf))

    def _resolve(self, now: float, out: Outbox) -> None:
        orders = self.turn.flown()
        self.game.step(orders)
        patches = self._feed.record(orders, watched=bool(self.seating.watchers))
        result = self.game.result
        if result:
            self.state = State.OVER
            out.note("match over", match=self.id, winner=result.winner, reason=result.reason)
        self._open_turn(now)
        self._send_deltas(patches, now, out)
        if result:
            for peer, seat in self.seating.listeners():
                self._send_result(peer, seat, out)

    def _send_deltas(self, patches: dict[Side, Document], now: float, out: Outbox) -> None:
        listeners = [(peer, seat, seat.team if seat else None) for peer, seat in self.seating.listeners()]
        told = {side for peer, _, side in listeners if peer.wants_events}
        events = {side: self.game.event_data(side) for side in told}
        deadline_ms = self.turn.deadline_ms(now)
        for peer, seat, side in listeners:
            delta = Delta(
                match=self.id,
                seat=seat.id if seat else None,
                turn=self.turn.number,
                patch=patches[side],
                events=events[side] if peer.wants_events else [],
                deadline_ms=deadline_ms,
            )
            out.send(peer, delta)

    def _send_result(self, peer: Peer, seat: Seat | None, out: Outbox) -> None:
        if result := self.game.result:
            ended = Ended(
                match=self.id,
                seat=seat.id if seat else None,
                winner=result.winner,
                reason=result.reason,
                turns=result.turns,
                scores=result.scores,
                fates=result.fates,
                secret=self.game.secret.hex(),
                replay=REPLAYS_PATH + self.id,
            )
            out.send(peer, ended)
