"""The terminal client."""

from furball_clients.terminal.app import TerminalClient
from furball_clients.terminal.table import Table

__all__ = ["Table", "TerminalClient"]
