"""Whom a real server works for next. `furball bench fairness` shows how long that takes."""

import json
from contextlib import AsyncExitStack

from furball_server.auth.tokens import AccessFile
from furball_server.runtime import row_limits
from tests.server.sockets import raw_client, running_server, stalled_disk, until

HOME, AWAY = "203.0.113.7", "203.0.113.8"


def count_requests_as_time(server):
    """Make each request cost a millisecond. Return the list of who sent those that are handled."""
    senders, lobby = [], server.runtime.lobby
    receive = lobby.receive
    lobby.receive = lambda peer, *rest: senders.append(peer.name) or receive(peer, *rest)
    server.runtime.scheduler.cpu_clock = lambda: len(senders) / 1000
    return senders


async def test_more_connections_and_addresses_buy_a_tokens_holder_no_more_turns(tmp_path):
    access_token = AccessFile(tmp_path / "access.sqlite").add("many")
    async with running_server(data=tmp_path) as server, AsyncExitStack() as stack:
        clients = [
            await stack.enter_async_context(raw_client(server, forwarded=f"203.0.113.{number}"))
            for number in range(9)
        ]
        for client in clients:
            await client.ask(
                "hello", "welcome", name="one", token=access_token if client != clients[0] else None
            )
        senders = count_requests_as_time(server)
        for client in clients:
            await client.ws.send(json.dumps([{"type": "list"}] * 100))
        await until(lambda: len(senders) == 900)
        assert 70 <= senders[:180].count("one") <= 100
        for client in clients:
            client.ws.transport.abort()


async def test_a_client_whose_rows_wait_is_held_and_the_disk_is_not_blamed(monkeypatch):
    monkeypatch.setattr(row_limits, "SHARE_BYTES", 5_000)
    async with (
        running_server(open=True) as server,
        raw_client(server, forwarded=HOME) as flooder,
        raw_client(server, forwarded=AWAY) as other,
    ):
        runtime = server.runtime
        with stalled_disk(server):
            await flooder.ws.send(json.dumps([{"type": "create"}] * 50))
            await until(lambda: runtime.accounts.of(f"address {HOME}").requests.held)
            await other.ask("hello", "welcome")
            assert runtime.healthy and 5_000 < runtime.writer.waiting_bytes < 10_000
        for _ in range(50):
            await flooder.receive("created")


async def test_past_the_total_each_client_may_add_the_rows_of_one_request(monkeypatch):
    monkeypatch.setattr(row_limits, "TOTAL_BYTES", 1)
    async with (
        running_server(open=True) as server,
        raw_client(server, forwarded=HOME) as first,
        raw_client(server, forwarded=AWAY) as second,
    ):
        with stalled_disk(server):
            for client in (first, second):
                await client.ws.send(json.dumps([{"type": "create"}] * 5))
            await until(lambda: server.runtime.accounts.of(f"address {AWAY}").requests.held)
            assert len(server.runtime.lobby.matches) == 2
        for client in (first, second) * 5:
            await client.receive("created")


async def test_pilots_run_in_their_matchs_creators_turn_and_in_the_background_if_nobody_is_seated():
    async with running_server(open=True) as server, raw_client(server, forwarded=HOME) as creator:
        account = server.runtime.accounts.of(f"address {HOME}")
        account.ai_only_matches.held = True
        ai_only, with_person = await creator.duel(seats=()), await creator.duel(["blue-1"])
        await creator.play_turn(with_person, ["blue-1"])
        assert account.matches.used_seconds > 0 == account.ai_only_matches.used_seconds
        assert server.runtime.lobby.matches[ai_only].turn.number == 1
        server.runtime.scheduler.release(account.ai_only_matches)
        await until(lambda: ai_only not in server.runtime.lobby.matches)
