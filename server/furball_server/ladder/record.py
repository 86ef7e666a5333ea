"""All that the ladder knows of one name in one scenario, as the journal stores it: a map in JSON."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from furball_agents.ratings import Games

RECENT_GAMES = 5


class Player(NamedTuple):
    """An access token may have a built-in pilot's name, and is still someone else."""

    name: str
    anchor: bool = False


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It grows with the number of opponents, not of games. Being frozen, another thread may read it."""

    name: str
    people: dict[str, Games] = {}  # from this name's side; bots with access tokens too
    anchors: dict[str, Games] = {}
    faults: int = 0
    first_side_lead: int = 0  # games on the scenario's first team, less those on its second
    recent: tuple[Player, ...] = ()  # opponents, oldest first

    def after(self, opponent: Player, game: Games, faults: int, *, first_side: bool) -> "Record":
        before = self.anchors if opponent.anchor else self.people
        met = before | {opponent.name: before.get(opponent.name, Games()) + game}
        return replace(
            self,
            people=self.people if opponent.anchor else met,
            anchors=met if opponent.anchor else self.anchors,
            faults=self.faults + faults,
            first_side_lead=self.first_side_lead + (1 if first_side else -1),
            recent=(*self.recent, opponent)[-RECENT_GAMES:],
        )
