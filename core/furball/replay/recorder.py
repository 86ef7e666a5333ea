"""Recording a match as it is played."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from furball.dice_secret import commitment
from furball.errors import ReplayError
from furball.files import write_atomically
from furball.limits import RULES_VERSION
from furball.order import Order
from furball.patch import Document
from furball.replay.entries import FIRST_FORMAT, FORMAT_WITH_EARLIER_DICE, EndingEntry, HeaderEntry, TurnEntry
from furball.replay.file_format import ReplayWriter
from furball.result import Result, forfeit_result
from furball.text import printable

if TYPE_CHECKING:
    from furball.game import Game


class Recorder:
    """Records a game as a replay. Make it before the first turn, and call `record` after each.

    `pilots` names who flies each seat. `line` is the file's latest line: the header, or the last turn.
    """

    __slots__ = ("_awaited", "_game", "_new_pilots", "_pilots", "_turns", "_writer", "line")

    def __init__(self, game: "Game", pilots: Mapping[str, str] | None = None) -> None:
        if game.turn != 1:
            raise ReplayError(f"recording starts before turn 1, and this game is at turn {game.turn}")
        if game.commands_given():
            raise ReplayError("recording starts before the first command")
        self._game = game
        self._awaited = game.awaiting
        self._writer = ReplayWriter()
        self._turns = 0
        self._pilots = {seat: printable((pilots or {}).get(seat, "")) for seat in game.seats}
        self._new_pilots: dict[str, str] = {}
        header = HeaderEntry(
            format=FORMAT_WITH_EARLIER_DICE if game.earlier_dice else FIRST_FORMAT,
            rules_version=RULES_VERSION,
            scenario=cast(Document, game.scenario),  # a struct encodes as its plain data does
            pilots=self._pilots,
            commitment=commitment(game.secret, game.earlier_dice),
            views={team: game.encoded_view(team, "json") for team in game.teams},
            events=cast(Any, game.encoded_log("json")),
            earlier_dice=game.earlier_dice,
        )
        self.line = self._writer.add(header)

    def name_pilots(self, pilots: Mapping[str, str]) -> None:
        """Say who flies the turn that is recorded next. The replay notes each seat that has changed hands."""
        for seat in self._awaited:
            name = pilots.get(seat, known := self._pilots[seat])
            if name != known and (name := printable(name)) != known:
                self._pilots[seat] = self._new_pilots[seat] = name

    def record(self, orders: Mapping[str, Order]) -> None:
        """Record the turn that `game.step(orders)` has just played, with the commands given in it."""
        game = self._game
        if game.turn - 1 != (due := self._turns + 1):
            raise ReplayError(f"record each turn once: turn {due} is due, not {game.turn - 1}")
        if missing := [seat for seat in self._awaited if seat not in orders]:
            raise ReplayError(f"the orders to record lack that of {', '.join(missing)}")
        if game.commands_given():
            raise ReplayError(f"record turn {due} before giving the commands of the next")
        flown: Any = {seat: orders[seat] for seat in self._awaited}
        patches, events = cast(Any, game.encoded_patches("json")), cast(Any, game.encoded_log("json"))
        commands = game.commands_given(last_turn=True)
        turn = TurnEntry(
            turn=due, orders=flown, patches=patches, events=events, pilots=self._new_pilots, commands=commands
        )
        self._awaited, self._turns, self._new_pilots = game.awaiting, due, {}
        self.line = self._writer.add(turn)
        if result := game.result:
            self._writer.add(EndingEntry(result=result, secret=game.secret.hex()))

    def play(self, orders: Mapping[str, Order]) -> None:
        """Play a turn, and record it."""
        self._game.step(orders)
        self.record(orders)

    def lines(self) -> list[bytes]:
        """Return the file's lines so far. They hold every team's view."""
        return self._writer.lines()

    def line_of(self, turn: int) -> bytes:
        """Return the line of a turn that is recorded; 0 is the header."""
        return self._writer.line(turn)

    def cut_short(self, reason: str) -> tuple[Result, bytes]:
        """End the replay of a match that will not go on. Return its result and its file."""
        result = Result(winner=None, reason=reason, turns=self._turns)
        self._writer.add(EndingEntry(result=result, secret=self._game.secret.hex()))
        return result, self._writer.to_bytes()

    def forfeit(self, teams: Collection[str]) -> tuple[Result, bytes]:
        """End the replay of a match that `teams` forfeit in its open turn. Return its result and its file."""
        game = self._game
        forfeited = [team for team in game.teams if team in teams]
        if game.result or not forfeited:
            raise ReplayError("only a team of a match that is not over can forfeit")
        result = forfeit_result(game.view_data(forfeited[0]), forfeited)
        self._writer.add(EndingEntry(result=result, secret=game.secret.hex(), forfeited=forfeited))
        return result, self._writer.to_bytes()

    def to_bytes(self) -> bytes:
        """Return the replay's file. It reveals the dice and every hidden fact, so the match must be over."""
        result = self._game.result
        if result is None or self._turns < result.turns:
            raise ReplayError("there is no replay until the match's last turn is recorded")
        return self._writer.to_bytes()

    def save(self, path: str | Path) -> None:
        write_atomically(path, self.to_bytes())
