import asyncio
import subprocess

import pytest

from furball import FurballError, ScenarioError, load_scenario
from furball.scenario.load import DATA, scenario_names
from furball_clients import Disconnected, Refusal, connect
from furball_server import Settings, running
from furball_server.auth.tokens import AccessFile
from furball_server.settings import ACCESS_FILE
from tests.clients.helpers import CIRCLE, FleeingPilot, start_duel, until
from tests.programs import program


async def test_a_scenario_or_a_file_as_people_save_it_is_sent_as_a_custom_one(server, tmp_path):
    file = tmp_path / "Mine.TOML"
    text = (DATA / "scenarios/duel.toml").read_text().replace("turn_limit = 60", "turn_limit = 7")
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    async with connect(server.url) as client:
        for scenario in (file, str(file), load_scenario(file)):
            created = await client.create(scenario)
            seat = await client.join(created.match)
            await client.start(created)
            assert (await anext(seat.views())).turn_limit == 7
        for name in scenario_names():
            await client.create(load_scenario(name))
        with pytest.raises(ScenarioError, match=r"lost\.toml"):
            await client.create("lost.toml")


async def test_quick_seats_two_in_one_match_which_is_listed_once_it_is_over(server):
    async with connect(server.url) as ann, connect(server.url) as bob:
        seats = [await ann.quick("duel"), await bob.quick("duel")]
        assert (await ann.peek(seats[1].match, seats[1].name, seats[1].token)).owing
        await asyncio.gather(*(seat.fly(FleeingPilot()) for seat in seats))
        assert [info.match for info in await ann.matches(finished=True)] == [seats[0].match]
        rematch = await seats[0].rematch()
        await until(lambda: seats[1].offer)
        assert seats[1].offer.sequel == rematch.match


async def test_on_one_connection_chat_reaches_only_the_seats_that_may_hear_it(server):
    async with connect(server.url) as client:
        blue, red = await start_duel(client)
        watcher = await client.watch(blue.match)
        await blue.say("team", to="team")
        await watcher.say("watchers")
        await red.say("all")
        await client.matches()
        heard = [[said.text for said in seat.chat] for seat in (blue, red, watcher)]
        assert heard == [["team", "all"], ["all"], ["watchers", "all"]]
        await watcher.leave()
        await blue.order(CIRCLE)


async def test_the_clock_stands_still_in_a_pause(server):
    async with connect(server.url) as client:
        created = await client.create("duel", turn_seconds=600, bank_seconds=90)
        seat = await client.join(created.match)
        await client.start(created)
        await client.pause(created)
        await until(lambda: seat.roster.paused and seat.seconds_left is None)
        await client.pause(created, False)
        await until(lambda: seat.seconds_left)
        assert (round(seat.seconds_left, -2), seat.bank_seconds) == (600, 90)


async def test_an_all_seeing_watch_needs_the_creators_permission_and_ends_with_the_match(server):
    async with connect(server.url) as client:
        with pytest.raises(Refusal):
            await client.watch((await start_duel(client))[0].match, all_seeing=True)
        seats = await start_duel(client, reveal_after_turns=1)
        watcher = await client.watch(seats[0].match, all_seeing=True)
        result, _ = await asyncio.gather(*(seat.fly(FleeingPilot()) for seat in seats))
        assert await watcher.ended() == result


async def test_an_access_token_gives_its_name(tmp_path):
    token = AccessFile(tmp_path / ACCESS_FILE).add("ann")
    async with running(Settings(port=0, data=tmp_path, log=False)) as server:
        async with connect(server.url, token=token) as client:
            assert (client.welcome.name, client.welcome.verified) == ("ann", True)
        with pytest.raises(Refusal, match="token"):
            async with connect(server.url, token="guess"):
                pass


@pytest.mark.slow
async def test_a_private_authority_is_trusted_only_when_named(tmp_path, monkeypatch):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    arguments = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *arguments.split(), "-keyout", key, "-out", cert]
    await asyncio.to_thread(subprocess.run, command, check=True)
    async with running(Settings(port=0, tls_cert=cert, tls_key=key, log=False)) as server:

        async def play(**options):
            async with connect(server.url, **options) as client:
                seats = await start_duel(client)
                result, _ = await asyncio.gather(*(seat.fly(FleeingPilot()) for seat in seats))
                assert (await client.replay(seats[0].match)).result == result

        with pytest.raises(Disconnected, match="SSL_CERT_FILE"):
            await play()
        with pytest.raises(FurballError, match="cannot read certificates"):
            await play(ca=tmp_path / "lost.pem")
        await play(ca=cert)
        monkeypatch.setenv("SSL_CERT_FILE", str(cert))
        await play()


async def test_a_guests_key_finds_and_resumes_a_private_match_with_the_hosts_powers(server):
    async with connect(server.url) as first:
        match = (await first.create("duel", private=True)).match
        await (await first.join(match, "blue-1")).move("red-1")
    async with connect(server.url, key=first.key) as again, connect(server.url) as stranger:
        assert await stranger.matches(mine=True) == []
        assert [(info.match, info.mine.seats) for info in await again.matches(mine=True)] == [
            (match, ["red-1"])
        ]
        seat = await again.resume(match)
        assert (seat.name, seat.hosting) == ("red-1", True)
        await again.start(match)
        assert (await anext(seat.views())).turn == 1
