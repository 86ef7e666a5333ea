"""Totals and reports of simulated tournaments."""

from pathlib import Path

import numpy as np

from furball import load_scenario
from furball_agents.ratings import GamePairCounts
from furball_agents.tournament.records import BrokenEntrant
from furball_agents.tournament.report.model import (
    EntrantTotals,
    PairingTotals,
    SampleFaults,
    SampleGame,
    TournamentTotals,
    make_report,
)
from tests.agents.ratings.simulated import GameModel, random_ratings, tournament

GOLDEN = Path(__file__).parents[2] / "reports/golden"


def simulated_totals(names, pairs=20, scenarios=("duel",), with_faults=False):
    """With faults, the first entrant has made some, and one more entrant is broken."""
    random = np.random.default_rng(3)
    truth = random_ratings(random, len(names), spread=220)
    pairings = [
        PairingTotals(
            first=first, second=second, scenario=scenario, pairs=played, reasons=_reasons(played.games)
        )
        for scenario in range(len(scenarios))
        for (first, second), played in tournament(random, truth, pairs, GameModel(draws=0.15)).items()
    ]
    totals = TournamentTotals(
        scenarios=[load_scenario(name) for name in scenarios],
        entrants=[EntrantTotals(pilot=f"bots/{name}", name=name) for name in names],
        pairings=pairings,
        seed=str(2**100),
    )
    if with_faults:
        totals.entrants[0].faults, totals.entrants[0].forfeits = {"timeout": 4, "crash": 1}, 1
        totals.broken = [BrokenEntrant(pilot=f"old/{names[0]}", error=f"its build failed\nerror: {names[0]}")]
    return totals


def report_with_samples(totals):
    """The report, with a sample game for each pairing."""
    names = [entrant.name for entrant in totals.entrants]
    samples = [_sample(index, pairing, names) for index, pairing in enumerate(totals.pairings[:60])]
    if totals.entrants[0].faults:
        stderr = f"Traceback (most recent call last):\n\tKeyError: {names[0]}"
        samples[0].incidents = [
            SampleFaults(name=names[0], faults=[f"turn 3: {names[0]} crashed"], stderr=stderr)
        ]
    return make_report(totals, samples, "furball tournament replay results GAME")


def _reasons(games):
    return {"elimination": games.wins + games.losses, "turn-limit": games.draws}


def _sample(index, pairing, names):
    sides = [names[pairing.first], names[pairing.second]]
    return SampleGame(
        id=f"1-{index}",
        scenario=pairing.scenario,
        sides=sides,
        winner=[*sides, None][index % 3],
        reason="elimination",
        turns=9 + index,
        incidents=[],
    )


def small_totals():
    return TournamentTotals(
        scenarios=[load_scenario("duel"), load_scenario("jets")],
        entrants=[
            EntrantTotals(pilot="weak.py:Bot", name="weak"),
            EntrantTotals(pilot="bots/ace", name="ace"),
        ],
        pairings=[
            PairingTotals(
                first=0,
                second=1,
                scenario=0,
                pairs=GamePairCounts(two_losses=3, draw_and_loss=1),
                reasons={"zone": 8},
            ),
            PairingTotals(
                first=1,
                second=0,
                scenario=1,
                pairs=GamePairCounts(win_and_loss=1),
                reasons={"zone": 1, "forfeit": 1},
            ),
        ],
    )
