"""The balance report: whether each scenario is a fair fight that ends, and whether dodging it pays."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from furball import Scenario
from furball.convert.words import words
from furball.rules.codes import NONE, EventKind, Reason
from furball.rules.record import new_records
from furball_agents.scripted.batch import Tally, play_scripted
from furball_agents.pilots.scripted.scripts import Script

RIVALS = (Script.PURSUIT, Script.SLOW_TACTICIAN, Script.SITTER, Script.RUNNER, Script.HOVERER)


class Speeds(Struct):
    """Means, in points, over one team's aircraft of one card."""

    team: str
    card: str
    min_speed: int
    top_speed: int
    flown: int
    firing: int


class Balance(Struct):
    """Shares are of all matches. A draw scores a half."""

    wins: dict[str, float]
    draws: float
    reasons: dict[str, float]
    median_turns: int
    speeds: list[Speeds]
    events: dict[str, int]
    rival_scores: dict[str, dict[str, float]]  # each rival's score against the tactician, on each team


def measure_balance(scenario: Scenario, secrets: Sequence[bytes]) -> Balance:
    """One match for each secret with the tactician in every seat, and as many for each rival on each team."""
    tallies = new_records(Tally, 1)
    endings = play_scripted(scenario, [Script.TACTICIAN] * len(scenario.seats), secrets, tallies)
    reasons = {word: _share(endings["reason"] == code) for code, word in words(Reason).items() if code}
    return Balance(
        wins={team.name: _share(endings["winner"] == index) for index, team in enumerate(scenario.teams)},
        draws=_share(endings["winner"] == NONE),
        reasons=reasons,
        median_turns=int(np.median(endings["turns"])),
        speeds=_speeds(scenario, tallies[0]),
        events={word: int(tallies[0]["events"][code]) for code, word in words(EventKind).items()},
        rival_scores={words(Script)[rival]: rival_scores(scenario, rival, secrets) for rival in RIVALS},
    )


def rival_scores(scenario: Scenario, rival: Script, secrets: Sequence[bytes]) -> dict[str, float]:
    """Only in a scenario of two teams, since with more a score of a half means nothing."""
    scores = {}
    for index, team in enumerate(scenario.teams):
        if team.seats and len(scenario.teams) == 2:
            scripts = [rival if seat in team.seats else Script.TACTICIAN for seat in scenario.seats]
            winners = play_scripted(scenario, scripts, secrets)["winner"]
            scores[team.name] = _share(winners == index) + _share(winners == NONE) / 2
    return scores


def _share(matches: Any) -> float:
    return float(np.mean(matches))


def _speeds(scenario: Scenario, tally: Any) -> list[Speeds]:
    kinds = [
        (team.name, entry.card)
        for team in scenario.teams
        for entry in team.aircraft
        for _ in range(entry.count)
    ]
    speeds = []
    for team, card_id in Counter(kinds):
        seats = [seat for seat, kind in enumerate(kinds) if kind == (team, card_id)]
        card = scenario.cards.aircraft[card_id]
        flown = tally["speed_sum"][seats].sum() / max(tally["turns"][seats].sum(), 1)
        firing = tally["burst_speed_sum"][seats].sum() / max(tally["bursts"][seats].sum(), 1)
        speeds.append(Speeds(team, card_id, card.min_speed, card.top_speed, round(flown), round(firing)))
    return speeds
