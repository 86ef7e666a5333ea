"""Answers a bot's `simulate`: plays a turn forward from its view, with the orders that it supposes."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from furball import Game, IllegalOrder, Order, View
from furball.game import straight_on
from furball.plain_data import from_plain
from furball.protocol.refusal import ErrorCode, Refusal
from furball_agents.bots.protocol import Message

MAX_POSITIONS = 256  # kept for one seat, each in up to 50 KB


class _Request(Struct, rename={"start": "from"}):
    orders: dict[str, Any]
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    start: int = 0


class _Position:
    """A game that is only ever copied, so that any number of turns can be played from it."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._views: dict[str, View] = {}  # by team

    def default_order(self, seat: str) -> Order:
        if (team := self.game.team_of(seat)) not in self._views:
            self._views[team] = View.from_data(self.game.view_data(team))
        return straight_on(replace(self._views[team], seat=seat))


class Simulator:
    """Plays forward from one seat's view of one turn. It has nothing of the match but that view.

    The view is position 0, and each answer is the next position.
    """

    def __init__(self, seat: str, view: Message) -> None:
        self._seat, self._team, self._known_seats = seat, view["team"], list(view["aircraft"])
        self._positions = {0: _Position(Game.from_view(View.from_data(view), seed=0))}
        self._last = 0

    def simulate(self, message: Message) -> Message:
        """Return the answer to a `simulate` message, or raise Refusal."""
        try:
            request = from_plain(message, _Request)
        except (msgspec.ValidationError, RecursionError) as error:
            raise Refusal(ErrorCode.BAD_MESSAGE, f"malformed simulate: {str(error)[:200]}") from error
        start = self._open_position(request.start)
        game = start.game.with_seed(request.seed)
        try:
            game.step(self._orders(start, game, request.orders))
        except IllegalOrder as error:
            raise Refusal.from_illegal_order(error) from error
        self._last += 1
        self._positions[self._last] = _Position(game)
        if self._last > MAX_POSITIONS:
            del self._positions[self._last - MAX_POSITIONS]
        view, events = (
            {"seat": self._seat, **game.view_data(self._team)},
            game.encoded_events(self._team, "json"),
        )
        answer = {"type": "simulated", "position": self._last, "view": view, "events": events}
        return answer | ({"result": game.result} if game.result else {})

    def _open_position(self, number: int) -> _Position:
        if (position := self._positions.get(number)) is None:
            kept = f"only this turn's last {MAX_POSITIONS} are kept"
            raise Refusal(ErrorCode.BAD_MESSAGE, f"there is no position {number!r:.20}: {kept}")
        if position.game.result:
            raise Refusal(ErrorCode.MATCH_OVER, f"the match is over in position {number}")
        return position

    def _orders(self, start: _Position, game: Game, supposed: dict[str, Any]) -> dict[str, Order]:
        """Return an order that `game` has accepted for each seat that owes one."""
        for seat in supposed:
            if seat not in self._known_seats:
                known = ", ".join(self._known_seats)
                raise Refusal(ErrorCode.UNKNOWN_SEAT, f"{seat!r:.80} is not in this view, which has {known}")
        orders = {}
        for seat in game.awaiting:
            try:
                orders[seat] = (
                    Order.from_data(supposed[seat]) if seat in supposed else start.default_order(seat)
                )
            except IllegalOrder as error:
                raise IllegalOrder(f"{seat}: {error}") from error
            game.accept(seat, orders[seat])
        return orders
