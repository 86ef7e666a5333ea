"""What the terminal client is given to play with."""

from collections.abc import Callable
from dataclasses import dataclass

from furball.protocol import Created
from furball_clients.client import Client
from furball_clients.seat import Seat


@dataclass(frozen=True)
class Table:
    client: Client
    seat: Seat
    created: Created | None = None  # only a match's creator has it
    invitation: str = ""  # the command by which a friend joins; none for a match that is played alone
    on_move: Callable[[], None] = lambda: None

    async def move(self, to: str) -> None:
        await self.seat.move(to)
        self.on_move()
