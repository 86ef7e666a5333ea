"""An order being built from the keyboard. It keeps within the points; the server judges the rest."""

from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from furball import Leg, Order, View
from furball.limits import MAX_LEGS, MAX_STEPS
from furball_clients.terminal.options import BAIL_OUT, OPTIONS, Option

BLANK = Order(legs=[])
FIRST_OPEN_FIRE_M = 450  # from farther off, a head-on pass spends all three bursts on long shots
EVEN_SHARE = 4
MOST_SHARE = 20


@dataclass(frozen=True)
class Stretch:
    """A leg whose length is a share of the order's forward points."""

    turn: int = 0
    climb: int = 0
    share: int = EVEN_SHARE

    @property
    def cost(self) -> int:
        return Leg(0, self.turn, self.climb).points


@dataclass
class Draft:
    """`forward` and `wishes` are what the player asked for; `order` is as much of it as is possible."""

    view: View
    forward: int
    wishes: dict[str, Any]
    legs: list[Stretch] = field(default_factory=lambda: [Stretch()])
    selected: int = 0

    @staticmethod
    def first(view: View) -> "Draft":
        """Straight and level at half speed, which leaves room to turn without blacking out."""
        return Draft(
            view, max(view.me.top_speed // 10 * 5, view.me.min_speed), {"open_fire_m": FIRST_OPEN_FIRE_M}
        )

    def next_turn(self, view: View) -> "Draft":
        """Straight and level again, with the same speed and gunnery."""
        kept = {option.field for option in OPTIONS if option.carries_over}
        wishes = {name: value for name, value in self.wishes.items() if name in kept}
        return Draft(view, max(self.forward, view.me.min_speed), wishes)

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

    def offered(self) -> list[Option]:
        order = self._options()
        return [option for option in self._usable() if option.choices(self.view, order)]

    def cycle(self, key: str) -> None:
        order = self._options()
        for option in self.offered():
            if option.key == key:
                values = [getattr(BLANK, option.field), *option.choices(self.view, order)]
                self.wishes[option.field] = values[
                    (values.index(getattr(order, option.field)) + 1) % len(values)
                ]

    def steer(self, steps: int) -> None:
        self._try(replace(self.legs[self.selected], turn=self.legs[self.selected].turn + steps))

    def climb(self, levels: int) -> None:
        step = 1 if levels > 0 else -1
        for _ in range(abs(levels)):
            self._try(replace(self.legs[self.selected], climb=self.legs[self.selected].climb + step))

    def throttle(self, points: int) -> None:
        """Slowing stops once at the minimum speed, so that a stall takes one more press."""
        now, least = self._forward(), self.view.me.min_speed
        self.forward = min(max(now + points, least if now > least else 0), self.points)

    def stretch(self, shares: int) -> None:
        leg = self.legs[self.selected]
        self.legs[self.selected] = replace(leg, share=min(max(leg.share + shares, 0), MOST_SHARE))

    def add_leg(self) -> None:
        if len(self.legs) < MAX_LEGS:
            self.selected += 1
            self.legs.insert(self.selected, Stretch())

    def drop_leg(self) -> None:
        """Dropping the only leg leaves straight and level flight."""
        del self.legs[self.selected]
        self.legs = self.legs or [Stretch()]
        self.selected = max(self.selected - 1, 0)

    def select_leg(self, places: int) -> None:
        self.selected = (self.selected + places) % len(self.legs)

    def repeat(self, last: "Draft") -> None:
        self.legs, self.forward, self.selected = list(last.legs), last.forward, 0

    def _usable(self) -> tuple[Option, ...]:
        return (BAIL_OUT,) if self.view.me.engine_stalled else OPTIONS

    def _options(self) -> Order:
        order = BLANK
        for option in self._usable():
            if (wish := self.wishes.get(option.field)) in option.choices(self.view, order):
                order = msgspec.structs.replace(order, **{option.field: wish})
        return order

    def _try(self, leg: Stretch) -> None:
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
        lengths = self._least_lengths()
        spare = self._forward() - sum(lengths)
        shares = sum(leg.share for leg in self.legs)
        for place, leg in enumerate(self.legs):
            part = spare * leg.share // shares if shares else spare
            lengths[place] += part
            spare, shares = spare - part, shares - leg.share
        return lengths
