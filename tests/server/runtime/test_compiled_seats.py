"""Hosted scripts and policies fly on the censored record, and give the orders that they give from views."""

from itertools import cycle

from furball import Game, Replay, load_scenario
from furball.dice_secret import commitment
from furball_agents import load_pilot
from furball_agents.pilots.neural.forward_batch import ForwardBatch
from furball_agents.pilots.neural.saved_policy import TRAINED, TRAINED_PATH
from furball_agents.sim.run_match import play_match
from furball_server.effects import OrderRequest
from furball_server.runtime.compiled_seats import BATCH_ROWS, PolicySeats
from furball_server.scheduler import Scheduler, Share
from tests.server.sockets import raw_client, running_server, until

SPECS = {"trained": "trained", "file": str(TRAINED_PATH)} | {n: n for n in ("tactician", "pursuit", "random")}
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
