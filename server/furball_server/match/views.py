"""The views of a match in play: each team's, the watchers', and the delayed view of all-seeing watchers."""

from collections import deque
from collections.abc import Mapping

import msgspec

from furball import Game, Order, Recorder
from furball.patch import Document, apply_patch, make_patch
from furball.replay.entries import EventsWithAudience, TurnEntry

Audience = str | None  # a team, or None for watchers
UNIT_KINDS = ("aircraft", "ground", "missiles")


class ViewTracker:
    """Records the replay, and holds back the turns that all-seeing watchers may not see yet."""

    __slots__ = ("delayed", "recorder")

    def __init__(self, game: Game, pilots: Mapping[str, str], reveal_after_turns: int | None) -> None:
        self.recorder = Recorder(game, pilots)
        self.delayed = DelayedView(game, reveal_after_turns) if reveal_after_turns else None

    def play(self, orders: Mapping[str, Order]) -> None:
        """Play a turn, and record it."""
        self.recorder.play(orders)
        if self.delayed:
            self.delayed.held_back.append(self.recorder.line)


class DelayedView:
    """What all-seeing watchers see: everything, some turns late."""

    __slots__ = ("_heard", "_team_views", "begun", "delay_turns", "events", "held_back", "turn", "view")

    def __init__(self, game: Game, delay_turns: int) -> None:
        self.delay_turns = delay_turns
        self.held_back: deque[bytes] = deque()  # the replay's lines that are not yet shown
        self.begun = False  # the opening is delayed too; until then, `view` is an ordinary watcher's
        self.turn, self.view, self.events = game.turn, game.view_data(None), game.event_data(None)
        self._team_views, self._heard = views_by_team(game), game.heard_events()

    @property
    def due(self) -> bool:
        """Whether the delay of the next step has passed."""
        return len(self.held_back) + (not self.begun) > self.delay_turns

    def step(self) -> Document:
        """Reveal the opening, or one more turn. Return the patch to `view`."""
        if self.begun:
            turn = msgspec.json.decode(self.held_back.popleft(), type=TurnEntry)
            self._team_views, self._heard = apply_turn(self._team_views, turn), turn.events
            self.turn += 1
        self.begun = True
        before, self.view, self.events = self.view, merged_view(self._team_views), all_events(self._heard)
        return make_patch(before, self.view)


def views_by_team(game: Game) -> dict[str, Document]:
    return {team: game.view_data(team) for team in game.teams}


def revealing_patch(game: Game) -> Document:
    """Return the watchers' patch for a match's last turn, which shows them everything."""
    return make_patch(game.view_data(None, before_last_turn=True), merged_view(views_by_team(game)))


def apply_turn(team_views: dict[str, Document], turn: TurnEntry) -> dict[str, Document]:
    return {team: apply_patch(view, turn.patches[team]) for team, view in team_views.items()}


def merged_view(team_views: dict[str, Document]) -> Document:
    """Merge the teams' views into one, which has every unit as its own team knows it."""
    merged = {key: value for key, value in next(iter(team_views.values())).items() if key != "team"}
    for kind in UNIT_KINDS:
        merged[kind] = {
            name: unit
            for team, view in team_views.items()
            for name, unit in view[kind].items()
            if unit["team"] == team
        }
    merged["awaiting"] = [seat for view in team_views.values() for seat in view["awaiting"]]
    return merged


def all_events(heard: EventsWithAudience) -> list[Document]:
    """Return a turn's events without their audiences."""
    return [event for _, event in heard]
