"""One match as a state machine: requests and the time go in, and an outbox is filled. It does no I/O."""

from furball_server.match.machine import Match
from furball_server.match.room import State

__all__ = ["Match", "State"]
