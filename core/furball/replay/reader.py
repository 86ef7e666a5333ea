"""Reading a replay, and showing it from any team's side. It needs no rules."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from furball.errors import ReplayError, UnknownSeat
from furball.events import Event
from furball.files import write_atomically
from furball.limits import MAX_TEAMS, MAX_TURN_LIMIT
from furball.order import Order
from furball.patch import Document, apply_patch
from furball.replay.entries import EndingEntry, EventsWithAudience, TurnEntry
from furball.replay.file_format import CUT_OFF, MAX_REPLAY_BYTES, damaged, unpack
from furball.replay.validate import view_problem
from furball.result import forfeit_result, is_cut_short
from furball.sketch import Sketches
from furball.text import printable
from furball.view import AircraftView, CommandView, GroundView, MissileView, View

Unit = TypeVar("Unit", AircraftView, GroundView, MissileView)


def load_replay(path: str | Path) -> "Replay":
    """Read a replay's file, or raise a ReplayError that says what is wrong with it."""
    try:
        with Path(path).open("rb") as file:
            return Replay(file.read(MAX_REPLAY_BYTES + 1))
    except OSError as error:
        raise ReplayError(printable(f"cannot read {path}: {(error.strerror or '').lower()}")) from error
    except ReplayError as error:
        raise ReplayError(printable(f"{path}: {error}")) from error


class Replay:
    """A finished match, read from the bytes of its file. A damaged file raises ReplayError."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.header, entries = unpack(data)
        self.entries: list[TurnEntry] = []
        self._views: list[dict[str, View]] = []  # each team's, at the start and after each turn
        self._events: list[list[Event]] = []
        try:
            self.ending = self._read(entries)
        except (msgspec.ValidationError, RecursionError) as error:
            raise damaged(printable(f"turn {len(self._views)}: {error}")) from error
        self.result = self.ending.result
        self.pilots = self.header.pilots
        self.rules_version = self.header.rules_version

    @property
    def teams(self) -> list[str]:
        return list(self._views[0])

    @property
    def turns(self) -> int:
        return len(self.entries)

    def view(self, turn: int, team: str | None = None) -> View:
        """Return what a team knew after `turn`; 0 is the start. With no team, it shows everything."""
        self._check_turn(turn, first=0)
        views = self._views[turn]
        if team is None:
            return _combined_view(list(views.values()), self._events[turn])
        if team not in views:
            raise UnknownSeat(printable(f"unknown team {team!r}: the teams are {', '.join(views)}"))
        return views[team]

    def views(self, team: str | None = None) -> list[View]:
        """Return the view at the start, then the view after each turn."""
        return [self.view(turn, team) for turn in range(self.turns + 1)]

    def orders(self, turn: int) -> dict[str, Order]:
        """Return the orders flown in `turn`, from 1."""
        self._check_turn(turn, first=1)
        return {seat: Order.from_data(order) for seat, order in self.entries[turn - 1].orders.items()}

    def commands(self, turn: int, team: str | None = None) -> dict[str, CommandView]:
        """Return, by wingman, the commands given for `turn`, from 1: one team's, or everyone's."""
        self._check_turn(turn, first=1)
        aircraft, given = self.view(turn, team).aircraft, self.entries[turn - 1].commands
        return {
            seat: given[seat] for seat, one in aircraft.items() if seat in given and team in (None, one.team)
        }

    def sketches(self, team: str | None = None) -> Sketches:
        """Return what the pilots drew, by seat and turn: one team's, or everyone's."""
        drawn, aircraft = self.ending.sketches, self.view(0, team).aircraft
        return {
            seat: drawn[seat] for seat, one in aircraft.items() if seat in drawn and team in (None, one.team)
        }

    def pilots_in(self, turn: int) -> dict[str, str]:
        """Return who held each seat in `turn`; 0 is the start."""
        self._check_turn(turn, first=0)
        changes = {seat: name for entry in self.entries[:turn] for seat, name in entry.pilots.items()}
        return {seat: changes.get(seat, name) for seat, name in self.pilots.items()}

    def credits(self) -> dict[str, str]:
        """Return everyone who flew each seat, as in "pursuit, then Ada"."""
        first, later = self.pilots_in(min(self.turns, 1)), [entry.pilots for entry in self.entries[1:]]
        return {
            seat: ", then ".join([name, *(changes[seat] for changes in later if seat in changes)])
            for seat, name in first.items()
        }

    def to_data(self) -> dict[str, Any]:
        """Return all of the entries as one plain document."""
        data: dict[str, Any] = msgspec.to_builtins(self.header)
        return data | msgspec.to_builtins({"turns": self.entries, "ending": self.ending})  # type: ignore[no-any-return]

    def save(self, path: str | Path) -> None:
        write_atomically(path, self._data)

    def _check_turn(self, turn: int, first: int) -> None:
        if not first <= turn <= self.turns:
            raise ReplayError(f"there is no turn {turn}: give {first} to {self.turns}")

    def _read(self, entries: Iterator[TurnEntry | EndingEntry]) -> EndingEntry:
        documents = self.header.views
        if not 0 < len(documents) <= MAX_TEAMS:
            raise damaged(f"it has {len(documents)} teams")
        self._add_views(documents, self.header.events)
        for entry in entries:
            if isinstance(entry, EndingEntry):
                self._check_ending(entry, is_last=next(entries, None) is None)
                return entry
            if entry.turn != self.turns + 1 or entry.turn > MAX_TURN_LIMIT:
                raise damaged(f"turn {entry.turn} follows turn {self.turns}")
            if entry.patches.keys() != documents.keys():
                raise damaged(f"turn {entry.turn} does not have a patch for each team")
            documents = {team: apply_patch(old, entry.patches[team]) for team, old in documents.items()}
            self._add_views(documents, entry.events)
            self.entries.append(entry)
        raise ReplayError(CUT_OFF)

    def _add_views(self, documents: dict[str, Document], heard: EventsWithAudience) -> None:
        turn = len(self._views)
        events = msgspec.convert([event for _, event in heard], list[Event])
        views = {team: View.from_data(document) for team, document in documents.items()}
        for team, view in views.items():
            if (view.team, view.turn, set(view.teams)) != (team, turn + 1, set(views)):
                raise damaged(printable(f"turn {turn}: the view of {team} is out of place"))
            if not 0 <= (index := view.teams[team].index) < len(views):
                raise damaged(printable(f"turn {turn}: {team} is team number {index}"))
            told = [
                event for (audience, _), event in zip(heard, events, strict=True) if audience >> index & 1
            ]
            views[team] = replace(view, events=told)
        for view in (
            *(replace(it, events=[]) for it in views.values()),
            _combined_view([*views.values()], events),
        ):
            if problem := view_problem(view):
                raise damaged(printable(f"turn {turn}: {problem}"))
        self._views.append(views)
        self._events.append(events)

    def _check_ending(self, ending: EndingEntry, is_last: bool) -> None:
        if not is_last:
            raise damaged("it goes on after its ending")
        result = ending.result
        views = self._views[-1]
        if ending.forfeited and not (
            set(ending.forfeited) <= views.keys()
            and result == forfeit_result(views[ending.forfeited[0]].to_data(), ending.forfeited)
        ):
            raise damaged("its result does not fit the teams that forfeited")
        by_rules = not (ending.forfeited or is_cut_short(result))
        stated = (result.winner, result.reason, result.turns) if by_rules else (None, None, result.turns)
        if any((view.winner, view.reason, self.turns) != stated for view in views.values()):
            raise damaged(f"its result does not fit its last turn, {self.turns}")


def _combined_view(views: list[View], events: list[Event]) -> View:
    return replace(
        views[0],
        team=None,
        aircraft=_own_units([(view.team, view.aircraft) for view in views]),
        ground=_own_units([(view.team, view.ground) for view in views]),
        missiles=_own_units([(view.team, view.missiles) for view in views]),
        awaiting=[seat for view in views for seat in view.awaiting],
        events=events,
    )


def _own_units(sides: list[tuple[str | None, dict[str, Unit]]]) -> dict[str, Unit]:
    """Take each unit from its own team's view, which hides nothing about it."""
    return {name: unit for team, units in sides for name, unit in units.items() if unit.team == team}
