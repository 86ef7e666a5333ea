"""One match, played turn by turn from Python."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from furball.convert import events, views
from furball.convert.from_scenario import load_opening
from furball.convert.from_view import ViewReader
from furball.convert.happening import Happening, encoded
from furball.convert.orders import ORDER_PLACES, order_record, racks_of, refusal
from furball.convert.results import read_preview, read_result
from furball.convert.roster import Roster
from furball.convert.rows import memory_of, sparse_record
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.errors import IllegalOrder, MatchOver, ScenarioError, UnknownSeat
from furball.order import Leg, Order, Preview
from furball.result import Result
from furball.rules import entries, state
from furball.rules.record import dtype_of
from furball.rules.turn import resolve_turn
from furball.scenario.model import Scenario
from furball.secret import SECRET_BYTES, secret_from_seed
from furball.view import View


class Game:
    """The same scenario, seed and orders give the same match on every machine.

    With neither `seed` nor `secret`, the dice cannot be guessed.
    """

    def __init__(self, scenario: Scenario, seed: int | None = None, *, secret: bytes | None = None) -> None:
        checked, roster, opening = load_opening(scenario)
        secret = secret_from_seed(seed) if secret is None else secret
        if len(secret) != SECRET_BYTES:
            raise ValueError(f"a secret is {SECRET_BYTES} bytes, not {len(secret)}")
        battles = sparse_record(state.Battle)  # a duel touches 3 KB of its 25
        entries.start_first(battles, opening, secret_records(secret), SCRATCH.log)
        self._adopt(checked, roster, battles, secret)
        self._note_turn(events.copy_log(SCRATCH.log_memory, self._memory))

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> "Game":
        """A game to play forward from what one seat knows, with dice of its own.

        Unspotted units take no part, and enemies are taken to be unwounded and fully armed.
        """
        reader, secret = ViewReader(view), secret_from_seed(seed)
        battles = reader.read(view)
        battles["secret"] = secret_records(secret)
        game = cls.__new__(cls)
        game._adopt(None, reader.roster, battles, secret)
        game._note_turn(b"")
        return game

    def _adopt(self, scenario: Scenario | None, roster: Roster, battles: Any, secret: bytes) -> None:
        self._scenario, self._roster, self._battles, self._secret = scenario, roster, battles, secret
        self._memory = memory_of(battles)

    def _note_turn(self, log: bytes) -> None:
        self._log = log
        self._held: dict[str, tuple[Order, bytes]] = {}
        self._header = views.BATTLE.read(self._memory)
        self._result = read_result(self._memory, self._roster) if self._header.reason else None

    def __getstate__(self) -> tuple[Any, ...]:
        return self._scenario, self._roster, bytes(self._memory), self._secret, self._log

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        scenario, roster, memory, secret, log = saved
        self._adopt(scenario, roster, np.frombuffer(bytearray(memory), dtype_of(state.Battle)), secret)
        self._note_turn(log)

    def copy(self) -> "Game":
        """An independent game, with the same dice to come."""
        return copy.copy(self)

    @property
    def scenario(self) -> Scenario:
        if self._scenario is None:
            raise ScenarioError("a game made from a view does not know its scenario")
        return self._scenario

    @property
    def secret(self) -> bytes:
        """Whoever has this knows the dice to come."""
        return self._secret

    @property
    def seats(self) -> list[str]:
        return list(self._roster.seats)

    @property
    def teams(self) -> list[str]:
        return list(self._roster.teams)

    @property
    def turn(self) -> int:
        """The turn now open for orders, from 1."""
        return int(self._header.turn)

    @property
    def awaiting(self) -> list[str]:
        """The seats that owe an order. It can be empty while the match goes on: then `step({})`."""
        return self._roster.seats_in(self._header.awaiting)

    @property
    def result(self) -> Result | None:
        return self._result

    def team_of(self, seat: str) -> str:
        self._roster.seat_index(seat)
        return self._roster.team_of[seat]

    def pilot_seed(self, seat: str) -> int:
        """A seed for that seat's pilot, which tells it nothing of the dice."""
        return int(entries.pilot_seed_of(self._battles, self._roster.seat_index(seat)))

    def check(self, seat: str, order: Order) -> None:
        """Raise IllegalOrder, naming the rule, unless the seat may give this order."""
        self._checked_record(seat, order)

    def _hold(self, seat: str, order: Order) -> None:
        """`check` an order that nobody will edit, so that `step` need not check it again."""
        self._held[seat] = order, self._checked_record(seat, order)

    def _checked_record(self, seat: str, order: Order) -> bytes:
        """It is also left in `SCRATCH.orders`."""
        self._check_open()
        index = self._roster.seat_index(seat)
        if not isinstance(order, Order):
            raise IllegalOrder(f"{seat}: expected an Order, got {type(order).__name__}")
        racks = racks_of(self._battles, index, self._roster) if order.missile is not None else ()
        record = SCRATCH.orders_memory[ORDER_PLACES[index]] = order_record(order, self._roster, racks)
        fault, ordered, allowed = entries.check_seat(self._battles, index, SCRATCH.orders)
        if fault:
            raise refusal(seat, Order.from_data(order.to_data()), fault, ordered, allowed)
        return record

    def preview(self, seat: str, order: Order) -> Preview:
        """What the order would come to. Changes nothing."""
        self.check(seat, order)
        index = self._roster.seat_index(seat)
        self._censor(self.team_of(seat))
        entries.forecast_seat(SCRATCH.seen, index, SCRATCH.orders, SCRATCH.forecasts, NO_LOG)
        return read_preview(SCRATCH.forecasts, SCRATCH.seen_memory, index)

    def step(self, orders: Mapping[str, Order]) -> None:
        """Play a turn. An order for a seat that owes none is ignored. After an error nothing has changed."""
        self._check_open()
        for seat, order in orders.items():
            if (held := self._held.get(seat)) and held[0] is order:
                SCRATCH.orders_memory[ORDER_PLACES[self._roster.seat_indices[seat]]] = held[1]
            else:
                self._checked_record(seat, order)
        if missing := [seat for seat in self.awaiting if seat not in orders]:
            raise IllegalOrder(f"no order for {', '.join(missing)} (rule 10.1)", "10.1")
        resolve_turn(self._battles, 0, SCRATCH.orders, SCRATCH.log)
        self._note_turn(events.copy_log(SCRATCH.log_memory, self._memory))

    def view(self, seat: str | None) -> View:
        """What that seat's team may know. None gives a spectator's view: what every team can see."""
        if seat is None:
            return View.from_data(self.view_data(None), self.event_data(None))
        team = self.team_of(seat)
        return View.from_data(self.view_data(team) | {"seat": seat}, self.event_data(team))

    def view_data(self, team: str | None) -> views.Data:
        """A team's view as it travels. Its unchanging parts are shared between calls: do not edit them."""
        return self._picture(team).data()

    def event_data(self, team: str | None) -> list[views.Data]:
        """The events of the last turn that a team heard, as they travel. Do not edit them."""
        needed = self._audience(team)
        return [one.data for one in self._happenings() if one.audience & needed == needed]

    def heard_events(self) -> list[tuple[int, views.Data]]:
        """Every event of the last turn once, with its audience: bit n is set for `teams[n]`."""
        return [(one.audience, one.data) for one in self._happenings()]

    def _encoded_events(self, team: str | None, *, text: bool) -> list[Any]:
        """`event_data`, with each event already in JSON or in msgpack."""
        return encoded(self._happenings(), self._audience(team), text=text)

    def _audience(self, team: str | None) -> int:
        """Who must have heard an event for this team to be told. A spectator needs them all."""
        return (1 << len(self._roster.teams)) - 1 if team is None else 1 << self._roster.team_index(team)

    def _happenings(self) -> list[Happening]:
        if SCRATCH.heard_header is not self._header:
            SCRATCH.heard = events.happenings(self._log, self._memory, self._roster)
            SCRATCH.heard_header = self._header
        return SCRATCH.heard

    def _picture(self, team: str | None) -> views.Picture:
        self._censor(team)
        return views.take_picture(SCRATCH.seen_memory, self._roster, team)

    def _censor(self, team: str | None) -> None:
        entries.censor_first(SCRATCH.seen, self._battles, self._roster.team_index(team))

    def _check_open(self) -> None:
        if self._header.reason:
            raise MatchOver(f"the match ended after turn {self.turn - 1}")


def game_of(scenario: Scenario, roster: Roster, memory: memoryview, log: bytes) -> Game:
    """A game over a copy of one battle's record, for code that plays battles in batches."""
    words = np.frombuffer(memory, dtype_of(state.Battle))["secret"][0].item()
    game = Game.__new__(Game)
    game.__setstate__((scenario, roster, memory, np.array(words, "<u8").tobytes(), log))
    return game


def secret_records(secrets: bytes) -> Any:
    """One record for each 16 bytes."""
    return np.frombuffer(secrets, "<u8").astype(np.uint64).view(dtype_of(state.Secret))


def preview(view: View, order: Order) -> Preview:
    """What an order would come to for the view's own seat."""
    if view.seat is None:
        raise UnknownSeat("a spectator's view has no aircraft to preview an order for")
    return Game.from_view(view, seed=0).preview(view.seat, order)


def straight_on(view: View) -> Order:
    """An order that is always legal: straight ahead, as slowly as it can, without firing."""
    return Order(legs=[Leg(forward=min(view.me.min_speed, view.me.points))], bursts=0)
