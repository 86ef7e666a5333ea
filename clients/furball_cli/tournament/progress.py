"""A running tournament on standard error: remarks, and on a terminal a bar with live standings."""

import time

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from furball.text import printable
from furball_agents.bots.entrants import Entrant
from furball_agents.reports import standings, standings_table
from furball_agents.tournament.tally import Tally

MOST_ROWS = 12
REDRAW_SECONDS = 0.5
MOST_TIME_DRAWING = 0.05  # rating a large field takes a while


class LiveStandings:
    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self.live = Live(console=self._console, transient=True, redirect_stdout=False)
        self._bar = Progress(BarColumn(), MofNCompleteColumn(), "games", TimeRemainingColumn())
        self._next_draw = 0.0

    def tell(self, words: str) -> None:
        self._console.print(Text(printable(words)), soft_wrap=True)

    def preparing(self, entrant: Entrant) -> None:
        if self._console.is_interactive:
            self.live.update(Text(printable(f"Preparing {entrant.name}")))

    def progress(self, tally: Tally) -> None:
        if not self._console.is_interactive:
            return
        if not self._bar.tasks:
            self._bar.add_task("", total=tally.games_planned, completed=tally.games)
        self._bar.update(self._bar.task_ids[0], completed=tally.games)
        if (started := time.monotonic()) >= self._next_draw:
            rows = standings(tally.summary(), intervals=False)[:MOST_ROWS]
            self.live.update(Group(standings_table(rows), self._bar))
            self._next_draw = started + max(REDRAW_SECONDS, (time.monotonic() - started) / MOST_TIME_DRAWING)
