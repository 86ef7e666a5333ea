"""A guest cannot flood the others in a match with chat or rosters."""

import json

import pytest

from furball.protocol import Chat, GiveCommand, Refusal
from furball_server.effects import Peer
from furball_server.net import room_limits
from furball_server.net.room_limits import CHANGES_BURST, CHAT_BURST, RoomLimits
from tests.server.sockets import ask, open_socket, raw_client, receive_until, running_server, token

HOME, AWAY = "203.0.113.7", "203.0.113.8"
SEAT = {"seat": "red-1"}
JOIN = {"type": "join", "token": token("red-1")} | SEAT


@pytest.mark.parametrize(
    ("flood", "heard", "allowed"),
    [
        ([{"type": "chat", "text": "spam"} | SEAT], "said", CHAT_BURST),
        ([JOIN | {"type": "resume"}], "roster", CHANGES_BURST - 1),
        ([{"type": "leave"} | SEAT, JOIN], "roster", 2 * CHANGES_BURST - 1),
    ],
)
async def test_a_flood_reaches_the_others_only_up_to_its_burst(monkeypatch, flood, heard, allowed):
    monkeypatch.setattr(room_limits, "CHAT_LINES_PER_SECOND", 1e-6)
    monkeypatch.setattr(room_limits, "CHANGES_PER_SECOND", 1e-6)
    async with running_server() as server, raw_client(server) as host:
        match = (await host.ask("create", "created", scenario="dogfight"))["match"]
        await host.ask("join", "seated", match=match, seat="blue-1")
        async with open_socket(server.url, forwarded=AWAY) as guest:
            await ask(guest, "join", match=match, seat="red-1", token=token("red-1"))
            await host.ask("hello", "welcome")
            host.received.clear()
            await guest.send(json.dumps([request | {"match": match} for request in flood] * 200))
            await receive_until(guest, lambda message: message.get("code") == "too-fast")
            await ask(guest, "hello")
            await host.ask("hello", "welcome")
            assert sum(message["type"] == heard for message in host.received) == allowed
        async with open_socket(server.url, forwarded=HOME) as other:
            assert (await ask(other, "join", match=match, seat="red-2"))["type"] == "seated"
            assert (await ask(other, "chat", match=match, seat="red-2", text="hi"))["type"] == "done"


def test_only_what_reaches_another_client_counts_and_only_in_that_match_and_for_a_while():
    limits, speaker = RoomLimits(), Peer(quota_key=HOME)

    def say(lines, hearer, match="1-a", now=0):
        for _ in range(lines):
            key = limits.check(speaker, Chat(match=match, text="hi"), now)
            limits.charge(key, [(speaker, None), (Peer(quota_key=hearer), None)], now)

    say(10 * CHAT_BURST, HOME)
    say(CHAT_BURST, AWAY)
    say(CHAT_BURST, AWAY, match="1-b")
    say(2, AWAY, now=1)
    with pytest.raises(Refusal, match="2 lines of chat a second in one match"):
        say(1, AWAY, now=1)
    limits.forget_idle(10)
    assert list(limits.buckets) == [(HOME, "1-a", room_limits.CHAT)]


def test_commands_count_even_if_no_other_client_hears_them():
    limits, leader = RoomLimits(), Peer(quota_key=HOME)
    command = GiveCommand(match="1-a", seat="blue-1", kind="cover")
    for _ in range(room_limits.COMMANDS_BURST):
        limits.charge(limits.check(leader, command, 0), [(leader, None)], 0)
    with pytest.raises(Refusal, match="2 commands a second in one match"):
        limits.check(leader, command, 0)
    assert limits.check(leader, Chat(match="1-a", text="hi"), 0)
