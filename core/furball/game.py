"""One match, played turn by turn from Python."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, cast

import msgspec
import numpy as np
from msgspec import Raw
from msgspec.structs import replace

from furball.command import Kind, checked_command
from furball.convert.censored_battle import CensoredBattle
from furball.convert.commands import seats_commanded_in, target_number, wingmen_of
from furball.convert.from_scenario import load_start
from furball.convert.from_view import ViewReader
from furball.convert.held_fire import read_held_fire
from furball.convert.orders import ORDER_SLICES, illegal_order, order_record, racks_of
from furball.convert.record_bytes import memory_of, secret_records, sparse_record
from furball.convert.results import BATTLE, read_preview, read_result
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.convert.unit_index import UnitIndex
from furball.dice_secret import SECRET_BYTES, EarlierDice, secret_from_seed
from furball.errors import IllegalOrder, MatchOver, ScenarioError, UnknownSeat
from furball.events import Event
from furball.order import Leg, Order, Preview
from furball.patch import Document
from furball.result import Result
from furball.rules import entry_points, state
from furball.rules.enums import CommandKind, code_of
from furball.rules.held_fire import explain_seat
from furball.rules.radio import give_command
from furball.rules.record import dtype_of
from furball.rules.turn import resolve_turn
from furball.scenario.model import Scenario
from furball.serialize.build_layout import Encoding
from furball.serialize.serializer import serializer_for
from furball.serialize.views import BEFORE, EVERY_TEAM
from furball.view import CommandView, View

EVENT = dtype_of(state.Event)

_decode = msgspec.msgpack.decode


class Game:
    """One match. The same scenario, seed and orders give the same match on every machine.

    With neither `seed` nor `secret`, the dice cannot be guessed. With `earlier_dice`, they apply only after
    the turns that those cover.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int | None = None,
        *,
        secret: bytes | None = None,
        earlier_dice: Sequence[EarlierDice] = (),
    ) -> None:
        checked, units, start = load_start(scenario)
        secret = secret_from_seed(seed) if secret is None else secret
        if len(secret) != SECRET_BYTES:
            raise ValueError(f"a secret is {SECRET_BYTES} bytes, not {len(secret)}")
        self._set_state(checked, units, b"", secret, tuple(earlier_dice))
        entry_points.start_first(self._battles, start, self._dice_of(0), SCRATCH.log)
        self._after_turn()

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> "Game":
        """Make a game to play forward from what one seat knows, with dice of its own.

        Unspotted units take no part, and enemies are taken to be unwounded and fully armed.
        """
        reader, secret = ViewReader(view), secret_from_seed(seed)
        battles = reader.read(view)
        battles["secret"] = secret_records(secret)
        game = cls.__new__(cls)
        game._set_state(None, reader.units, memory_of(battles), secret)
        game._after_turn(b"")
        return game

    def _set_state(
        self,
        scenario: Scenario | None,
        units: UnitIndex,
        memory: bytes | memoryview,
        secret: bytes,
        earlier_dice: tuple[EarlierDice, ...] = (),
    ) -> None:
        self._scenario, self._units, self._secret = scenario, units, secret
        self.earlier_dice = earlier_dice
        # The battle, and then as it was before the last turn. A duel touches 3 KB of each one's 25.
        self._battles = sparse_record(state.Battle, 2)
        self._memory = memory_of(self._battles)
        self._memory[: len(memory)] = memory

    def _after_turn(self, log: bytes | None = None) -> None:
        """Take in the battle's new state, and its events from `log` or else from the scratch log."""
        header = self._header = BATTLE.read(self._memory)
        events = SCRATCH.copy_log(header.event_count) if log is None else bytearray(log)
        self._log = np.frombuffer(events, EVENT)
        self._accepted: dict[str, tuple[Order, bytes]] = {}
        self._awaiting = self._units.seats_in(header.awaiting)
        self._result = read_result(self._memory, self._units) if header.reason else None
        if self.earlier_dice:
            self._battles["secret"][:1] = self._dice_of(header.turn)

    def _dice_of(self, turn: int) -> Any:
        """Return the record of the secret that a turn's dice follow from."""
        earlier = next((dice for dice in self.earlier_dice if turn <= dice.last_turn), None)
        return secret_records(bytes.fromhex(earlier.secret) if earlier else self._secret)

    def __getstate__(self) -> tuple[Any, ...]:
        memory, log = bytes(self._memory), self._log.tobytes()
        return self._scenario, self._units, memory, self._secret, self.earlier_dice, log

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        self._set_state(*saved[:-1])
        self._after_turn(saved[-1])

    def copy(self) -> "Game":
        """Return an independent game, with the same dice to come."""
        return copy.copy(self)

    def with_seed(self, seed: int) -> "Game":
        """Return an independent game, whose dice to come follow from `seed`."""
        game = self.copy()
        game._secret, game.earlier_dice = secret_from_seed(seed), ()
        game._battles["secret"][:1] = secret_records(game._secret)
        return game

    @property
    def scenario(self) -> Scenario:
        if self._scenario is None:
            raise ScenarioError("a game made from a view does not know its scenario")
        return self._scenario

    @property
    def secret(self) -> bytes:
        """The 16 bytes from which all dice follow. Whoever has them knows the dice to come."""
        return self._secret

    @property
    def seats(self) -> list[str]:
        return list(self._units.seats)

    @property
    def teams(self) -> list[str]:
        return list(self._units.teams)

    @property
    def turn(self) -> int:
        """The turn now open for orders, from 1."""
        return int(self._header.turn)

    @property
    def awaiting(self) -> list[str]:
        """The seats that owe an order. It can be empty while the match goes on: then `step({})`."""
        return list(self._awaiting)

    @property
    def result(self) -> Result | None:
        return self._result

    def team_of(self, seat: str) -> str:
        self._units.seat_index(seat)
        return self._units.team_of[seat]

    def pilot_seed(self, seat: str) -> int:
        """Return a seed for that seat's pilot, which tells it nothing of the dice."""
        return int(entry_points.pilot_seed_of(self._battles, self._units.seat_index(seat)))

    def check(self, seat: str, order: Order) -> None:
        """Raise IllegalOrder, naming the rule, unless the seat may give this order."""
        self._check_open()
        self._units.seat_index(seat)
        if not isinstance(order, Order):
            raise IllegalOrder(f"{seat}: expected an Order, got {type(order).__name__}")
        self._legal_record(seat, Order.from_data(order.to_data()))  # a constructor checks no types

    def accept(self, seat: str, order: Order) -> None:
        """Like `check`, for an order from `Order.from_data`. `step` will not check it again this turn."""
        self._check_open()
        self._accepted[seat] = order, self._legal_record(seat, order)

    def _legal_record(self, seat: str, order: Order) -> bytes:
        """Check an order against the rules, write its record to `SCRATCH.orders`, and return its bytes."""
        index = self._units.seat_index(seat)
        racks = racks_of(self._battles, index, self._units) if order.missile is not None else ()
        record = SCRATCH.orders_memory[ORDER_SLICES[index]] = order_record(order, self._units, racks)
        violation, ordered, allowed = entry_points.check_seat(self._battles, index, SCRATCH.orders)
        if violation:
            raise illegal_order(seat, order, violation, ordered, allowed)
        return record

    def preview(self, seat: str, order: Order, *, held_fire: bool = False) -> Preview:
        """Return the path, speed and risks of an order, without playing it.

        With `held_fire`, it also says which weapons will not fire if every enemy flies straight on.
        """
        self.check(seat, order)
        index = self._units.seat_index(seat)
        self._censor(self.team_of(seat))
        entry_points.preview_seat(SCRATCH.seen, index, SCRATCH.orders, SCRATCH.previews, NO_LOG)
        flown = read_preview(SCRATCH.previews, SCRATCH.seen, index)
        return replace(flown, held_fire=self._explain(seat, forecast=True)) if held_fire else flown

    def held_fire(self, seat: str) -> list[Event]:
        """Return an event for each of the seat's weapons that did not fire last turn, which says why."""
        return self._explain(seat, forecast=False)

    def _explain(self, seat: str, *, forecast: bool) -> list[Event]:
        explain_seat(SCRATCH.seen, self._battles, self._units.seat_index(seat), forecast, SCRATCH.held_fire)
        return read_held_fire(SCRATCH.held_fire, seat, self._units)

    def command(self, seat: str, kind: Kind, to: str | None = None, target: str | None = None) -> list[str]:
        """Give a standing command to the teammate `to`, or to the whole team. Return the seats that got it.

        It is in their views at once. Only "attack" has a `target`. After an error nothing has changed.
        """
        self._check_open()
        units, leader = self._units, self._units.seat_index(seat)
        command = checked_command(kind, to, target)
        wingmen = wingmen_of(seat, command, self._battles[0], units)
        code, number = code_of(CommandKind, command.kind), target_number(command.target, units)
        for wingman in wingmen:
            give_command(self._battles, 0, leader, units.seat_indices[wingman], code, number)
        return wingmen

    def commands_given(self, *, last_turn: bool = False) -> dict[str, CommandView]:
        """Return, by wingman, every team's commands that were given in the open turn, or in the last one."""
        units, turn = self._units, self.turn - last_turn
        memory = self._memory[BEFORE * BATTLE.size :] if last_turn else self._memory
        seats = seats_commanded_in(turn, memory, units) if turn else []
        if not seats:
            return {}
        teams = {units.team_of[seat] for seat in seats}
        aircraft = {team: self.view_data(team, before_last_turn=last_turn)["aircraft"] for team in teams}
        return {
            seat: msgspec.convert(aircraft[units.team_of[seat]][seat]["command"], CommandView)
            for seat in seats
        }

    def give_again(self, commands: Mapping[str, CommandView]) -> None:
        """Give the commands that `commands_given` returned, or that a replay holds for the open turn."""
        for wingman, command in commands.items():
            self.command(command.leader, cast(Kind, command.kind), wingman, command.target)

    def step(self, orders: Mapping[str, Order]) -> None:
        """Play a turn. An order for a seat that owes none is ignored. After an error nothing has changed."""
        self._check_open()
        for seat, order in orders.items():
            if (accepted := self._accepted.get(seat)) and accepted[0] is order:
                SCRATCH.orders_memory[ORDER_SLICES[self._units.seat_indices[seat]]] = accepted[1]
            else:
                self.check(seat, order)
        if missing := [seat for seat in self._awaiting if seat not in orders]:
            raise IllegalOrder(f"no order for {', '.join(missing)} (rule 10.1)", "10.1")
        entry_points.copy_first(self._battles, BEFORE)
        resolve_turn(self._battles, 0, SCRATCH.orders, SCRATCH.log)
        self._after_turn()

    def view(self, seat: str | None) -> View:
        """Return what the seat's team may know. None gives a spectator's view: what every team can see."""
        if seat is None:
            return View.from_data(self.view_data(None), self.event_data(None))
        team = self.team_of(seat)
        return View.from_data(self.view_data(team) | {"seat": seat}, self.event_data(team))

    def view_data(self, team: str | None, *, before_last_turn: bool = False) -> Document:
        """Return a team's view as plain data. Parts of it are shared between calls: do not edit it."""
        battles = self._battles[BEFORE:] if before_last_turn else self._battles
        serializer, index = serializer_for(self._units, "msgpack"), self._units.team_index(team)
        changing: Document = _decode(serializer.changing_part(battles, index, False))
        return self._units.constant_view_data | changing

    def event_data(self, team: str | None) -> list[Document]:
        """Return the last turn's events that a team heard, as plain data."""
        self._units.team_index(team)
        events: list[Document] = _decode(self.encoded_events(team, "msgpack"))
        return events

    def heard_events(self) -> list[tuple[int, Document]]:
        """Return every event of the last turn, with its audience: bit n is set for `teams[n]`."""
        return [(audience, event) for audience, event in _decode(self.encoded_log("msgpack"))]

    def censored(self, seat: str) -> CensoredBattle:
        """Return the seat's view as a record, for a compiled pilot. Use it before any game's next call."""
        units = self._units
        index = units.seat_index(seat)
        self._censor(units.team_of[seat])
        return CensoredBattle(SCRATCH.seen, units, index, self._header.turn)

    def uncensored(self) -> Any:
        """Return a copy of the whole record, in an array of one. It is for analysis, never for a pilot."""
        return self._battles[:1].copy()

    # The rest are for a host. Each gives a `msgspec.Raw`, which an encoder of its kind copies as it is.

    def encoded_view(self, team: str | None, encoding: Encoding) -> dict[str, Raw]:
        """Return `view_data`, with each of its values encoded."""
        return serializer_for(self._units, encoding).view_fields(self._battles, self._units.team_index(team))

    def encoded_patch(self, team: str | None, encoding: Encoding) -> Raw:
        """Return the patch by which the last `step` changed a team's view."""
        index = self._units.team_index(team)
        return Raw(serializer_for(self._units, encoding).changing_part(self._battles, index, True))

    def encoded_patches(self, encoding: Encoding) -> Raw:
        """Return a map of every team's `encoded_patch`."""
        return Raw(serializer_for(self._units, encoding).changing_part(self._battles, EVERY_TEAM, True))

    def encoded_events(self, team: str | None, encoding: Encoding, *, hidden_too: bool = False) -> Raw:
        """Return `event_data`, or with `hidden_too` every event of the last turn."""
        audience = 0 if hidden_too else self._units.audiences[team]
        return Raw(serializer_for(self._units, encoding).events(self._battles, self._log, audience, False))

    def encoded_log(self, encoding: Encoding) -> Raw:
        """Return `heard_events`."""
        return Raw(serializer_for(self._units, encoding).events(self._battles, self._log, 0, True))

    def _censor(self, team: str | None) -> None:
        entry_points.censor_first(SCRATCH.seen, self._battles, self._units.team_index(team))

    def _check_open(self) -> None:
        if self._header.reason:
            raise MatchOver(f"the match ended after turn {self.turn - 1}")


def game_of(scenario: Scenario, units: UnitIndex, memory: memoryview, log: bytes) -> Game:
    """Make a game from a copy of one battle's record, for code that plays battles in batches."""
    words = np.frombuffer(memory, dtype_of(state.Battle))["secret"][0].item()
    game = Game.__new__(Game)
    game.__setstate__((scenario, units, memory, np.array(words, "<u8").tobytes(), log))
    return game


def preview(view: View, order: Order) -> Preview:
    """Return the path, speed and risks of an order for the view's own seat."""
    if view.seat is None:
        raise UnknownSeat("a spectator's view has no aircraft to preview an order for")
    return Game.from_view(view, seed=0).preview(view.seat, order)


def straight_on(view: View) -> Order:
    """Return an order that is always legal: straight ahead, as slowly as it can, without firing."""
    return Order(legs=[Leg(forward=min(view.me.min_speed, view.me.points))], bursts=0)
