"""All of a node's matches: it makes them, routes messages to them and lets them go. It does no I/O."""

from furball_server.lobby.routing import Admit, Lobby

__all__ = ["Admit", "Lobby"]
