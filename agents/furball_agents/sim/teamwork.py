"""Measuring a team's wingmen: how near their leader they fly, how often it survives, and if they obey."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any, cast

import numpy as np
from msgspec import Struct

from furball import Game, Order, PilotError, Scenario
from furball.command import KINDS, NO_COMMAND, Kind
from furball.convert.censored_battle import CensoredBattle
from furball.convert.commands import unit_id
from furball.limits import CM_PER_M, MAX_AIRCRAFT
from furball.rules.enums import NONE, CommandKind, code_of
from furball_agents.encoding.arrays import assignment_of
from furball_agents.encoding.obedience import range_between
from furball_agents.encoding.observations import FAR_CM
from furball_agents.pilots.driver import MatchPilots
from furball_agents.pilots.registry import PilotFactory
from furball_agents.sim.evaluate import lineups_by_team, score_interval, wilson_interval

SETTLING_TURNS = 2  # a wingman is judged from the third turn of a command
FORMED_UP_WITHIN_CM = 200 * CM_PER_M


class Share(Struct):
    share: float
    interval: tuple[float, float]  # 95%


class CommandReport(Struct):
    """The matches in which the leader gave one command. A figure is None if no turn counted toward it."""

    matches: int
    score: Share
    leader_survival: Share
    median_separation_m: float | None
    obedience: Share | None
    turns_judged: int


@dataclass
class MatchTeamwork:
    score: float = 0.0
    has_leader_survived: bool = False
    separations_cm: list[int] = field(default_factory=list)
    obeyed: list[bool] = field(default_factory=list)  # for each turn of each wingman that was judged


def measure_teamwork(
    scenario: Scenario,
    pilot: str,
    opponent: str,
    matches: int,
    seed: int,
    on_progress: Callable[[float], object] = lambda share: None,
) -> dict[str, CommandReport]:
    """Play the matches of `evaluate` once with no command and once under each, on every team with wingmen."""
    lineups = lineups_by_team(scenario, pilot, opponent)
    teams = [team for team in lineups if len(scenario.teams[team].seats) > 1]
    if not teams:
        raise PilotError(f"no team in {scenario.name} has two aircraft, so there is no teamwork to measure")
    seeds = math.ceil(matches / len(teams))
    played: dict[str, list[list[MatchTeamwork]]] = {kind: [] for kind in (NO_COMMAND, *KINDS)}
    for index in range(seeds):
        for kind, of_kind in played.items():
            of_kind.append([_play(Game(scenario, seed + index), team, lineups[team], kind) for team in teams])
        on_progress((index + 1) / seeds)
    return {kind: _report(by_seed) for kind, by_seed in played.items()}


def _play(game: Game, team: int, factories: Mapping[str, PilotFactory], kind: str) -> MatchTeamwork:
    """Play a match in which a team's first seat gives one kind of command."""
    pilots, found = MatchPilots(factories, game), MatchTeamwork()
    leader, *wingmen = game.scenario.teams[team].seats
    given_on = 1
    if kind not in (NO_COMMAND, "attack"):
        game.command(leader, cast(Kind, kind))
    while not game.result:
        orders = {leader: pilots.order(game, leader)} if leader in game.awaiting else {}
        if kind == "attack" and _renew_attack(game, leader, orders.get(leader)):
            given_on = game.turn
        orders |= {seat: pilots.order(game, seat) for seat in game.awaiting if seat != leader}
        judged = wingmen if game.turn >= given_on + SETTLING_TURNS else []
        asked = {seat: assignment_of(game.censored(seat)) for seat in judged if seat in orders}
        game.step(orders)
        for seat, before in asked.items():
            battle = game.censored(seat)
            if (range_cm := range_between(battle.seen, battle.seat, game.seats.index(leader))) != NONE:
                found.separations_cm.append(range_cm)
            is_in_force = kind != NO_COMMAND and before["kind"] == code_of(CommandKind, kind)
            if is_in_force and (obeyed := _has_obeyed(battle, before, orders[seat])) is not None:
                found.obeyed.append(obeyed)
    pilots.finish(result := game.result)
    found.score = 0.5 if result.winner is None else float(result.winner == game.teams[team])
    found.has_leader_survived = not game.view(leader).me.lost
    return found


def _renew_attack(game: Game, leader: str, order: Order | None) -> bool:
    """Send the team at the leader's target, unless its last one is still there. Say whether it was sent."""
    if order is None or (target := order.strafe or order.target) is None:
        return False
    view = game.view(leader)
    still_there = {*view.enemies, *(name for name, unit in view.ground.items() if not unit.lost)}
    wingmen = [one for one in view.aircraft.values() if one.team == view.team and one is not view.me]
    commands = [wingman.command for wingman in wingmen if not wingman.lost]
    if all(command and command.target in still_there for command in commands):
        return False
    return bool(game.command(leader, "attack", target=target))


def _has_obeyed(battle: CensoredBattle, before: Any, order: Order) -> bool | None:
    """Say whether the turn just played obeyed the command. Return None if there was nothing to obey."""
    after = assignment_of(battle)
    if before["kind"] == CommandKind.BREAK_OFF:
        return bool(order.defensive or after["enemy_cm"] > before["enemy_cm"] or after["enemy_cm"] == FAR_CM)
    if before["kind"] == CommandKind.FORM_UP and after["leader_cm"] != NONE:
        return bool(after["leader_cm"] <= FORMED_UP_WITHIN_CM)
    if before["target"] == NONE:
        return None
    target = unit_id(before["target"], battle.units)
    if before["target"] >= MAX_AIRCRAFT:  # an order names a ground unit only on the turn that strafes it
        return None if order.strafe is None else order.strafe == target
    return order.target == target


def _report(by_seed: list[list[MatchTeamwork]]) -> CommandReport:
    def share_of(values: list[list[float]]) -> Share:
        return Share(float(np.mean(values)), score_interval(np.array(values, np.float64)))

    matches = [match for row in by_seed for match in row]
    separations = [one for match in matches for one in match.separations_cm]
    obeyed = np.array([(sum(match.obeyed), len(match.obeyed)) for match in matches])
    return CommandReport(
        matches=len(matches),
        score=share_of([[match.score for match in row] for row in by_seed]),
        leader_survival=share_of([[match.has_leader_survived for match in row] for row in by_seed]),
        median_separation_m=median(separations) / CM_PER_M if separations else None,
        obedience=_share_of_turns(*obeyed.T) if obeyed[:, 1].any() else None,
        turns_judged=int(obeyed[:, 1].sum()),
    )


def _share_of_turns(obeyed: Any, judged: Any) -> Share:
    """Return the share of all turns, from each match's counts. One match's turns are not independent."""
    share, trials = float(obeyed.sum() / judged.sum()), float(judged.sum())
    if variance := float(np.square(obeyed - share * judged).sum()) / trials**2:
        trials = min(trials, share * (1 - share) / variance)
    return Share(share, wilson_interval(share, trials))
