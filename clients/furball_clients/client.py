"""`connect`, and the client's requests to a server's lobby."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

import msgspec

from furball import FurballError, Replay, Scenario, load_scenario
from furball import protocol as wire
from furball_clients.address import invited_match, node_of, on_node, websocket_url
from furball_clients.channel import ConnectionOptions, tls_context
from furball_clients.connection import NodeRouter
from furball_clients.download import download_replay
from furball_clients.seat import Seat, start_match

CODECS = {codec.name: codec for codec in wire.CODECS.values()}
RECONNECT_SECONDS = 120.0
TOKEN_BYTES = 16

Hosted = wire.Created | str  # the answer to `create`, or the id of a match that this player hosts


@asynccontextmanager
async def connect(
    url: str,
    *,
    name: str = "guest",
    token: str | None = None,
    key: str | None = None,
    ca: str | Path | None = None,
    reconnect_seconds: float = RECONNECT_SECONDS,
    codec: Literal["msgpack", "json"] = "msgpack",
    events: bool = True,
    ordered: bool = False,
    held_fire: bool = False,
    plans: bool = False,
) -> AsyncIterator["Client"]:
    """Connect for the length of the block. After a drop it tries again for `reconnect_seconds`.

    `token` is an access token. A guest gives an earlier client's `key` instead, to be the same player.
    `ca` is a PEM file of the authorities to trust.
    Without `events`, views come with none. With `ordered`, a roster arrives whenever a seat orders.
    With `plans`, a seat is told how its AI teammates plan to fly.
    """
    if codec not in CODECS:
        raise FurballError(f"unknown codec {codec!r}: give {' or '.join(CODECS)}")
    hello = wire.Hello(
        name=name,
        token=token,
        key=key or _new_token(),
        events=events,
        ordered=ordered,
        held_fire=held_fire,
        plans=plans,
        batch=True,
    )
    tls = tls_context(websocket_url(url), ca)
    client = Client(
        url, ConnectionOptions(codec=CODECS[codec], hello=hello, tls=tls, reconnect_seconds=reconnect_seconds)
    )
    await client._router.home.open()
    try:
        yield client
    finally:
        await client._router.close()


class Client:
    """A client of one server, made by `connect`. It can hold many seats, in many matches, on any node."""

    def __init__(self, address: str, options: ConnectionOptions) -> None:
        self.url = websocket_url(address)
        self.invited = invited_match(address)
        self.key = options.hello.key or ""
        self._tls = options.tls
        self._router = NodeRouter(self.url, options)
        self._ask = self._router.ask

    @property
    def welcome(self) -> wire.Welcome:
        """The server's limits, scenarios and pilots."""
        return self._router.home.welcome

    async def matches(
        self, *, mine: bool = False, finished: bool = False, before: str | None = None
    ) -> list[wire.MatchInfo]:
        """Fetch a page of open or finished matches: the public ones, or this player's.

        `before` is the last match of the previous page.
        """
        request = wire.ListMatches(mine=mine, finished=finished, before=before)
        return (await self._ask(request, wire.Matches)).matches

    async def create(
        self,
        scenario: str | Path | Scenario = "dogfight",
        *,
        turn_seconds: float | None = None,
        bank_seconds: float = 0,
        fill: str | dict[str, str] | None = None,
        wingman: str | None = None,
        password: str | None = None,
        private: bool = False,
        late_join: bool = False,
        reveal_after_turns: int | None = None,
    ) -> wire.Created:
        """Open a match. The answer's `match` is the id to join; `start` and the like take the answer."""
        request = wire.Create(
            turn_seconds=turn_seconds,
            bank_seconds=bank_seconds,
            fill=fill,
            wingman=wingman,
            password=password,
            private=private,
            late_join=late_join,
            reveal_after_turns=reveal_after_turns,
            token=_new_token(),
        )
        return await self._ask(msgspec.structs.replace(request, **_scenario_fields(scenario)), wire.Created)

    async def join(
        self, match: str, seat: str | None = None, *, password: str | None = None, rejoin: bool = False
    ) -> Seat:
        """Take a seat, or any open one. With `rejoin`, a player who has a seat there gets that one."""
        request = wire.Join(match=match, seat=seat, password=password, token=_new_token(), rejoin=rejoin)
        return await Seat.take(self._router, request)

    async def quick(
        self, scenario: str = "dogfight", *, fill: str | None = None, wingman: str | None = None
    ) -> Seat:
        """Take a seat among whoever else asks in the next few seconds. AI pilots fly the rest."""
        request = wire.Quick(scenario=scenario, fill=fill, wingman=wingman, token=_new_token())
        return await Seat.take(self._router, request)

    async def fly_again(self, match: str, seat: str, turn: int, *, password: str | None = None) -> Seat:
        """Take a seat in a new match against AI, which goes on from a finished one's `turn` with new dice."""
        request = wire.FlyAgain(match=match, seat=seat, turn=turn, password=password, token=_new_token())
        created = await self._ask(request, wire.Created)
        return await self.resume(created.match, seat, created.token)

    async def queue(self) -> Seat:
        """Take a seat in a rated match. If this access token's name already has one, take that one again."""
        return await Seat.take(self._router, wire.Queue(token=_new_token()))

    async def ladder(self) -> wire.Standings:
        """Fetch all of the standings, best first."""
        rows: dict[tuple[str, bool], wire.StandingInfo] = {}  # a result between two pages may move a row
        offset = 0
        while True:
            page = await self._ask(wire.AskLadder(offset=offset), wire.Standings)
            rows |= {(info.name, info.anchor): info for info in page.standings}
            offset += len(page.standings)
            if offset >= page.total or not page.standings:
                return msgspec.structs.replace(page, id=None, standings=list(rows.values()))

    async def resume(self, match: str, seat: str | None = None, token: str | None = None) -> Seat:
        """Take back this player's seat in a match, or the one that a `Seat.token` is for."""
        seat = seat or (await self.peek(match, token=token)).seat
        return await Seat.follow(self._router, wire.Resume(match=match, seat=seat, token=token or None))

    async def peek(self, match: str, seat: str | None = None, token: str | None = None) -> wire.Peeked:
        """Fetch a seat's status, without taking the seat from whoever flies it."""
        return await self._ask(wire.Peek(match=match, seat=seat, token=token or None), wire.Peeked)

    async def watch(self, match: str, *, password: str | None = None, all_seeing: bool = False) -> Seat:
        """Follow a match as a spectator: a `Seat` with no name, which gives no orders."""
        request = wire.Watch(match=match, password=password, all_seeing=all_seeing)
        return await Seat.follow(self._router, request)

    async def start(self, created: Hosted) -> None:
        """Give the empty seats to AI pilots and begin, unless the match has filled and begun by itself."""
        await start_match(self._router, *_match_and_token(created))

    async def fill(self, created: Hosted, seat: str, pilot: str) -> None:
        """Choose the pilot that flies a seat when nobody else does."""
        match, token = _match_and_token(created)
        await self._ask(wire.Fill(match=match, token=token, seat=seat, pilot=pilot), wire.Done)

    async def kick(self, created: Hosted, seat: str) -> None:
        """Remove a seat's player, who cannot come back."""
        match, token = _match_and_token(created)
        await self._ask(wire.Kick(match=match, token=token, seat=seat), wire.Done)

    async def pause(self, created: Hosted, paused: bool = True) -> None:
        """Pause or unpause a match."""
        match, token = _match_and_token(created)
        await self._ask(wire.Pause(match=match, token=token, paused=paused), wire.Done)

    async def replay(self, match: str, *, password: str | None = None) -> Replay:
        """Download a finished match's replay."""
        url = on_node(self.url, node_of(match) or self.welcome.node)
        return await asyncio.to_thread(download_replay, url, match, password, self._tls)


def _match_and_token(hosted: Hosted) -> tuple[str, str | None]:
    return (hosted, None) if isinstance(hosted, str) else (hosted.match, hosted.token)


def _new_token() -> str:
    """Make a random token. Since the client chooses it, a request that got no answer is safe to resend."""
    return secrets.token_urlsafe(TOKEN_BYTES)


def is_scenario_file(scenario: str) -> bool:
    """Whether a scenario is given as a file's path, and not as a name."""
    return scenario.lower().endswith(".toml") or Path(scenario).name != scenario


def _scenario_fields(scenario: str | Path | Scenario) -> dict[str, str]:
    """Return a `create` request's scenario. A file is loaded here, so an error can name its line."""
    if isinstance(scenario, str) and not is_scenario_file(scenario):
        return {"scenario": scenario}
    custom = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    return {"scenario_toml": msgspec.toml.encode(custom).decode()}
