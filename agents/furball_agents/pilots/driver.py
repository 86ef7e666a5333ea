"""Running pilots in this process: starting each, asking it for orders, checking them and finishing it."""

import copy
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from furball import IllegalOrder, Order, PilotError, Result, View
from furball.pilot import finish_pilot, start_pilot
from furball.sketch import SketchBook
from furball.text import printable
from furball_agents.pilots.compiled_pilot import CompiledPilot
from furball_agents.pilots.registry import PilotFactory

if TYPE_CHECKING:
    from furball import Game


class PilotDriver:
    """Makes and starts one pilot, for one seat of one match. Whatever the pilot raises passes through."""

    def __init__(self, factory: PilotFactory, seat: str, seed: int) -> None:
        self.pilot = factory()
        start_pilot(self.pilot, seat, seed)

    def order(self, view: View) -> Order:
        """Ask for an order. Raise PilotError if the answer is anything else."""
        order: object = self.pilot.order(view)
        if not isinstance(order, Order):
            raise PilotError(f"order() returned {type(order).__name__}, not an Order")
        return order

    def sketch(self, view: View, order: Order, book: SketchBook) -> None:
        """Add the pilot's sketch of its order to `book`, if it has a `sketch`. A failure is only logged."""
        if callable(sketch := getattr(self.pilot, "sketch", None)):
            try:
                shapes = sketch(view, copy.deepcopy(order))  # it must not change the order that is flown
                book.add(view.turn, () if shapes is None else shapes)
            except Exception as error:
                book.report(view.turn, f"sketch() failed: {describe_failure(error)}")

    def finish(self, result: Result) -> None:
        finish_pilot(self.pilot, result)


class MatchPilots:
    """Drives the pilots of some or all of a game's seats, and checks their orders against the rules.

    Any failure is raised as a PilotError that names the seat and the turn.
    """

    def __init__(self, factories: Mapping[str, PilotFactory], game: "Game") -> None:
        self._drivers: dict[str, PilotDriver] = {}
        for seat in game.seats:
            if seat in factories:
                with _blame(seat, "at the start"):
                    self._drivers[seat] = PilotDriver(factories[seat], seat, game.pilot_seed(seat))

    def orders(self, game: "Game") -> dict[str, Order]:
        """Return a legal order for each of these seats that owes one."""
        return {seat: self.order(game, seat) for seat in game.awaiting if seat in self._drivers}

    def order(self, game: "Game", seat: str) -> Order:
        """Return a legal order from one seat's pilot."""
        with _blame(seat, f"on turn {game.turn}"):
            pilot = (driver := self._drivers[seat]).pilot
            # The same order without making a view, unless a subclass has its own `order`.
            if isinstance(pilot, CompiledPilot) and type(pilot).order is CompiledPilot.order:
                order = pilot.order_in(game.censored(seat))
            else:
                order = driver.order(game.view(seat))
            game.check(seat, order)
        return order

    def sketch(self, game: "Game", orders: Mapping[str, Order], books: Mapping[str, SketchBook]) -> None:
        """Add each pilot's sketch of the order that it has just given to its seat's book."""
        for seat, order in orders.items():
            self._drivers[seat].sketch(game.view(seat), order, books[seat])

    def finish(self, result: Result) -> None:
        for seat, driver in self._drivers.items():
            with _blame(seat, "at the finish"):
                driver.finish(result)


def describe_failure(error: BaseException) -> str:
    """Describe an exception from a user's code in one line, with the file and line that raised it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__)[1:] if not f.filename.startswith("<")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return printable(" ".join(f"{type(error).__name__}: {error}{place}".split()))


@contextmanager
def _blame(seat: str, when: str) -> Iterator[None]:
    try:
        yield
    except IllegalOrder as error:
        raise PilotError(f"illegal order {when} from the pilot of {seat}: {error}") from error
    except PilotError as error:
        raise PilotError(f"the pilot of {seat} failed {when}: {error}") from error
    except Exception as error:
        raise PilotError(f"the pilot of {seat} failed {when}: {describe_failure(error)}") from error
