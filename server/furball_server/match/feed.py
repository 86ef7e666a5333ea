"""Each side's picture of a game, built once a turn for the replay and for whoever follows it."""

from collections import deque
from collections.abc import Mapping

import msgspec

from furball import Game, Order, Recorder
from furball.patch import Document, apply_patch, make_patch
from furball.replay.entries import Heard, Turn

Side = str | None  # a team, or None for spectators
UNIT_KINDS = ("aircraft", "ground", "missiles")


class Feed:
    __slots__ = ("_game", "_spectators_view", "recorder", "reveal")

    def __init__(self, game: Game, pilots: Mapping[str, str], reveal_after_turns: int | None) -> None:
        self._game = game
        self.recorder = Recorder(game, pilots)
        self.reveal = Reveal(game, self.recorder.views, reveal_after_turns) if reveal_after_turns else None
        self._spectators_view: Document | None = None  # built only while someone watches

    def view(self, side: Side) -> Document:
        """The view that the side's next patch will start from."""
        if side is not None:
            return self.recorder.view(side)
        if self._spectators_view is None:
            self._spectators_view = self._game.view_data(None)
        return self._spectators_view

    def record(self, orders: Mapping[str, Order], *, watched: bool) -> dict[Side, Document]:
        """Call once after every turn. Gives each side's patch. The last shows spectators everything."""
        patches: dict[Side, Document] = {**self.recorder.record(orders)}  # type: ignore[dict-item]
        if self.reveal:
            self.reveal.held_back.append(self.recorder.line)
        before, self._spectators_view = self._spectators_view, None
        if watched and before is not None:
            after = everything(self.recorder.views) if self._game.result else self.view(None)
            patches[None] = make_patch(before, after)
        return patches


class Reveal:
    """What all-seeing watchers see: everything, some turns late."""

    __slots__ = ("_heard", "_views", "begun", "delay_turns", "events", "held_back", "turn", "view")

    def __init__(self, game: Game, views: dict[str, Document], delay_turns: int) -> None:
        self.delay_turns = delay_turns
        self.held_back: deque[bytes] = deque()  # the replay's lines
        self.begun = False  # even the start is held back, behind what any spectator saw of it
        self.turn, self.view, self.events = game.turn, game.view_data(None), game.event_data(None)
        self._views, self._heard = views, game.heard_events()

    @property
    def due(self) -> bool:
        return len(self.held_back) + (not self.begun) > self.delay_turns

    def step(self) -> Document:
        """Show the start, or one more turn. Gives the patch."""
        if self.begun:
            turn = msgspec.json.decode(self.held_back.popleft(), type=Turn)
            self._views, self._heard = patched(self._views, turn), turn.events
            self.turn += 1
        self.begun = True
        before, self.view, self.events = self.view, everything(self._views), all_events(self._heard)
        return make_patch(before, self.view)


def patched(views: dict[str, Document], turn: Turn) -> dict[str, Document]:
    return {team: apply_patch(view, turn.patches[team]) for team, view in views.items()}


def everything(views: dict[str, Document]) -> Document:
    """Every unit as its own team knows it."""
    whole = {key: value for key, value in next(iter(views.values())).items() if key != "team"}
    for kind in UNIT_KINDS:
        whole[kind] = {
            name: unit
            for team, view in views.items()
            for name, unit in view[kind].items()
            if unit["team"] == team
        }
    whole["awaiting"] = [seat for view in views.values() for seat in view["awaiting"]]
    return whole


def all_events(heard: Heard) -> list[Document]:
    return [event for _, event in heard]
