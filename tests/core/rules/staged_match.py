"""Small staged matches for the tests of the rules. Only this module reaches inside `Game`."""

import copy
import math
import os
from itertools import islice

import msgspec
import pytest

from furball import Event, Game, IllegalOrder, Leg, Order, View
from furball.convert.record_bytes import secret_records
from furball.dice_secret import secret_from_seed
from furball.rules.entry_points import open_first
from furball.scenario.load import scenario_from_data

UNCOMPILED = os.environ.get("NUMBA_DISABLE_JIT", "0") != "0"
statistical = pytest.mark.skipif(UNCOMPILED, reason="a large sample is too slow uncompiled")

TEAMS = ("blue", "red", "green", "gold")
ME, FOE = "blue-1", "red-1"
BLIND = -6  # a visibility at which no spotting roll succeeds
ALL_ROUND = [1, 12]
MOST_TRIES = 500


def guns(count=1, calibre="rifle", rounds=1000, **rest):
    return {"count": count, "calibre": calibre, "rounds": rounds, **rest}


def card(**changes):
    """A sturdy aircraft that can hover, so that a test moves only what it means to."""
    plain = {"top_speed": 100, "min_speed": 0, "tech_level": 5, "armour_class": 10, "hp": 1000}
    return plain | {"guns": [guns()]} | changes


def crew(**changes):
    """A crew with no bonus and no penalty."""
    scores = {"dexterity": 10, "intelligence": 10, "constitution": 10, "hp": 200}
    return scores | {"skill": 0, "pilot_bonus": 0, "attack_bonus": 0, "pilot_class": True} | changes


def missile(**changes):
    reach = {"speed": 10, "fuel_turns": 4, "min_range_m": 0, "max_range_m": 9000}
    return reach | {"seeker": "radar", "damage_d6": 2, "evasion": "difficult"} | changes


def plane(kind=None, flown_by=None, *, x=0, y=0, level=100, facing=0, **rest):
    """`kind` and `flown_by` are the ids of built-in cards, or cards themselves."""
    place = {"x_m": x, "y_m": y, "level": level, "facing": facing}
    return {"card": kind or card(), "crew": flown_by or crew(), **place, **rest}


def ground(kind=None, *, x=0, y=0, **rest):
    return {"card": kind or {"armour_class": 10, "hp": 1000}, "x_m": x, "y_m": y, **rest}


def gunship(**place):
    """Thirty bursts a turn that seldom miss."""
    turrets = [guns(), *[guns(arc=ALL_ROUND)] * 9]
    return plane(card(crew=10, guns=turrets), crew(attack_bonus=10, dexterity=18), **place)


def far():
    """An aircraft that only keeps its team in the match."""
    return plane(y=15_000)


def fly(forward=0, turn=0, climb=0, **rest):
    return Order([Leg(forward, turn, climb)], **{"bursts": 0} | rest)


def shoot(forward=0, turn=0, climb=0, **rest):
    return fly(forward, turn, climb, **{"bursts": 1} | rest)


def scenario(*teams, missiles=None, **options):
    cards = {"aircraft": {}, "crew": {}, "ground": {}, "missiles": missiles or {}}

    def named(kind, given):
        if isinstance(given, str):
            return given
        name = f"{kind}-{len(cards[kind])}"
        cards[kind][name] = given
        return name

    def team(name, units):
        aircraft = [
            unit | {"card": named("aircraft", unit["card"]), "crew": named("crew", unit["crew"])}
            for unit in units
            if "crew" in unit
        ]
        others = [unit | {"card": named("ground", unit["card"])} for unit in units if "crew" not in unit]
        return {"name": name, "aircraft": aircraft, "ground": others}

    listed = [team(name, units) for name, units in zip(TEAMS, teams, strict=False)]
    plain = {"name": "Test", "turn_limit": 100, "arena_radius_m": 20_000, "visibility": 2}
    return scenario_from_data(plain | options | {"teams": listed, "cards": cards})


class Events(list):
    def of(self, kind, unit=None):
        return [event for event in self if event.kind == kind and unit in (None, event.unit)]

    def one(self, kind, unit=None):
        (event,) = self.of(kind, unit)
        return event


class Match:
    """A game seen from above: `events` holds what every team heard, and `match[unit]` hides nothing.

    Orders are given in seat order. A seat without one flies straight on, as slowly as it can.
    """

    def __init__(self, *teams, seed=0, game=None, **options):
        self.game = game or Game(scenario(*teams, **options), seed)

    def __getitem__(self, unit):
        view = self.view(unit.rpartition("-")[0])
        return view.aircraft.get(unit) or view.ground[unit]

    def view(self, team):
        return View.from_data(self.game.view_data(team))

    @property
    def events(self):
        return Events(msgspec.convert([data for _, data in self.game.heard_events()], list[Event]))

    def heard_by(self, team):
        return Events(msgspec.convert(self.game.event_data(team), list[Event]))

    def play(self, *orders):
        given = dict(zip(self.game.seats, orders, strict=False))
        self.game.step({seat: given.get(seat) or self._straight_on(seat) for seat in self.game.awaiting})
        return self.events

    def _straight_on(self, seat):
        record = self._record(seat)
        return fly(int(min(record["card"]["min_speed"], record["points"])))

    def preview(self, order):
        return self.game.preview(ME, order)

    def refusal(self, order):
        """The IllegalOrder that blue-1 gets for this order, or None."""
        try:
            self.game.check(ME, order)
        except IllegalOrder as error:
            return error
        return None

    def with_dice(self, seed):
        """The same position with other dice to come."""
        other = copy.copy(self)
        other.game = self.game.copy()
        other.game._battles["secret"] = secret_records(secret_from_seed(seed))
        return other

    def tries(self, *orders, most=MOST_TRIES):
        """This turn played again and again, with other dice each time."""
        for seed in range(most):
            other = self.with_dice(seed)
            yield other, other.play(*orders)
        pytest.fail(f"what was sought did not happen in {most} tries")

    def until(self, happened, *orders):
        """The match after the first try whose events satisfy `happened`."""
        return next(other for other, events in self.tries(*orders) if happened(events))

    def sample(self, kind, count, *orders):
        found = (event for _, events in self.tries(*orders, most=count) for event in events.of(kind))
        return list(islice(found, count))

    def faces(self, kind, wanted, *orders):
        """For each wanted face, an event of that kind that rolled it and the match that it came from."""
        found = {}
        for other, events in self.tries(*orders):
            found |= {e.roll.value: (e, other) for e in events.of(kind) if e.roll.value in wanted}
            if len(found) == len(wanted):
                break
        return dict(sorted(found.items()))

    def successes(self, kind, sides, *orders):
        """The faces of the die on which that kind of roll succeeds."""
        faces = self.faces(kind, span(1, sides), *orders)
        return [face for face, (event, _) in faces.items() if succeeded(event)]

    def _record(self, unit):
        units, battle = self.game._units, self.game._battles[0]
        if unit in units.seat_indices:
            return battle["aircraft"][units.seat_indices[unit]]
        return battle["ground"][units.ground_indices[unit]]

    def stage(self, unit, *, crew_hp=(), rounds=(), missiles=(), **fields):
        """Put a unit in some condition, by the fields of its record."""
        record = self._record(unit)
        for name, value in fields.items():
            record[name] = value
        lists = (("crew", "hp", crew_hp), ("guns", "rounds", rounds), ("racks", "count", missiles))
        for array, name, values in lists:
            if values:
                record[array][name][: len(values)] = values
        open_first(self.game._battles)
        self.game._after_turn(b"")
        return self

    def seen_by(self, unit, *teams):
        """Only its own team and these have spotted it."""
        seeing = {unit.rpartition("-")[0], *teams}
        return self.stage(unit, seen_by=sum(1 << self.game.teams.index(team) for team in seeing))

    def with_control_points(self, **points):
        for team, count in points.items():
            self.game._battles[0]["teams"][self.game.teams.index(team)]["control_points"] = count
        return self


def solo(*args, **place):
    """One aircraft to test, and a far-off one on each team so that the match outlasts it."""
    return Match([plane(*args, **place), plane(y=-15_000)], [far()])


def crowd(*args, **place):
    """Twelve of one aircraft, for many rolls a turn."""
    return Match([plane(*args, count=12, **place)], [far()])


def span(first, last):
    return list(range(first, last + 1))


def succeeded(event):
    return event.roll.outcome == "success"


def rolled(kind, outcome, unit=None):
    """A test of a turn's events, for `Match.until`."""
    return lambda events: any(event.roll.outcome == outcome for event in events.of(kind, unit))


def assert_frequency(happenings, chance):
    """Within four standard deviations. The dice are seeded, so a pass is never luck of the day."""
    happenings = list(happenings)
    spread = 4 * math.sqrt(chance * (1 - chance) / len(happenings))
    assert sum(happenings) / len(happenings) == pytest.approx(float(chance), abs=spread)
