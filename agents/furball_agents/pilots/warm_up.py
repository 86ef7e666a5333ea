"""Compiling ahead of time, so that no real turn waits for the compiler or its cache."""

from collections.abc import Iterable

from furball import Pilot, load_scenario
from furball_agents.pilots.driver import PilotDriver
from furball_agents.pilots.registry import PilotFactory


def warm_up(factories: Iterable[PilotFactory] = ()) -> list[Pilot]:
    """Play one turn of a throwaway duel, which compiles or loads the rules and each of these pilots.

    Returns the pilots that it made, each of which has given one order.
    """
    # Imported here, so that importing this module does not load the compiler.
    from furball.game import Game, preview, straight_on

    game = Game(load_scenario("duel"), 0)
    seat = game.seats[0]
    view, seed = game.view(seat), game.pilot_seed(seat)
    drivers = [PilotDriver(factory, seat, seed) for factory in factories]
    for driver in drivers:
        driver.order(view)
    preview(view, straight_on(view))
    game.preview(seat, straight_on(view), held_fire=True)
    game.step({seat: straight_on(game.view(seat)) for seat in game.awaiting})
    game.view(None)
    return [driver.pilot for driver in drivers]
