"""The terminal client."""

from furball_clients.terminal.app import TerminalClient
from furball_clients.terminal.waiting_room import SeatContext

__all__ = ["SeatContext", "TerminalClient"]
