"""Parts of a screen that follow a seat between its turns."""

from rich.text import Text
from textual.widgets import Static

from furball_clients.seat import Seat
from furball_clients.terminal.notices import chat_line, notices
from furball_clients.terminal.widgets import Phrases, TurnLog

TICK_SECONDS = 0.25


class Banner(Static):
    """It takes no room while there is nothing to say."""

    def __init__(self, seat: Seat) -> None:
        super().__init__()
        self._seat = seat
        self._shown: list[Text] = []
        self.display = False

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        if (lines := notices(self._seat)) != self._shown:
            self._shown, self.display = lines, bool(lines)
            self.update(Phrases(lines))


class ChatFeed:
    """Chat goes on after the result, when a seat's updates have ended."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._lines_written = 0

    def write_to(self, log: TurnLog) -> None:
        for said in self._seat.chat[self._lines_written :]:
            log.add_line(chat_line(said))
        self._lines_written = len(self._seat.chat)
