"""The record sheets of `furball scenario show`: the Gs and risks of each turn at each speed."""

from collections import defaultdict

from msgspec import Struct

from furball import Game, IllegalOrder, Leg, Order, Scenario
from furball.limits import MAX_STEPS

SPEED_STEPS = (2, 5, 10, 20, 50, 100)
MAX_ROWS = 10


class RiskBySteps(Struct):
    steps: int
    gees: float
    strain: int
    blackout_chance: float
    damage_rolls: int


class SpeedRow(Struct):
    speed: int
    mph: int
    turns: list[RiskBySteps]  # those that can be flown level at this speed without a stall


class SpeedTable(Struct):
    """The speed table of all the seats that share an aircraft card and a crew card."""

    card: str
    crew: str
    seats: list[str]
    points: int
    speeds: list[SpeedRow]


def speed_tables(scenario: Scenario) -> list[SpeedTable]:
    game = Game(scenario, seed=0)
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for seat in game.seats:
        me = game.view(seat).me
        alike[me.card, me.crew].append(seat)
    return [_sheet(game, seats) for seats in alike.values()]


def _sheet(game: Game, seats: list[str]) -> SpeedTable:
    me = game.view(seats[0]).me
    rows = [_row(game, seats[0], speed) for speed in _speeds(me.min_speed + 1, me.top_speed, me.points)]
    return SpeedTable(me.card, me.crew, seats, me.points, rows)


def _speeds(slowest: int, top_speed: int, fastest: int) -> list[int]:
    """Choose the speeds to list: the two ends, round numbers between them, and the top speed."""
    gap = next((gap for gap in SPEED_STEPS if fastest - slowest <= gap * MAX_ROWS), SPEED_STEPS[-1])
    between = (speed for speed in range(0, fastest, gap) if speed > slowest)
    return sorted({min(slowest, fastest), *between, top_speed, fastest})


def _row(game: Game, seat: str, speed: int) -> SpeedRow:
    turns = []
    for steps in range(1, MAX_STEPS + 1):
        try:
            flown = game.preview(seat, Order([Leg(forward=speed - steps, turn=steps)]))
        except IllegalOrder:
            break
        if not flown.stalls:
            turns.append(
                RiskBySteps(steps, flown.gees, flown.strain, flown.blackout_chance, flown.damage_rolls)
            )
    return SpeedRow(speed, game.preview(seat, Order([Leg(forward=speed)])).mph, turns)
