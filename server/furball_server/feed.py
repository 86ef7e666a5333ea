"""Each side's picture of a game, built once a turn and only for sides that someone follows."""

from furball import Game
from furball.patch import Document, make_patch

Side = str | None  # a team, or None for spectators


class Feed:
    __slots__ = ("_game", "_views")

    def __init__(self, game: Game) -> None:
        self._game = game
        self._views: dict[Side, Document] = {}

    def view(self, side: Side) -> Document:
        """The view that the side's next patch will start from."""
        if side not in self._views:
            self._views[side] = self._game.view_data(side)
        return self._views[side]

    def patches(self, sides: set[Side]) -> dict[Side, Document]:
        """Call once after every turn, with the sides that are still followed."""
        before, self._views = self._views, {}
        return {side: make_patch(before[side], self.view(side)) for side in sides}
