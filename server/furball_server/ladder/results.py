"""Counts each rated match as it ends, and keeps the leaderboard up to date with the results."""

import asyncio
import time
from collections.abc import Callable, Collection
from functools import partial
from itertools import permutations

import msgspec
from structlog.typing import FilteringBoundLogger

from furball import Result
from furball import protocol as wire
from furball.result import CUT_SHORT
from furball_agents.ratings import GameCounts
from furball_agents.ratings.elo import EVEN_RATING
from furball_server.journal.rows import LadderRow
from furball_server.ladder.leaderboard import (
    ANCHORS,
    LadderPlayer,
    WinLossRecord,
    decode_record,
    fit_leaderboard,
)
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState
from furball_server.settings import Settings
from furball_server.threads import run_in_thread

PAGE_ROWS = 100  # they fit a frame, whatever the names
REST_PER_WORK = 9  # so that fitting takes at most a tenth of a core


class LadderResults:
    """Every name's record, and the last leaderboard fitted to them. It does no I/O."""

    def __init__(self, settings: Settings, rows: list[LadderRow]) -> None:
        # A pilot that the operator has replaced is no longer the one that was measured.
        self.anchors = {name: rating for name, rating in ANCHORS.items() if name not in settings.pilots}
        self.revoked_names: Callable[[], Collection[str]] = tuple
        self.on_result: Callable[[], None] = lambda: None
        self._settings = settings
        self._records: dict[str, dict[str, WinLossRecord]] = {}  # by scenario, then name
        for row in rows:
            self._records.setdefault(row.scenario, {})[row.name] = decode_record(row.name, row.record)
        self._current = self._records.setdefault(settings.ladder_scenario, {})
        self.leaderboard = fit_leaderboard([])
        self.revision = len(self._current)  # of the records; it rises with each result
        self.leaderboard_revision = 0  # of the records that the leaderboard was fitted to

    def records(self) -> list[WinLossRecord]:
        """Return the records in the ladder's present scenario."""
        return list(self._current.values())

    def record(self, name: str) -> WinLossRecord:
        return self._current.get(name) or WinLossRecord(name=name)

    def rating(self, player: LadderPlayer) -> float:
        return self.leaderboard[player].rating if player in self.leaderboard else EVEN_RATING

    def add_result(self, match: LiveMatch, result: Result) -> tuple[LadderRow, ...]:
        """Count a rated match, unless the server cut it short. Return the rows to commit with its end."""
        if not match.options.rated or result.reason in CUT_SHORT:
            return ()
        scenario, seats = match.options.scenario, list(match.seating.seats.values())
        records, rows = self._records.setdefault(scenario, {}), []
        for seat, other in permutations(seats):
            if name := seat.name:
                before = records.get(name) or WinLossRecord(name=name)
                game = _game(seat, result)
                records[name] = before.with_game(
                    _player(other), game, seat.faults, first_side=seat is seats[0]
                )
                rows.append(LadderRow(scenario, name, msgspec.json.encode(records[name]).decode()))
        self.revision += 1
        self.on_result()
        return tuple(rows)

    def standings(self, request: wire.AskLadder) -> wire.Standings:
        """Return a page of the leaderboard.

        A revoked name is hidden, but its games count for its opponents.
        """
        hidden, settings = set(self.revoked_names()), self._settings
        shown = [info for info in self.leaderboard.values() if info.anchor or info.name not in hidden]
        return wire.Standings(
            id=request.id,
            scenario=settings.ladder_scenario,
            turn_seconds=settings.ladder_turn_seconds,
            bank_seconds=settings.ladder_bank_seconds,
            standings=shown[request.offset : request.offset + PAGE_ROWS],
            total=len(shown),
            updating=self.leaderboard_revision != self.revision,
        )


async def keep_leaderboard_current(ladder: LadderResults, log: FilteringBoundLogger) -> None:
    """Fit the leaderboard on a thread after each result, until cancelled.

    Results that come meanwhile share a fit.
    """
    has_new_result = asyncio.Event()
    ladder.on_result = has_new_result.set
    while True:
        has_new_result.clear()
        began, revision = time.monotonic(), ladder.revision
        if revision != ladder.leaderboard_revision:
            try:
                ladder.leaderboard = await run_in_thread(partial(fit_leaderboard, ladder.records()))
                ladder.leaderboard_revision = revision
            except Exception as error:
                log.error("ladder not rated", exc_info=error)
        await asyncio.sleep(REST_PER_WORK * (time.monotonic() - began))
        await has_new_result.wait()


def _player(seat: SeatState) -> LadderPlayer:
    return LadderPlayer(seat.name) if seat.name else LadderPlayer(seat.pilot, anchor=True)


def _game(seat: SeatState, result: Result) -> GameCounts:
    if result.winner is None:
        return GameCounts(draws=1)
    return GameCounts(wins=1) if result.winner == seat.team else GameCounts(losses=1)
