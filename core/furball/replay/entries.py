"""What a replay holds: a header, an entry for each turn, and an ending."""

from typing import Any

from msgspec import Struct

from furball.dice_secret import EarlierDice
from furball.patch import Document
from furball.result import Result
from furball.sketch import Sketches
from furball.view import CommandView

# A match is stored in the oldest format that can hold it, so that older releases open it.
FIRST_FORMAT, FORMAT_WITH_COMMANDS, FORMAT_WITH_EARLIER_DICE = 1, 2, 3
REPLAY_FORMAT = FORMAT_WITH_EARLIER_DICE  # the newest

EventsWithAudience = list[tuple[int, Document]]  # each event with its audience: bit n is set for the nth team


class HeaderEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, tag="furball-replay"):
    """The first entry. Its scenario stays plain data, so that it opens under any later rules."""

    format: int
    rules_version: int
    scenario: dict[str, Any]
    pilots: dict[str, str]  # who held each seat at the start; empty text if nobody said
    commitment: str
    views: dict[str, Document]  # each team's, before the first turn
    events: EventsWithAudience
    earlier_dice: tuple[EarlierDice, ...] = ()  # of the turns that it shares with other matches, oldest first


class TurnEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, tag="turn"):
    turn: int
    orders: dict[str, Document]
    patches: dict[str, Document]  # to each team's view
    events: EventsWithAudience
    pilots: dict[str, str] = {}  # by seat, whoever takes it over in this turn
    commands: dict[str, CommandView] = {}  # by wingman, the last that it was given before these orders


class EndingEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, tag="ending"):
    result: Result
    secret: str  # hex
    forfeited: list[str] = []  # teams
    sketches: Sketches = {}  # they take no new format, since a release that ignores them shows the same match


Entry = HeaderEntry | TurnEntry | EndingEntry
