"""The terminal client."""

from furball_clients.terminal.app import TerminalClient
from furball_clients.terminal.waiting_room import PlayerSeat

__all__ = ["PlayerSeat", "TerminalClient"]
