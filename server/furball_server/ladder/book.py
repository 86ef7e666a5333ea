"""The ladder's results: it counts each rated match as it ends, and answers for the standings."""

from collections.abc import Callable, Collection
from itertools import permutations

import msgspec

from furball import Result
from furball import protocol as wire
from furball.result import CUT_SHORT
from furball_agents.ratings import Games
from furball_agents.ratings.elo import EVEN_RATING
from furball_server.ladder.anchors import ANCHORS
from furball_server.ladder.record import Player, Record
from furball_server.ladder.table import make_table
from furball_server.match import Match
from furball_server.match.seating import Seat
from furball_server.rows import LadderRow
from furball_server.settings import ServerError, Settings

PAGE_ROWS = 100  # they fit a frame, whatever the names


class Book:
    def __init__(self, settings: Settings, rows: list[LadderRow]) -> None:
        """A pilot that the operator has replaced is no longer the one that was measured."""
        self.anchors = {name: rating for name, rating in ANCHORS.items() if name not in settings.pilots}
        self.revoked: Callable[[], Collection[str]] = tuple
        self.on_count: Callable[[], None] = lambda: None
        self._settings = settings
        self._records: dict[str, dict[str, Record]] = {}  # by scenario, then name
        for row in rows:
            self._records.setdefault(row.scenario, {})[row.name] = _decoded(row)
        self._current = self._records.setdefault(settings.ladder_scenario, {})
        self.table = make_table([], ANCHORS)
        self.changes = len(self._current)
        self.changes_in_table = 0

    def records(self) -> list[Record]:
        return list(self._current.values())

    def record(self, name: str) -> Record:
        return self._current.get(name) or Record(name=name)

    def rating(self, player: Player) -> float:
        return self.table[player].rating if player in self.table else EVEN_RATING

    def count(self, match: Match, result: Result) -> tuple[LadderRow, ...]:
        """The rows to commit with a match's end. One that the server cut short is nobody's loss."""
        if not match.terms.rated or result.reason in CUT_SHORT:
            return ()
        scenario, seats = match.terms.scenario, list(match.seating.seats.values())
        records, rows = self._records.setdefault(scenario, {}), []
        for seat, other in permutations(seats):
            if name := seat.name:
                before = records.get(name) or Record(name=name)
                game = _game(seat, result)
                records[name] = before.after(_player(other), game, seat.faults, first_side=seat is seats[0])
                rows.append(LadderRow(scenario, name, msgspec.json.encode(records[name]).decode()))
        self.changes += 1
        self.on_count()
        return tuple(rows)

    def standings(self, request: wire.AskLadder) -> wire.Standings:
        """A revoked name is not shown, though its games still count for its opponents."""
        hidden, settings = set(self.revoked()), self._settings
        shown = [info for info in self.table.values() if info.anchor or info.name not in hidden]
        return wire.Standings(
            id=request.id,
            scenario=settings.ladder_scenario,
            turn_seconds=settings.ladder_turn_seconds,
            bank_seconds=settings.ladder_bank_seconds,
            standings=shown[request.offset : request.offset + PAGE_ROWS],
            total=len(shown),
            updating=self.changes_in_table != self.changes,
        )


def _decoded(row: LadderRow) -> Record:
    try:
        return msgspec.json.decode(row.record, type=Record)
    except msgspec.DecodeError as error:
        raise ServerError(f"the ladder's record of {row.name!r} is damaged: restore a backup") from error


def _player(seat: Seat) -> Player:
    return Player(seat.name) if seat.name else Player(seat.pilot, anchor=True)


def _game(seat: Seat, result: Result) -> Games:
    if result.winner is None:
        return Games(draws=1)
    return Games(wins=1) if result.winner == seat.team else Games(losses=1)
