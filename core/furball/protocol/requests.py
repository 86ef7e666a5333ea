"""What a client sends. docs/reference/protocol.md is the reference."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from furball.command import Kind
from furball.protocol.base import Message, Word

WEEK_SECONDS = 7 * 24 * 3600

MAX_CHAT_CHARACTERS = 400
MAX_TOKEN_CHARACTERS = 128  # of a password too
LADDER_NODE = "1"

Token = Annotated[str, Meta(max_length=MAX_TOKEN_CHARACTERS)]
OwnToken = Annotated[str, Meta(min_length=16, max_length=128)]  # the client's own, so that it can repeat
Seconds = Annotated[float, Meta(ge=0, le=WEEK_SECONDS)]


class Hello(Message, frozen=True, kw_only=True, tag="hello"):
    name: Annotated[str, Meta(min_length=1, max_length=40)] = "guest"
    token: Token | None = None  # an access token, whose name replaces `name`
    key: OwnToken | None = None  # a guest's lasting identity, which its client makes and keeps
    events: bool = True  # send each turn's events
    ordered: bool = False  # send a roster whenever a seat orders
    batch: bool = False  # send messages that are ready together as one array frame
    held_fire: bool = False  # say in a seat's events and previews why its weapons do not fire
    plans: bool = False  # send a seat the paths that its AI teammates plan to fly


class ListMatches(Message, frozen=True, kw_only=True, tag="list"):
    finished: bool = False
    mine: bool = False  # the player's own matches, private ones too
    before: Word | None = None  # the last match of the previous page


class Create(Message, frozen=True, kw_only=True, tag="create"):
    scenario: Word = "dogfight"
    scenario_toml: str | None = None  # the text of a scenario file, in place of `scenario`
    turn_seconds: Seconds | None = None  # 0 is no clock
    bank_seconds: Seconds = 0  # each seat's extra time, for the whole match
    fill: Word | dict[Word, Word] | None = None  # a pilot for every seat, or pilots by seat
    password: Token | None = None
    private: bool = False  # never listed
    late_join: bool = False  # a pilot's seat can be joined after the start
    reveal_after_turns: Annotated[int, Meta(ge=1, le=1_000)] | None = None  # allows all-seeing watchers
    token: OwnToken | None = None  # becomes the creator's
    wingman: Word | None = None  # in place of `fill`, the pilot of the empty seats in a team with a client


class Quick(Message, frozen=True, kw_only=True, tag="quick"):
    """Take a seat in a match with whoever else asks in the next few seconds. Pilots fly the rest."""

    scenario: Word = "dogfight"
    token: OwnToken | None = None
    fill: Word | None = None  # the pilot of the free seats, if this request is the one that makes the match
    wingman: Word | None = None  # likewise, and as in `create`


class Queue(Message, frozen=True, kw_only=True, tag="queue"):
    """Take a seat in a rated match, or get back the one that this access token's name holds."""

    token: OwnToken | None = None


class AskLadder(Message, frozen=True, kw_only=True, tag="ladder"):
    offset: Annotated[int, Meta(ge=0, le=1_000_000)] = 0  # how many rows to skip, from the best


class Join(Message, frozen=True, kw_only=True, tag="join"):
    match: Word
    seat: Word | None = None
    password: Token | None = None
    token: OwnToken | None = None
    rejoin: bool = False  # a player who has a seat in the match gets that one, and no second


class Move(Message, frozen=True, kw_only=True, tag="move"):
    """Change to a free seat before the start, keeping the token."""

    match: Word
    seat: Word
    to: Word


class Start(Message, frozen=True, kw_only=True, tag="start"):
    match: Word
    token: Token | None = None  # the creator's; the host needs none


class Fill(Message, frozen=True, kw_only=True, tag="fill"):
    match: Word
    token: Token | None = None  # the creator's; the host needs none
    seat: Word
    pilot: Word


class Kick(Message, frozen=True, kw_only=True, tag="kick"):
    match: Word
    token: Token | None = None  # the creator's; the host needs none
    seat: Word


class Pause(Message, frozen=True, kw_only=True, tag="pause"):
    match: Word
    token: Token | None = None  # the creator's; the host needs none
    paused: bool = True


class SubmitOrder(Message, frozen=True, kw_only=True, tag="order"):
    match: Word
    seat: Word
    turn: Annotated[int, Meta(ge=0, le=1_000_000)]
    order: dict[str, Any]  # Order.to_data()


class PreviewOrder(Message, frozen=True, kw_only=True, tag="preview"):
    match: Word
    seat: Word
    order: dict[str, Any]


class AskHint(Message, frozen=True, kw_only=True, tag="hint"):
    """Ask for a few good orders for the open turn, in an unrated match with no other player."""

    match: Word
    seat: Word


class GiveCommand(Message, frozen=True, kw_only=True, tag="command"):
    """Give a standing command to a teammate, from the open turn on."""

    match: Word
    seat: Word
    kind: Kind
    to: Word | None = None  # None: the whole team
    target: Word | None = None  # of an attack


class Resume(Message, frozen=True, kw_only=True, tag="resume"):
    match: Word
    seat: Word | None = None  # None: the token's seat, or the player's
    token: Token | None = None  # the seat's; its player needs none
    reading: bool = False  # its player is reading how to play, and asks for more time


class Peek(Message, frozen=True, kw_only=True, tag="peek"):
    """Ask whether a seat owes an order, without taking it from the connection that flies it."""

    match: Word
    seat: Word | None = None  # None: the token's seat, or the player's
    token: Token | None = None  # the seat's; its player needs none


class Watch(Message, frozen=True, kw_only=True, tag="watch"):
    match: Word
    password: Token | None = None
    all_seeing: bool = False  # every team's knowledge, `reveal_after_turns` late


class Recall(Message, frozen=True, kw_only=True, tag="recall"):
    """Ask for the events of a turn that has been flown."""

    match: Word
    seat: Word | None = None  # None: as a watcher
    turn: Annotated[int, Meta(ge=0, le=1_000_000)]  # 0 is the start


class Chat(Message, frozen=True, kw_only=True, tag="chat"):
    match: Word
    seat: Word | None = None  # None: as a watcher
    to: Literal["all", "team"] = "all"
    text: Annotated[str, Meta(min_length=1, max_length=MAX_CHAT_CHARACTERS)]
    key: Word | None = None  # a speaker's recent line with the same key is not said again


class Rematch(Message, frozen=True, kw_only=True, tag="rematch"):
    """Take the same seat in a finished match's rematch. The first to ask creates it."""

    match: Word
    seat: Word | None = None  # None: the token's seat, or the player's
    token: Token | None = None  # the seat's, which serves in the rematch too
    fill: Word | None = None  # the enemy's pilot, if this request makes the rematch of a match flown alone


class FlyAgain(Message, frozen=True, kw_only=True, tag="fly-again"):
    """Make a private match against AI from a finished match's position, with new dice. Then `resume` it."""

    match: Word
    seat: Word
    turn: Annotated[int, Meta(ge=1, le=1_000_000)]  # the first to be flown again
    password: Token | None = None  # the finished match's, which the new one has too
    token: OwnToken | None = None  # becomes the seat's and the creator's


class Leave(Message, frozen=True, kw_only=True, tag="leave"):
    match: Word
    seat: Word | None = None  # None: every seat of this connection, and its watching
    watching: bool = False  # only stop watching, and keep every seat


# The server's handler table must have an entry for each of these.
Request = (
    Hello
    | ListMatches
    | Create
    | Quick
    | Queue
    | AskLadder
    | Start
    | Fill
    | Kick
    | Pause
    | Join
    | Move
    | SubmitOrder
    | PreviewOrder
    | AskHint
    | GiveCommand
    | Resume
    | Peek
    | Rematch
    | FlyAgain
    | Watch
    | Recall
    | Chat
    | Leave
)
