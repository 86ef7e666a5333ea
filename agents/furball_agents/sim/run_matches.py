"""Many matches of one lineup, by the quickest way that gives what `play_match` would."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from furball import Game, Scenario
from furball.convert.words import code_of
from furball.rules.codes import NONE, Reason
from furball.rules.record import new_records
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.neural.saved_policy import SavedPolicy
from furball_agents.scripted.batch import Ending, play_scripted
from furball_agents.pilots.scripted.pilots import script_of
from furball_agents.pilots.scripted.scripts import Script
from furball_agents.sim.run_match import play_match

if TYPE_CHECKING:
    from furball_agents.pilots.neural.network import Network

BATCH_MATCHES = 512


def play_matches(
    scenario: Scenario,
    pilots: Mapping[str, PilotFactory],
    secrets: Sequence[bytes],
    batch_matches: int = BATCH_MATCHES,
) -> Any:
    """An `Ending` for each secret, with a pilot for each seat. Scripts and policies fly in the core."""
    factories = [pilots[seat] for seat in scenario.seats]
    scripts = [script_of(factory) for factory in factories]
    networks = {seat: pilot.network for seat, pilot in enumerate(factories) if isinstance(pilot, SavedPolicy)}
    if scripts.count(Script.UNSCRIPTED) > len(networks):
        return _play_singly(scenario, pilots, secrets)
    if not networks:
        return play_scripted(scenario, scripts, secrets)
    endings = new_records(Ending, len(secrets))
    for first in range(0, len(secrets), batch_matches):
        batch = slice(first, first + batch_matches)
        endings[batch] = _play_together(scenario, scripts, networks, secrets[batch])
    return endings


def _play_singly(scenario: Scenario, pilots: Mapping[str, PilotFactory], secrets: Sequence[bytes]) -> Any:
    endings, teams = new_records(Ending, len(secrets)), [team.name for team in scenario.teams]
    for ending, secret in zip(endings, secrets, strict=True):
        result = play_match(Game(scenario, secret=secret), pilots)
        ending["winner"] = NONE if result.winner is None else teams.index(result.winner)
        ending["reason"], ending["turns"] = code_of(Reason, result.reason), result.turns
    return endings


def _play_together(
    scenario: Scenario, scripts: Sequence[Script], networks: Mapping[int, "Network"], secrets: Sequence[bytes]
) -> Any:
    from furball_agents.sim.batch import Wave

    count = len(secrets)
    wave = Wave(
        [scenario], np.zeros(count, np.int64), np.array([scripts] * count, np.int64), b"".join(secrets)
    )
    flies = {
        network: np.array([networks.get(seat) is network for seat in range(len(scripts))])
        for network in networks.values()
    }
    while len(wave.calls):
        logits = np.empty(wave.masks.shape)
        for network, seats in flies.items():
            rows = seats[wave.calls["seat"]]
            logits[rows] = network(wave.observations[rows])
        wave.answer(logits)
    return wave.endings()
