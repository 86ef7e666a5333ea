"""What a flood sends: the costliest known form of each type of request, and of each HTTP route."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from furball import protocol as wire
from furball.protocol.requests import MAX_CHAT_CHARACTERS
from furball_cli.bench.floods import heavy
from furball_cli.bench.floods.client import Client, Message
from furball_cli.bench.floods.heavy import SEATS, HeavyMatch
from furball_server.http.routes import Route

AI_MATCHES = 3  # for each connection, so that the client has nearly all that it may
FLY_AGAIN_TURN = 25


@dataclass(frozen=True)
class Targets:
    """The matches that all of a flood's connections share."""

    live: HeavyMatch
    finished: HeavyMatch
    brief: list[HeavyMatch]  # finished, and small enough to debrief
    turns: int  # the length of every heavy match


@dataclass(frozen=True)
class Flooder:
    """One of a flood's connections, while it sets itself up."""

    client: Client
    label: str
    targets: Targets

    async def own_match(self) -> HeavyMatch:
        """Return a match in its second turn, in which this connection flies every seat."""
        return await heavy.flown_match(self.client, self.label, self.targets.turns, 1)

    async def own_waiting_match(self) -> HeavyMatch:
        """Return a match in which this connection holds every seat but the last."""
        return await heavy.waiting_match(self.client, self.label, self.targets.turns, len(SEATS) - 1)

    def watches(self) -> list[Message]:
        return [{"type": "watch", "match": match.id} for match in (self.targets.live, self.targets.finished)]


Sample = Callable[[Flooder], Awaitable[list[Message]]]  # sets up, and returns what to send over and over


def _plain(requests: Callable[[Flooder], list[Message]]) -> Sample:
    async def sample(flooder: Flooder) -> list[Message]:
        return requests(flooder)

    return sample


def _in_own_match(requests: Callable[[HeavyMatch, Targets], list[Message]]) -> Sample:
    async def sample(flooder: Flooder) -> list[Message]:
        return requests(await flooder.own_match(), flooder.targets)

    return sample


def _by_holder(kind: str) -> Sample:
    return _in_own_match(lambda own, targets: [own.as_holder(kind), targets.finished.as_holder(kind)])


async def _start(flooder: Flooder) -> list[Message]:
    """Start matches that only pilots fly, some on the event loop and some on threads."""
    client, turns = flooder.client, flooder.targets.turns
    matches = [
        await heavy.waiting_match(client, f"{flooder.label}.{number}", turns, 0, fill=pilot)
        for number, pilot in zip(range(AI_MATCHES), ("tactician", "pursuit", "search"), strict=True)
    ]
    return [match.as_creator("start") for match in matches]


async def _move(flooder: Flooder) -> list[Message]:
    own, first, last = await flooder.own_waiting_match(), SEATS[0], SEATS[-1]
    return [own.as_flyer("move", first, to=last), own.as_flyer("move", last, to=first)]


async def _fill(flooder: Flooder) -> list[Message]:
    own = await flooder.own_waiting_match()
    return [own.as_creator("fill", seat=SEATS[-1], pilot=pilot) for pilot in ("random", "pursuit")]


async def _kick(flooder: Flooder) -> list[Message]:
    own = await flooder.own_waiting_match()
    return [own.as_creator("kick", seat=SEATS[0]), own.as_holder("join")]


async def _leave(flooder: Flooder) -> list[Message]:
    own = await flooder.own_waiting_match()
    leave_finished = {"type": "leave", "match": flooder.targets.finished.id}
    return [own.as_flyer("leave"), own.as_holder("join"), leave_finished]


async def _chat(flooder: Flooder) -> list[Message]:
    await flooder.client.ask_last(flooder.watches())
    return [watch | {"type": "chat", "text": "x" * MAX_CHAT_CHARACTERS} for watch in flooder.watches()]


async def _command(flooder: Flooder) -> list[Message]:
    """Command seven pilots, which order again each time, and have their plans sent to nine seats."""
    client = flooder.client
    own = await heavy.waiting_match(client, flooder.label, flooder.targets.turns, 9, fill="tactician")
    await client.ask_last([client.hello(events=True) | {"plans": True}, own.as_creator("start")])
    return [own.as_flyer("command") | {"kind": kind} for kind in ("form-up", "engage")]


async def _recall(flooder: Flooder) -> list[Message]:
    """Ask for a finished match's last turn, which takes reading its replay from the journal."""
    await flooder.client.ask_last(flooder.watches())
    return [{"type": "recall", "match": flooder.targets.finished.id, "turn": flooder.targets.turns}]


async def _hint(flooder: Flooder) -> list[Message]:
    """Ask for a hint in each turn of a match in which pilots fly every other seat."""
    client, turns = flooder.client, flooder.targets.turns
    own = await heavy.waiting_match(client, flooder.label, turns, 1, fill="tactician")
    await client.ask(own.as_creator("start"))
    orders = (own.orders(turn)[0] for turn in range(1, turns + 1))
    return [request for order in orders for request in (own.as_flyer("hint"), order)]


def _fly_again(flooder: Flooder) -> list[Message]:
    """Make match after match, each with nearly the largest copy of earlier turns that is allowed."""
    targets = flooder.targets
    return [targets.finished.as_flyer("fly-again", turn=min(FLY_AGAIN_TURN, targets.turns))]


REQUEST_SAMPLES: dict[type[wire.Request], Sample] = {
    wire.Hello: _plain(lambda flooder: [flooder.client.hello(events=True)]),
    wire.ListMatches: _plain(lambda _: [{"type": "list"}, {"type": "list", "finished": True}]),
    wire.AskLadder: _plain(lambda _: [{"type": "ladder"}]),
    wire.Create: _plain(lambda flooder: [heavy.create_request(flooder.targets.turns) | {"password": "x"}]),
    wire.Quick: _plain(lambda _: [{"type": "quick", "scenario": "furball"}]),
    wire.Queue: _plain(lambda _: [{"type": "queue"}]),
    wire.Rematch: _plain(lambda flooder: [flooder.targets.finished.as_holder("rematch")]),
    wire.FlyAgain: _plain(_fly_again),
    wire.Join: _by_holder("join"),
    wire.Resume: _by_holder("resume"),
    wire.Watch: _plain(Flooder.watches),
    wire.Recall: _recall,
    wire.Peek: _by_holder("peek"),
    wire.Move: _move,
    wire.Leave: _leave,
    wire.SubmitOrder: _in_own_match(
        lambda own, targets: [order for turn in range(2, targets.turns + 1) for order in own.orders(turn)]
    ),
    wire.PreviewOrder: _in_own_match(lambda own, _: [own.as_flyer("preview", order=heavy.ORDER)]),
    wire.AskHint: _hint,
    wire.GiveCommand: _command,
    wire.Chat: _chat,
    wire.Start: _start,
    wire.Fill: _fill,
    wire.Kick: _kick,
    wire.Pause: _in_own_match(lambda own, _: [own.as_creator("pause", paused=on) for on in (True, False)]),
}

HANDSHAKE = (
    "Connection: Upgrade\r\nUpgrade: websocket\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)

# Each gives requests as a path and header lines.
ROUTE_SAMPLES: dict[Route, Callable[[Targets], list[tuple[str, str]]]] = {
    Route.WEBSOCKET: lambda _: [(Route.WEBSOCKET.value, HANDSHAKE)],
    Route.HEALTH: lambda _: [(Route.HEALTH.value, "")],
    Route.METRICS: lambda _: [(Route.METRICS.value, "")],
    Route.REPLAY: lambda targets: [
        (Route.REPLAY.value + targets.finished.id, f"Accept: {kind}\r\n")
        for kind in ("*/*", "application/jsonl")
    ],
    Route.DEBRIEF: lambda targets: [
        (Route.DEBRIEF.value + match.id, "") for match in (*targets.brief, targets.finished)
    ],
    Route.FILE: lambda _: [(Route.FILE.value, f"Cookie: a={'x' * 100_000}\r\n")],
}
