"""The terminal client. Only `app` and `cockpit` touch a connection."""

from furball_clients.terminal.app import TerminalClient

__all__ = ["TerminalClient"]
