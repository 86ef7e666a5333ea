"""Connections that drop and race for a seat, on real sockets."""

import asyncio

from tests.server.sockets import RawClient, open_socket, raw_client, running_server, token, until


async def test_a_seat_that_drops_at_every_message_boundary_flies_one_unbroken_match():
    async with running_server() as server, raw_client(server) as red:
        match = await red.duel()
        for turn, messages_read in enumerate([0, 1, 2, 3] * 2, 1):
            blue = RawClient(await open_socket(server.url))
            assert (await blue.resume(match, "blue-1"))["turn"] == turn
            await red.order(match, "red-1")
            await red.receive("accepted")
            await blue.order(match, "blue-1")
            for kind in ["accepted", "delta"][:messages_read]:
                await blue.receive(kind)
            if messages_read == 3:
                await blue.ws.close()
            assert (await red.receive("delta"))["turn"] == turn + 1
            blue.ws.transport.abort()


async def test_a_wrong_token_changes_nothing_and_an_old_sockets_late_close_unseats_nobody():
    async with running_server() as server, raw_client(server) as old, raw_client(server) as new:
        match = await old.duel(["blue-1"])
        refusal = await new.ask("resume", "error", match=match, seat="blue-1", token=token("red-1"))
        assert refusal["code"] == "wrong-token"
        await old.play_turn(match, ["blue-1"])
        await new.resume(match, "blue-1")
        assert (await old.receive("left"))["reason"] == "replaced"
        await old.order(match, "blue-1")
        assert (await old.receive("error"))["code"] == "wrong-seat"
        await old.ws.close()
        await until(lambda: len(server.runtime.connections) == 1)
        await new.play_out(match, ["blue-1"])
        rosters = [message for message in new.received if message["type"] == "roster"]
        assert rosters and all(roster["seats"]["blue-1"]["connected"] for roster in rosters)


async def test_of_sockets_that_race_for_a_seat_exactly_one_keeps_it():
    async with running_server() as server, raw_client(server) as first:
        match = await first.duel(turn_seconds=0)
        racers = [RawClient(await open_socket(server.url)) for _ in range(5)]
        await asyncio.gather(*(racer.resume(match, "blue-1") for racer in racers))
        answers = []
        for racer in racers:
            await racer.order(match, "blue-1")
            answers.append((await racer.receive("accepted", "error"))["type"])
            await racer.ws.close()
        assert sorted(answers) == ["accepted", "error", "error", "error", "error"]
