"""The Python SDK: fly seats on a Furball server. docs/sdk.md is the manual."""

from furball.protocol import Refusal
from furball_clients.client import Client, connect
from furball_clients.errors import Disconnected
from furball_clients.seat import Seat

__all__ = ["Client", "Disconnected", "Refusal", "Seat", "connect"]
