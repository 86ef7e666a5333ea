"""Summaries of tournaments that were never flown."""

import numpy as np

from furball import load_scenario
from furball_agents.reports import Broken, Contender, Pairing, SampleGame, Summary, Trouble
from tests.agents.ratings.simulated import Weather, field, tournament


def summary_of(names, pairs=20, scenarios=("duel",), troubled=False):
    random = np.random.default_rng(3)
    truth = field(random, len(names), spread=220)
    pairings = [
        Pairing(first=first, second=second, scenario=scenario, pairs=played, reasons=_reasons(played.games))
        for scenario in range(len(scenarios))
        for (first, second), played in tournament(random, truth, pairs, Weather(draws=0.15)).items()
    ]
    summary = Summary(
        scenarios=[load_scenario(name) for name in scenarios],
        contenders=[Contender(pilot=f"bots/{name}", name=name) for name in names],
        pairings=pairings,
        samples=[_sample(index, pairing) for index, pairing in enumerate(pairings[:60])],
        seed=str(2**100),
        replay_command="furball tournament replay results GAME",
    )
    if troubled:
        summary.contenders[0].faults, summary.contenders[0].forfeits = {"timeout": 4, "crash": 1}, 1
        stderr = f"Traceback (most recent call last):\n\tKeyError: {names[0]}"
        summary.samples[0].troubles = [
            Trouble(contender=0, faults=[f"turn 3: {names[0]} crashed"], stderr=stderr)
        ]
        summary.broken = [Broken(pilot=f"old/{names[0]}", error=f"its build failed\nerror: {names[0]}")]
    return summary


def _reasons(games):
    return {"elimination": games.wins + games.losses, "turn-limit": games.draws}


def _sample(index, pairing):
    sides = [pairing.first, pairing.second]
    winner = [*sides, None][index % 3]
    return SampleGame(
        id=f"1-{index}",
        scenario=pairing.scenario,
        sides=sides,
        winner=winner,
        reason="elimination",
        turns=9 + index,
    )
