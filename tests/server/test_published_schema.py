"""What really crosses a socket fits the published schema, and the schema describes all of it."""

import json
from itertools import count

import pytest
from websockets.asyncio.client import connect

from furball import View
from furball.game import straight_on
from furball.patch import apply_patch
from furball.protocol.codec import REPLY_TYPES, REQUEST_TYPES
from furball_server import Settings, running
from furball_server.auth.tokens import AccessFile
from tests.schema import validator

TYPES = REQUEST_TYPES | REPLY_TYPES


class RecordingClient:
    """A raw connection that keeps every message, sent or received."""

    def __init__(self, socket):
        self.socket = socket
        self.messages = []
        self.ids = count(1)

    async def ask(self, kind, /, **fields):
        request = {"type": kind, "id": next(self.ids)} | fields
        self.messages.append(request)
        await self.socket.send(json.dumps(request))
        return await self.until(lambda message: message.get("id") == request["id"])

    async def expect(self, *kinds):
        return await self.until(lambda message: message["type"] in kinds)

    async def until(self, wanted):
        while True:
            self.messages.append(json.loads(await self.socket.recv()))
            if wanted(self.messages[-1]):
                return self.messages[-1]

    async def fly(self, place, view):
        """StraightPilot on, until the result."""
        while True:
            if place["seat"] in view["awaiting"]:
                order = straight_on(View.from_data(view)).to_data()
                await self.ask("order", **place, turn=view["turn"], order=order)
            news = await self.expect("delta", "result")
            if news["type"] == "result":
                return
            view = apply_patch(view, news["patch"])


@pytest.fixture
def access(tmp_path):
    return AccessFile(tmp_path / "access.sqlite")


@pytest.fixture
async def server(access):
    settings = Settings(port=0, seed=1, turn_seconds=0, log=False, access_file=access.path)
    async with running(settings) as server:
        yield server


async def tour(host, guest, access_token):
    """A duel in which every request is made."""
    await host.ask("hello", name="Zoë", ordered=True)
    created = await host.ask("create", scenario="duel", turn_seconds=30.5, bank_seconds=60, password="pw")
    match = {"match": created["match"]}
    creator, blue, red = (
        match | {"token": created["token"]},
        match | {"seat": "blue-1"},
        match | {"seat": "red-1"},
    )
    await host.ask("list")
    token = (await host.ask("join", **red, password="pw", token="a-token-of-my-own"))["token"]
    await host.ask("move", **red, to="blue-1")
    await host.ask("fill", **creator, seat="red-1", pilot="pursuit")
    await guest.ask("watch", **match, password="pw")
    await host.ask("start", **creator)
    view = (await host.expect("snapshot"))["view"]
    await host.ask("pause", **creator)
    order = {"legs": [{"forward": 40, "turn": -2, "climb": 3}], "bursts": 2, "aim": "engine"}
    await host.ask("preview", **blue, order=order)
    await host.ask("hint", **blue)
    await host.ask("order", **blue, turn=1, order={"legs": [{"forward": 9_999}]})
    await host.ask("order", **blue, turn=1, order=order)
    await host.ask("peek", **blue, token=token)
    await host.ask("resume", **blue, token=token)
    await host.ask("chat", **blue, text="Tally-ho! ✈")
    await host.ask("pause", **creator, paused=False)
    await host.fly(blue, apply_patch(view, (await host.expect("delta"))["patch"]))
    await host.ask("recall", **blue, turn=1)
    await host.ask("fly-again", **blue, turn=2, password="pw")
    await host.ask("list", finished=True)
    await host.ask("rematch", **blue, token=token)
    await guest.expect("offered")
    quick = await guest.ask("quick", scenario="dogfight")
    await guest.ask("leave", match=quick["match"], seat=quick["seat"])
    created = await host.ask("create")
    seat = (await guest.ask("join", match=created["match"]))["seat"]
    await host.ask("kick", match=created["match"], token=created["token"], seat=seat)
    await guest.expect("left")
    await host.ask("hello", plans=True)
    leader = {"match": created["match"], "seat": "blue-1"}
    await host.ask("join", **leader)
    await host.ask("start", match=created["match"])
    await host.expect("plans")
    await host.ask("command", **leader, kind="attack", target="red-2")
    await guest.ask("hello", token=access_token)
    await guest.ask("queue", token="a-token-for-the-ladder")
    await guest.ask("ladder", offset=0)


def check(messages):
    for message in messages:
        validator(TYPES[message["type"]].__name__, closed=True).validate(message)


async def test_every_type_of_message_fits_the_schema(server, access):
    async with connect(server.url, proxy=None) as one, connect(server.url, proxy=None) as other:
        host, guest = RecordingClient(one), RecordingClient(other)
        await tour(host, guest, access.add("ace"))
    messages = host.messages + guest.messages
    assert [message["code"] for message in messages if message["type"] == "error"] == ["illegal-order"]
    assert TYPES.keys() - {message["type"] for message in messages} == {"events"}  # a duel's fit their delta
    check(messages)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["dogfight", "jets", "strafe", "escort"])
async def test_whole_matches_fit_the_schema(server, scenario):
    async with connect(server.url, proxy=None) as socket:
        client = RecordingClient(socket)
        created = await client.ask("create", scenario=scenario, fill="tactician")
        place = {
            "match": created["match"],
            "seat": (await client.ask("join", match=created["match"]))["seat"],
        }
        await client.ask("start", match=created["match"], token=created["token"])
        await client.fly(place, (await client.expect("snapshot"))["view"])
        await client.ask("watch", match=created["match"])
    assert any("roll" in event for message in client.messages for event in message.get("events", ()))
    check(client.messages)
