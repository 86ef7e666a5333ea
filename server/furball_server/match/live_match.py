"""The state of a match that is waiting or playing. `turns` moves it on."""

from dataclasses import dataclass
from math import inf

import msgspec
from msgspec.structs import replace

from furball import Game, Order
from furball import protocol as wire
from furball.protocol import ErrorCode, Refusal, RequestId
from furball_server.effects import HintRequest, Peer
from furball_server.journal.rows import SaveIdleMatch, SaveMatch, SaveOrder, SaveReplayEntry
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.listing import info_for, infos_by_player
from furball_server.match.seats import SeatState
from furball_server.match.stored import StoredClock, StoredMatch, encode_match
from furball_server.match.views import ViewTracker

COMPILE_SECONDS = 180.0


@dataclass(slots=True)
class PilotTimeouts:
    """How long the server's pilots may think. All of a lobby's matches share one."""

    pilot_seconds: float
    uncompiled: set[str]  # built-in pilots that have not answered yet, and may be compiling

    def seconds(self, pilot: str, turn_seconds: float) -> float:
        return COMPILE_SECONDS if pilot in self.uncompiled else min(self.pilot_seconds, turn_seconds or inf)


class OpenTurn(msgspec.Struct, gc=False):
    """The orders and the clock of the turn that is open. Times are on the server's clock."""

    number: int
    awaited: list[str]  # the seats that take an order in this turn
    deadline: float = inf  # a seat's bank comes on top
    paused_at: float | None = None
    grace_ends: float = -inf  # after a restart, until when a taken-over seat's client may be reconnecting
    next_due: float = inf  # when a pilot is next to be asked, or the turn is to resolve
    orders: dict[str, Order] = {}  # from clients
    pilot_orders: dict[str, Order] = {}  # from the server's pilots
    pilot_deadlines: dict[str, float] = {}  # by seat, for each pilot that is thinking
    revisions: dict[str, int] = {}  # by seat, that of its pilot's latest `OrderRequest`
    planned: dict[str, Order] = {}  # the pilots' orders that their teams have been told of
    readers: tuple[str, ...] = ()  # the seats whose players are reading how to play
    reading_seconds: float = 0  # what was added to the deadline for them
    hint: HintRequest | None = None

    @property
    def paused(self) -> bool:
        return self.paused_at is not None

    @property
    def alarm(self) -> float:
        """When the passing of time next changes something."""
        due = self.next_due if self.paused_at is None else inf
        return min(due, *self.pilot_deadlines.values()) if self.pilot_deadlines else due

    def owing(self) -> list[str]:
        """Return the awaited seats that have no order yet."""
        return [seat for seat in self.awaited if seat not in self.orders and seat not in self.pilot_orders]

    def awaits_client(self, seat_id: str) -> bool:
        return seat_id in self.awaited and seat_id not in self.orders

    def final_orders(self) -> dict[str, Order]:
        """Return the orders to fly. A client's order replaces its pilot's, however late it came."""
        return self.pilot_orders | self.orders

    def late_seconds(self, now: float) -> float:
        """Return how far the clock is past the deadline; negative before it."""
        return (now if self.paused_at is None else self.paused_at) - self.deadline

    def deadline_ms(self, now: float) -> int | None:
        return None if self.paused_at is not None else _ms_until(self.deadline, now)

    def set_paused(self, paused: bool, now: float) -> None:
        if self.paused_at is not None:
            self.deadline += now - self.paused_at
        self.paused_at = now if paused else None


class LiveMatch(HostedMatch):
    """A match with its game and its open turn. It stays in memory until it ends or is idle."""

    __slots__ = (
        "auto_start_at",
        "deserted_at",
        "game",
        "loaded_at",
        "pilot_timeouts",
        "reading_seconds_used",
        "turn",
        "unload_at",
        "views",
    )

    def __init__(self, match_id: str, stored: StoredMatch, game: Game, pilot_timeouts: PilotTimeouts) -> None:
        super().__init__(match_id, stored, MatchState.WAITING)
        self.game = game
        self.pilot_timeouts = pilot_timeouts
        self.turn = OpenTurn(game.turn, [])
        self.auto_start_at = inf  # when it starts by itself, or its pause ends by itself
        self.deserted_at = stored.deserted_at  # since when nobody is connected
        self.unload_at = inf  # when it leaves memory, as an idle match
        self.loaded_at = -inf  # when a request last brought it back from being idle
        self.reading_seconds_used = stored.clock.reading_seconds_used if stored.clock else 0
        self.views: ViewTracker  # set at the start, when it is known who flies

    @property
    def alarm(self) -> float:
        return min(self.turn.alarm, self.auto_start_at, self.host.passes_at)

    @property
    def has_people(self) -> bool:
        """Whether a client flies a seat, or may at any moment."""
        return any(seat.peer or (seat.held and not seat.taken_over) for seat in self.seating.seats.values())

    def why_no_hints(self) -> str | None:
        """Return why the match gives no hints, or None if nobody could be put at a disadvantage by one."""
        if self.options.rated:
            return "a rated match has no hints"
        if sum(seat.holder is not None for seat in self.seating.seats.values()) > 1:
            return "there are no hints while another seat is held by, or kept for, a person or an outside bot"
        if self.options.late_join:
            return "there are no hints in a match that others can still join"
        return None

    def open_turn(self, now: float) -> None:
        self.turn = OpenTurn(self.game.turn, self.game.awaiting, now + (self.options.turn_seconds or inf))

    def hand_back(self, seat: SeatState, now: float) -> None:
        """Return a seat to its client, and discard its pilot's order unless the deadline has passed."""
        if seat.taken_over:
            seat.taken_over, self.changed = False, True
        if self.turn.late_seconds(now) < 0:
            self.turn.pilot_deadlines.pop(seat.id, None)
            self.turn.pilot_orders.pop(seat.id, None)

    def to_row(self) -> SaveMatch:
        return SaveMatch(self.id, encode_match(self._stored_with_clock()))

    def to_idle_row(self, wake_at: float, now: float) -> SaveIdleMatch:
        """Return the row that holds the whole match while it is out of memory."""
        stored = replace(self._stored_with_clock(), deserted_at=self.deserted_at)
        lines = self.views.recorder.lines() if self.state is MatchState.PLAYING else []
        entries = [SaveReplayEntry(self.id, turn, line, now) for turn, line in enumerate(lines)]
        orders = [self.order_row(self.seating.seats[seat], now) for seat in self.turn.orders]
        players = infos_by_player(self.info(), stored, self._owing())
        return SaveIdleMatch(self.id, encode_match(stored), entries, orders, wake_at, players)

    def order_row(self, seat: SeatState, now: float) -> SaveOrder:
        """Return the row that stores a seat's pending order."""
        order = msgspec.msgpack.encode(self.turn.orders[seat.id])
        return SaveOrder(self.id, self.turn.number, seat.id, order, now)

    def pilot_seed(self, seat: SeatState) -> int:
        return super().pilot_seed(seat) if seat.times_left else self.game.pilot_seed(seat.id)

    def info(self) -> wire.MatchInfo:
        options, state = self.options, self.state
        joinable = state is MatchState.WAITING or (state is MatchState.PLAYING and options.late_join)
        return wire.MatchInfo(
            match=self.id,
            scenario=options.scenario,
            state=state,
            turn=self.turn.number,
            turn_seconds=options.turn_seconds,
            seats=len(self.seating.seats),
            open_seats=self.seating.open_seats() if joinable and not options.rated else [],
            locked=options.password_hash is not None,
            names=self.seating.names(),
            rated=options.rated,
            verified=self.seating.verified(),
            paused=self.turn.paused,
        )

    def is_match_of(self, peer: Peer) -> bool:
        """Whether a peer's player has a seat in the match, or the right to host it."""
        host = self.host
        return (
            peer.is_player(host.identity) or peer.is_player(host.creator) or bool(self.seating.owned_by(peer))
        )

    def info_for(self, peer: Peer, now: float) -> wire.MatchInfo:
        players = (peer.player, peer.connection_player)
        return info_for(self.info(), self.to_stored(), players, self._owing(), self.turn.deadline_ms(now))

    def roster(self, peer: Peer, now: float, request_id: RequestId | None = None) -> wire.Roster:
        return wire.Roster(
            id=request_id,
            match=self.id,
            state=self.state,
            scenario=self.options.scenario,
            seats=self.seating.describe(
                peer, self.host.identity, self.turn.orders if peer.wants_ordered else None
            ),
            rated=self.options.rated,
            paused=self.turn.paused,
            late_join=self.options.late_join,
            starts_in_ms=_ms_until(self.auto_start_at, now),
            reveal_after_turns=self.options.reveal_after_turns,
            host=self.host.name,
            hosting=self.host.includes(peer, self.seating),
            turn_seconds=self.options.turn_seconds,
            bank_seconds=self.options.bank_seconds,
            quick=self.options.quick,
            rematch=self.options.is_rematch,
            hints=self.state is MatchState.PLAYING and not self.why_no_hints(),
        )

    def peek(self, seat: SeatState, request_id: RequestId | None, now: float) -> wire.Peeked:
        self.deserted_at = inf  # a peek puts off the match's expiry, as a connection does
        return wire.Peeked(
            id=request_id,
            match=self.id,
            seat=seat.id,
            info=self.info(),
            owing=self.turn.awaits_client(seat.id),
            deadline_ms=self.turn.deadline_ms(now),
        )

    def free_seats(self, seat_id: str | None) -> list[SeatState]:
        """Return the seats that a newcomer could take, the best first, or raise `Refusal`."""
        if self.options.rated:
            raise Refusal(ErrorCode.NOT_ALLOWED, "the ladder deals the seats of a rated match")
        if self.state is MatchState.WAITING:
            return self.seating.free_seats(seat_id)
        if not self.options.late_join:
            raise Refusal(ErrorCode.ALREADY_STARTED, "the match has started: watch it, or resume your seat")
        seats = self.seating.seats.values()
        lost = [seat.id for seat in seats if "lost" in self.game.view_data(seat.team)["aircraft"][seat.id]]
        return self.seating.free_seats(seat_id, lost)

    def _owing(self) -> list[str]:
        return [seat for seat in self.turn.awaited if self.turn.awaits_client(seat)]

    def _stored_with_clock(self) -> StoredMatch:
        turn = self.turn
        clock = StoredClock(
            turn=turn.number,
            deadline=turn.deadline,
            paused_at=turn.paused_at,
            reading_seconds_used=self.reading_seconds_used,
        )
        if self.state is not MatchState.PLAYING:
            return self.to_stored()
        return replace(self.to_stored(clock), commands=self.game.commands_given())


def _ms_until(moment: float, now: float) -> int | None:
    return None if moment == inf else max(0, round(1000 * (moment - now)))
