"""An order being edited from the keyboard."""

from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from furball import Leg, Order, View
from furball.limits import MAX_LEGS, MAX_STEPS
from furball_clients.terminal.order_options import BAIL_OUT, ORDER_OPTIONS, OrderOption, first_open_fire_m

DEFAULT_ORDER = Order(legs=[])
DEFAULT_SHARE = 4
MAX_SHARE = 20


@dataclass(frozen=True)
class DraftLeg:
    """A leg of a draft. Its length is a share of the whole order's forward points."""

    turn: int = 0
    climb: int = 0
    share: int = DEFAULT_SHARE

    @property
    def cost(self) -> int:
        """The points that its turn and climb take."""
        return Leg(0, self.turn, self.climb).points


@dataclass
class OrderDraft:
    """An order being edited. It keeps within the aircraft's points, and leaves other rules to the server.

    `forward` and `requested` are what the player asked for; `order` is as much of that as is possible.
    """

    view: View
    forward: int
    requested: dict[str, Any]
    legs: list[DraftLeg] = field(default_factory=lambda: [DraftLeg()])
    selected: int = 0

    @staticmethod
    def first(view: View) -> "OrderDraft":
        """Make the first turn's draft: level at half speed, which leaves room to turn without a blackout."""
        return OrderDraft(
            view,
            max(view.me.top_speed // 10 * 5, view.me.min_speed),
            {"open_fire_m": first_open_fire_m(view)},
        )

    def next_turn(self, view: View) -> "OrderDraft":
        """Make the next turn's draft: straight and level, with the same speed and gun options."""
        kept = {option.field for option in ORDER_OPTIONS if option.carries_over}
        requested = {name: value for name, value in self.requested.items() if name in kept}
        return OrderDraft(view, max(self.forward, view.me.min_speed), requested)

    @property
    def order(self) -> Order:
        if self.view.me.engine_stalled:
            return msgspec.structs.replace(self._options(), legs=[Leg()])
        legs = [
            Leg(forward, leg.turn, leg.climb) for forward, leg in zip(self._lengths(), self.legs, strict=True)
        ]
        return msgspec.structs.replace(self._options(), legs=legs)

    @property
    def points(self) -> int:
        return self.view.me.points + self._options().maneuver_points

    def offered(self) -> list[OrderOption]:
        """Return the options that the aircraft can use now."""
        order = self._options()
        return [option for option in self._usable() if option.choices(self.view, order)]

    def cycle(self, key: str) -> None:
        """Step the option with this key to its next choice, and after the last one back to its default."""
        order = self._options()
        for option in self.offered():
            if option.key == key:
                values = [getattr(DEFAULT_ORDER, option.field), *option.choices(self.view, order)]
                self.requested[option.field] = values[
                    (values.index(getattr(order, option.field)) + 1) % len(values)
                ]

    def steer(self, steps: int) -> None:
        self._set_leg_if_affordable(
            replace(self.legs[self.selected], turn=self.legs[self.selected].turn + steps)
        )

    def climb(self, levels: int) -> None:
        step = 1 if levels > 0 else -1
        for _ in range(abs(levels)):
            self._set_leg_if_affordable(
                replace(self.legs[self.selected], climb=self.legs[self.selected].climb + step)
            )

    def throttle(self, points: int) -> None:
        """Change the speed. Slowing stops once at the minimum, so that a stall takes one more press."""
        now, least = self._forward(), self.view.me.min_speed
        self.forward = min(max(now + points, least if now > least else 0), self.points)

    def stretch(self, shares: int) -> None:
        """Change the selected leg's share of the forward points."""
        leg = self.legs[self.selected]
        self.legs[self.selected] = replace(leg, share=min(max(leg.share + shares, 0), MAX_SHARE))

    def add_leg(self) -> None:
        if len(self.legs) < MAX_LEGS:
            self.selected += 1
            self.legs.insert(self.selected, DraftLeg())

    def drop_leg(self) -> None:
        """Remove the selected leg. The only leg becomes straight and level."""
        del self.legs[self.selected]
        self.legs = self.legs or [DraftLeg()]
        self.selected = max(self.selected - 1, 0)

    def select_leg(self, places: int) -> None:
        self.selected = (self.selected + places) % len(self.legs)

    def repeat(self, last: "OrderDraft") -> None:
        """Copy another draft's legs and speed."""
        self.legs, self.forward, self.selected = list(last.legs), last.forward, 0

    def adopt(self, order: Order) -> None:
        """Take another order's legs and options in place of its own."""
        self.requested = {option.field: getattr(order, option.field) for option in ORDER_OPTIONS}
        self.legs = [DraftLeg(leg.turn, leg.climb) for leg in order.legs] or [DraftLeg()]
        self.forward, self.selected = sum(leg.forward for leg in order.legs), 0
        if len(order.legs) > 1:
            lengths = zip(order.legs, self._least_lengths(), strict=True)
            self.legs = [DraftLeg(leg.turn, leg.climb, max(leg.forward - least, 0)) for leg, least in lengths]

    def _usable(self) -> tuple[OrderOption, ...]:
        return (BAIL_OUT,) if self.view.me.engine_stalled else ORDER_OPTIONS

    def _options(self) -> Order:
        """Return an order with no legs, and the requested options that are possible together."""
        order = DEFAULT_ORDER
        for option in self._usable():
            if (value := self.requested.get(option.field)) in option.choices(self.view, order):
                order = msgspec.structs.replace(order, **{option.field: value})
        return order

    def _set_leg_if_affordable(self, leg: DraftLeg) -> None:
        legs = [leg if place == self.selected else other for place, other in enumerate(self.legs)]
        steps = sum(abs(one.turn) for one in legs)
        cheaper = leg.cost < self.legs[self.selected].cost
        if steps <= MAX_STEPS and (cheaper or sum(one.cost for one in legs) + steps <= self.points):
            self.legs = legs

    def _least_lengths(self) -> list[int]:
        return [abs(leg.turn) if self.view.me.min_speed else 0 for leg in self.legs]

    def _forward(self) -> int:
        left = self.points - sum(leg.cost for leg in self.legs)
        return max(min(self.forward, left), sum(self._least_lengths()))

    def _lengths(self) -> list[int]:
        """Divide the forward points among the legs by their shares, after each has its minimum."""
        lengths = self._least_lengths()
        spare = self._forward() - sum(lengths)
        shares = sum(leg.share for leg in self.legs)
        for place, leg in enumerate(self.legs):
            part = spare * leg.share // shares if shares else spare
            lengths[place] += part
            spare, shares = spare - part, shares - leg.share
        return lengths
