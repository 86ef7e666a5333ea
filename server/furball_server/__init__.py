"""The match server: `async with running(Settings(port=0)) as server:` hosts matches at `server.url`."""

from furball_server.server import Server, running
from furball_server.settings import ServerError, Settings

__all__ = ["Server", "ServerError", "Settings", "running"]
