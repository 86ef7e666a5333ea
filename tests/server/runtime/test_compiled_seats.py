"""Hosted scripts and policies fly on the censored record, and give the orders that they give from views."""

import json
from itertools import cycle

from furball import Game, Replay, load_scenario
from furball.dice_secret import commitment
from furball.game import straight_on
from furball_agents import load_pilot
from furball_agents.pilots.neural.forward_batch import ForwardBatch
from furball_agents.pilots.neural.saved_policy import TRAINED, TRAINED_PATH
from furball_agents.sim.run_match import play_match
from furball_server.effects import OrderRequest
from furball_server.runtime.compiled_seats import BATCH_ROWS, PolicySeats
from furball_server.scheduler import Scheduler, Share
from tests.server.sockets import raw_client, running_server, token, until

SPECS = {"trained": "trained", "file": str(TRAINED_PATH)} | {
    n: n for n in ("champion", "tactician", "pursuit", "random")
}
SCENARIOS = ("dogfight", "jets", "strafe", "furball")


async def test_hosted_pilots_give_the_orders_that_they_give_in_a_local_match():
    factories = {name: load_pilot(spec) for name, spec in SPECS.items()}
    async with running_server({"file": factories["file"]}, turn_seconds=0) as server:
        lobby, hosted = server.runtime.lobby, []
        async with raw_client(server) as creator:
            for name in SCENARIOS:
                scenario = load_scenario(name)
                fill = dict(zip(scenario.seats, cycle(SPECS), strict=False))
                created = await creator.ask("create", "created", scenario=name, fill=fill)
                hosted.append((scenario, fill, created))
            for *_, created in hosted:
                await creator.send("start", match=created["match"], token=created["token"])
            await until(lambda: not lobby.matches)
        replays = [Replay(lobby.replay(created["match"], None)) for *_, created in hosted]
    for seed, ((scenario, fill, created), replay) in enumerate(zip(hosted, replays, strict=True), 1):
        game, local = Game(scenario, seed), []
        assert created["commitment"] == commitment(game.secret)
        result = play_match(game, {seat: factories[name] for seat, name in fill.items()}, local.append)
        assert [replay.orders(turn) for turn in range(1, result.turns + 1)] == local


async def answers_to(requests, shares):
    answered = []
    seats = PolicySeats(TRAINED.network, Scheduler(lambda: None), answered.append)
    for request, share in zip(requests, shares, strict=True):
        seats.add(request, share)
    await until(lambda: sum(map(len, answered)) == len(requests))
    return answered


def requests_of(matches):
    games = [Game(load_scenario("duel"), seed) for seed in range(matches)]
    return [
        OrderRequest(str(number), seat, "trained", game.pilot_seed(seat), 1, game)
        for number, game in enumerate(games)
        for seat in game.seats
    ]


async def test_the_seats_of_all_ready_matches_share_forward_passes_and_each_client_pays(monkeypatch):
    sizes, sample = [], ForwardBatch.sample
    monkeypatch.setattr(ForwardBatch, "sample", lambda batch, rows: (sizes.append(rows), sample(batch, rows)))
    requests = requests_of(BATCH_ROWS // 2 + 3)
    shares = {request.match: Share() for request in requests}
    answered = await answers_to(requests, [shares[request.match] for request in requests])
    assert sizes == [BATCH_ROWS, 6]
    assert all(len({request.match for request, _ in answers}) == 1 for answers in answered)
    assert all(share.used_seconds > 0 for share in shares.values())
    for request, order in (answer for answers in answered for answer in answers):
        pilot = TRAINED()
        pilot.start(request.seat, request.seed)
        assert order == pilot.order(request.game.view(request.seat))


async def test_a_pass_that_fails_is_each_of_its_seats_answer(monkeypatch):
    monkeypatch.setattr(ForwardBatch, "sample", lambda *_: 1 / 0)
    (answers,) = await answers_to(requests_of(1), [Share()] * 2)
    assert [type(answer) for _, answer in answers] == [ZeroDivisionError] * 2


async def test_a_seat_whose_turn_has_passed_gets_no_answer():
    answered, requests = [], requests_of(2)
    seats = PolicySeats(TRAINED.network, Scheduler(lambda: None), answered.extend)
    for request in requests:
        seats.add(request, Share())
    play_match(requests[0].game, dict.fromkeys(requests[0].game.seats, TRAINED))
    await until(lambda: answered)
    assert [request for request, _ in answered] == requests[2:]


async def test_a_frame_of_late_orders_that_asks_pilots_about_two_turns_does_not_stall_the_match():
    late = ("blue-1", "blue-2")
    async with running_server(default_pilot="pursuit") as server, raw_client(server) as player:
        created = await player.ask("create", "created", scenario="dogfight", turn_seconds=3600)
        match = created["match"]
        for seat in late:
            await player.ask("join", "seated", match=match, seat=seat, token=token(seat))
        await player.ask("start", "started", match=match, token=created["token"], id="start")
        live = server.runtime.lobby.matches[match]
        await until(lambda: len(live.turn.pilot_orders) == 2)
        live.turn.deadline = server.runtime.clock.now()  # and the frame is handled before the alarm
        # The first order hands the other seat to its pilot, and the second takes it back and ends the turn.
        orders = {seat: straight_on(live.game.view(seat)).to_data() for seat in late}
        frame = [{"type": "order", "match": match, "seat": s, "turn": 1, "order": orders[s]} for s in late]
        server.runtime.scheduler.may_go_on = lambda: True
        await player.ws.send(json.dumps(frame))
        await until(lambda: live.turn.number == 2 and len(live.turn.pilot_orders) == 2)
