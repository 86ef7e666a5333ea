"""Writing a match down as it is played."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from furball.errors import ReplayError
from furball.limits import RULES_VERSION
from furball.narration import printable
from furball.order import Order
from furball.patch import Document, make_patch
from furball.plain import to_plain
from furball.replay.container import pack
from furball.replay.entries import REPLAY_FORMAT, Ending, Entry, Header, Turn
from furball.saving import write_whole
from furball.secret import commitment

if TYPE_CHECKING:
    from furball.game import Game


class Recorder:
    """Make it before a game's first turn, and call `record` after each. `pilots` names who flies."""

    __slots__ = ("_awaited", "_game", "lines", "views")

    def __init__(self, game: "Game", pilots: Mapping[str, str] | None = None) -> None:
        if game.turn != 1:
            raise ReplayError(f"recording starts before turn 1, and this game is at turn {game.turn}")
        self._game = game
        self._awaited = game.awaiting
        self.views: dict[str, Document] = {team: game.view_data(team) for team in game.teams}
        self.lines: list[bytes] = []  # the entries, encoded at once: bytes are a tenth the size of maps
        header = Header(
            format=REPLAY_FORMAT,
            rules_version=RULES_VERSION,
            scenario=to_plain(game.scenario),
            pilots={seat: printable((pilots or {}).get(seat, "")) for seat in game.seats},
            commitment=commitment(game.secret),
            views=self.views,
            events=game.heard_events(),
        )
        self._add(header)

    def record(self, orders: Mapping[str, Order]) -> Turn:
        """Note the turn that `game.step(orders)` has just played."""
        game = self._game
        if game.turn - 1 != len(self.lines):
            raise ReplayError(f"record each turn once: turn {len(self.lines)} is due, not {game.turn - 1}")
        if missing := [seat for seat in self._awaited if seat not in orders]:
            raise ReplayError(f"the orders to record lack that of {', '.join(missing)}")
        before, self.views = self.views, {team: game.view_data(team) for team in self.views}
        turn = Turn(
            turn=game.turn - 1,
            orders={seat: orders[seat].to_data() for seat in self._awaited},
            patches={team: make_patch(before[team], view) for team, view in self.views.items()},
            events=game.heard_events(),
        )
        self._awaited = game.awaiting
        self._add(turn)
        if result := game.result:
            self._add(Ending(result=result, secret=game.secret.hex()))
        return turn

    def to_bytes(self) -> bytes:
        """The replay's file. It reveals the dice and every hidden fact, so the match must be over."""
        result = self._game.result
        if result is None or len(self.lines) <= result.turns:
            raise ReplayError("there is no replay until the match's last turn is recorded")
        return pack(self.lines)

    def save(self, path: str | Path) -> None:
        write_whole(path, self.to_bytes())

    def _add(self, entry: Entry) -> None:
        self.lines.append(msgspec.json.encode(entry))
