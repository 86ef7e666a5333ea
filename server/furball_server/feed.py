"""Each side's picture of a game, built once a turn for the replay and for whoever follows it."""

from collections.abc import Mapping

from furball import Game, Order, Recorder
from furball.patch import Document, make_patch

Side = str | None  # a team, or None for spectators


class Feed:
    __slots__ = ("_game", "_spectators_view", "recorder")

    def __init__(self, game: Game, pilots: Mapping[str, str]) -> None:
        self._game = game
        self.recorder = Recorder(game, pilots)
        self._spectators_view: Document | None = None  # built only while someone watches

    def view(self, side: Side) -> Document:
        """The view that the side's next patch will start from."""
        if side is not None:
            return self.recorder.views[side]
        if self._spectators_view is None:
            self._spectators_view = self._game.view_data(None)
        return self._spectators_view

    def record(self, orders: Mapping[str, Order], *, watched: bool) -> dict[Side, Document]:
        """Call once after every turn. Gives each side's patch."""
        patches: dict[Side, Document] = {**self.recorder.record(orders).patches}  # type: ignore[dict-item]
        before, self._spectators_view = self._spectators_view, None
        if watched and before is not None:
            patches[None] = make_patch(before, self.view(None))
        return patches
