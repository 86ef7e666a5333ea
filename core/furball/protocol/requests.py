"""What a client sends. docs/protocol.md is the reference."""

from typing import Annotated, Any

from msgspec import Meta

from furball.protocol.base import Message, Word

WEEK_SECONDS = 7 * 24 * 3600

Token = Annotated[str, Meta(max_length=128)]


class Hello(Message, frozen=True, kw_only=True, tag="hello"):
    name: Annotated[str, Meta(min_length=1, max_length=40)] = "guest"
    token: Token | None = None
    events: bool = True  # send each turn's events
    ordered: bool = False  # send a roster whenever a seat orders
    batch: bool = False  # send messages that are ready together as one array frame


class ListMatches(Message, frozen=True, kw_only=True, tag="list"):
    pass


class Create(Message, frozen=True, kw_only=True, tag="create"):
    scenario: Word = "dogfight"
    turn_seconds: Annotated[float, Meta(ge=0, le=WEEK_SECONDS)] | None = None  # 0 is no clock
    fill: Word | dict[Word, Word] | None = None  # a pilot for every seat, or pilots by seat
    password: Token | None = None


class Join(Message, frozen=True, kw_only=True, tag="join"):
    match: Word
    seat: Word | None = None
    password: Token | None = None
    token: Annotated[str, Meta(min_length=16, max_length=128)] | None = None


class Start(Message, frozen=True, kw_only=True, tag="start"):
    match: Word
    token: Token


class SubmitOrder(Message, frozen=True, kw_only=True, tag="order"):
    match: Word
    seat: Word
    turn: Annotated[int, Meta(ge=0, le=1_000_000)]
    order: dict[str, Any]  # Order.to_data()


class PreviewOrder(Message, frozen=True, kw_only=True, tag="preview"):
    match: Word
    seat: Word
    order: dict[str, Any]


class Resume(Message, frozen=True, kw_only=True, tag="resume"):
    match: Word
    seat: Word
    token: Token


class Watch(Message, frozen=True, kw_only=True, tag="watch"):
    match: Word
    password: Token | None = None


class Leave(Message, frozen=True, kw_only=True, tag="leave"):
    match: Word
    seat: Word | None = None  # none: every seat of this connection, and its watching


MatchRequest = Join | Start | SubmitOrder | PreviewOrder | Resume | Watch | Leave
Request = Hello | ListMatches | Create | MatchRequest
