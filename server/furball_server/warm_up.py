"""Compiling the rules before anyone is let in."""

from furball import Game
from furball.game import straight_on
from furball_server.fill import FillPilots
from furball_server.lobby import Lobby
from furball_server.outbox import Question


def warm_up(lobby: Lobby, pilots: FillPilots) -> None:
    """Take a throwaway game through all that a match does, so that no real turn waits for the compiler."""
    catalogue = lobby.catalogue
    game = Game(catalogue.scenarios["duel"], 0)
    seat = game.seats[0]
    for name, factory in catalogue.pilots.items():
        builtin = name not in lobby.settings.pilots  # an operator's own flies only real matches
        if builtin and (name == catalogue.default_pilot or getattr(factory, "instant", False)):
            pilots.warm_up(Question("", seat, name, 0, game.view(seat)))
    orders = {seat: straight_on(game.view(seat)) for seat in game.awaiting}
    game.pilot_seed(seat)
    game.check(seat, orders[seat])
    game.preview(seat, orders[seat])
    game.step(orders)
    for side in (game.teams[0], None):
        game.view_data(side)
        game.event_data(side)
