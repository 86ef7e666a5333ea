"""The Python SDK: fly seats on a Furball server. docs/clients/sdk.md is the manual."""

from pathlib import Path

from furball.protocol import Refusal
from furball_clients.client import Client, connect
from furball_clients.errors import Disconnected
from furball_clients.seat import Seat

WEB_FOLDER = Path(__file__).with_name("web")
"""The browser client, for a server to hand out."""

__all__ = ["WEB_FOLDER", "Client", "Disconnected", "Refusal", "Seat", "connect"]
