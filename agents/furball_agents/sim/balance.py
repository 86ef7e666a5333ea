"""The balance report: whether a scenario is a fair fight that ends, and whether avoiding the fight pays."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from furball import Scenario
from furball.rules.enums import NONE, EndReason, EventKind, words
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.run_match import play_and_count_events, play_scripted

RIVALS = (ScriptId.PURSUIT, ScriptId.SLOW_TACTICIAN, ScriptId.SITTER, ScriptId.RUNNER, ScriptId.HOVERER)


class MeanSpeeds(Struct):
    """The mean speeds, in points, of one team's aircraft of one card: in all flight, and when firing."""

    team: str
    card: str
    min_speed: int
    top_speed: int
    flown: int
    firing: int


class BalanceReport(Struct):
    """How one scenario plays out. Shares are of all matches, and a draw scores a half."""

    wins: dict[str, float]
    draws: float
    reasons: dict[str, float]
    median_turns: int
    speeds: list[MeanSpeeds]
    events: dict[str, int]
    rival_scores: dict[str, dict[str, float]]  # each rival's score against the tactician, on each team


def measure_balance(scenario: Scenario, secrets: Sequence[bytes]) -> BalanceReport:
    """Play each secret with the tactician in every seat, and again with each rival on each team."""
    endings, counts = play_and_count_events(scenario, [ScriptId.TACTICIAN] * len(scenario.seats), secrets)
    reasons = {word: _share(endings["reason"] == code) for code, word in words(EndReason).items() if code}
    return BalanceReport(
        wins={team.name: _share(endings["winner"] == index) for index, team in enumerate(scenario.teams)},
        draws=_share(endings["winner"] == NONE),
        reasons=reasons,
        median_turns=int(np.median(endings["turns"])),
        speeds=_speeds(scenario, counts),
        events={word: int(counts["events"][code]) for code, word in words(EventKind).items()},
        rival_scores={words(ScriptId)[rival]: rival_scores(scenario, rival, secrets) for rival in RIVALS},
    )


def rival_scores(scenario: Scenario, rival: ScriptId, secrets: Sequence[bytes]) -> dict[str, float]:
    """Return a rival's score against the tactician on each team.

    It is empty for more than two teams, where a half is no longer an even score.
    """
    scores = {}
    for index, team in enumerate(scenario.teams):
        if team.seats and len(scenario.teams) == 2:
            scripts = [rival if seat in team.seats else ScriptId.TACTICIAN for seat in scenario.seats]
            winners = play_scripted(scenario, scripts, secrets)["winner"]
            scores[team.name] = _share(winners == index) + _share(winners == NONE) / 2
    return scores


def _share(matches: Any) -> float:
    return float(np.mean(matches))


def _speeds(scenario: Scenario, counts: Any) -> list[MeanSpeeds]:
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
        flown = counts["speed_sum"][seats].sum() / max(counts["turns"][seats].sum(), 1)
        firing = counts["burst_speed_sum"][seats].sum() / max(counts["bursts"][seats].sum(), 1)
        speeds.append(MeanSpeeds(team, card_id, card.min_speed, card.top_speed, round(flown), round(firing)))
    return speeds
