"""Shows a running tournament on standard error."""

import time

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from furball.text import printable
from furball_agents.bots.entrant import Entrant
from furball_agents.tournament.report.model import standings
from furball_agents.tournament.report.text import standings_table
from furball_agents.tournament.scoreboard import Scoreboard

MAX_ROWS = 12
REDRAW_SECONDS = 0.5
MAX_DRAWING_SHARE = 0.05  # of the time, since rating many entrants is slow


class LiveStandings:
    """A ProgressListener that prints messages, and on a terminal draws the standings and a progress bar."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self.live = Live(console=self._console, transient=True, redirect_stdout=False)
        self._bar = Progress(BarColumn(), MofNCompleteColumn(), "games", TimeRemainingColumn())
        self._next_draw = 0.0

    def notify(self, message: str) -> None:
        self._console.print(Text(printable(message)), soft_wrap=True)

    def on_preparing(self, entrant: Entrant) -> None:
        if self._console.is_interactive:
            self.live.update(Text(printable(f"Preparing {entrant.name}")))

    def on_progress(self, scoreboard: Scoreboard) -> None:
        if not self._console.is_interactive:
            return
        if not self._bar.tasks:
            self._bar.add_task("", total=scoreboard.games_planned, completed=scoreboard.games)
        self._bar.update(self._bar.task_ids[0], completed=scoreboard.games)
        if (started := time.monotonic()) >= self._next_draw:
            rows = standings(scoreboard.totals(), intervals=False)[:MAX_ROWS]
            self.live.update(Group(standings_table(rows), self._bar))
            self._next_draw = started + max(REDRAW_SECONDS, (time.monotonic() - started) / MAX_DRAWING_SHARE)
