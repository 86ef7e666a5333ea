"""`furball serve` as a process."""

import asyncio
import json
import socket
import sys
from subprocess import PIPE

from websockets.asyncio.client import connect as open_socket

from furball import Game, View, load_scenario
from furball.dice_secret import commitment
from furball.pilot import start_pilot
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_cli import main
from furball_clients import connect


def pursuit(seat, seed):
    pilot = BUILT_IN_PILOTS["pursuit"].factory()
    start_pilot(pilot, seat, seed)
    return pilot


async def fly(seat):
    """Every turn's view, as the client patched it together."""
    pilot, views = pursuit(seat.name, seat.seed), {}
    async for view in seat.views():
        views[view.turn] = view
        if seat.name in view.awaiting:
            await seat.order(pilot.order(view))
    return views


def replayed(secret):
    """What each seat should have seen, from a game that never touched the server."""
    game = Game(load_scenario("dogfight"), secret=secret)
    pilots = {seat: pursuit(seat, game.pilot_seed(seat)) for seat in game.seats}
    views = {seat: {} for seat in game.seats}
    while True:
        for seat in game.seats:
            views[seat][game.turn] = game.view(seat)
        if game.result:
            return views, game.result
        game.step({seat: pilots[seat].order(game.view(seat)) for seat in game.awaiting})


async def fresh_snapshot(url, seat):
    async with open_socket(url, proxy=None) as ws:
        await ws.send(
            json.dumps({"type": "resume", "match": seat.match, "seat": seat.name, "token": seat.token})
        )
        _, snapshot, result = [json.loads(await ws.recv()) for _ in range(3)]
    return View.from_data(snapshot["view"], snapshot["events"]), bytes.fromhex(result["secret"])


async def test_two_clients_and_two_pilots_fly_a_dogfight_and_see_what_the_server_sees(tmp_path):
    log_path = tmp_path / "log"
    with log_path.open("w") as log:
        command = [sys.executable, "-m", "furball_cli", "serve", "--port", "0"]
        process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=log)
    try:
        url = (await process.stdout.readline()).decode().split()[-1]
        assert url.startswith("ws://127.0.0.1:")
        async with connect(url, codec="msgpack") as ann, connect(url, codec="json") as bob:
            created = await ann.create("dogfight", fill="pursuit", turn_seconds=0)
            seats = [await ann.join(created.match, "blue-1"), await bob.join(created.match, "red-1")]
            await ann.start(created)
            seen = await asyncio.gather(*map(fly, seats))
        snapshots = [await fresh_snapshot(url, seat) for seat in seats]
    finally:
        process.terminate()
        status = await process.wait()

    secret = snapshots[0][1]
    expected, result = replayed(secret)
    assert commitment(secret) == created.commitment
    for seat, views, (snapshot, _) in zip(seats, seen, snapshots, strict=True):
        assert views == expected[seat.name]
        assert (seat.view, seat.result) == (snapshot, result)
    assert status == 0
    text = log_path.read_text()
    lines = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
    taken = [(line["match"], line["seat"]) for line in lines if line["event"] == "seat taken"]
    assert taken == [(created.match, "blue-1"), (created.match, "red-1")]
    assert [word for word in (created.token, seats[0].token, secret.hex(), "failed") if word in text] == []


def test_a_busy_port_is_one_clear_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 2
    assert (
        capsys.readouterr().err
        == f"furball: cannot listen on 127.0.0.1 port {port}: address already in use\n"
    )
