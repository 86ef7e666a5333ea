import pytest
from msgspec.structs import replace

from furball import ReplayError, verify_replay
from furball.game import straight_on
from furball_clients import connect
from furball_clients.download import replay_url


async def test_a_replay_is_served_only_after_the_end_and_only_with_the_password(server):
    async with connect(server.url, name="Zoë") as client:
        created = await client.create("duel", fill="pursuit", password="sés:ame")
        seat = await client.join(created.match, "blue-1", password="sés:ame")

        async def refused(why, match=created.match, password="sés:ame"):
            with pytest.raises(ReplayError, match=why):
                await client.replay(match, password=password)

        await refused("not over")
        await client.start(created)
        seen = []
        async for view in seat.views():
            seen.append(replace(view, seat=None))
            if seat.name in view.awaiting:
                await refused("not over")
                await seat.order(straight_on(view))
        await refused("password is missing or wrong", password=None)
        await refused("password is missing or wrong", password="guess")
        await refused("no such match", match="1-other")
        replay = await client.replay(created.match, password="sés:ame")
    assert (replay.result, replay.header.commitment) == (await seat.ended(), created.commitment)
    assert replay.pilots == {"blue-1": "Zoë", "red-1": "pursuit"}
    assert replay.views("blue") == seen
    verify_replay(replay)


def test_the_download_goes_through_the_same_proxy_path_as_the_socket():
    assert replay_url("wss://host/games/ws?node=2", "2-ab") == "https://host/games/replays/2-ab?node=2"
