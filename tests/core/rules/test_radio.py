"""Commands reach the team alone, say why they cannot be obeyed, and change nothing else."""

import json
import pickle
import random

import msgspec
import pytest

from furball import CommandView, Game, IllegalCommand, MatchOver, UnknownSeat
from furball.jit.uncompiled import run_uncompiled
from furball.patch import apply_patch
from furball.rules.enums import NONE, CommandKind, LossCause
from furball.rules.radio import attacker_of, command_in_force
from tests.core.random_matches import give_random_commands, random_order, random_scenario, sent_to
from tests.core.rules.staged_match import BLIND, FOE, ME, Match, card, far, ground, missile, plane

WINGMAN = "blue-2"


def flight(wingman=None, **options):
    enemies = [far(), far(), ground(y=9000), ground(y=9000, cover="full")]
    return Match([plane(), plane(wingman), plane()], enemies, missiles={"dart": missile()}, **options)


def in_force(match):
    seen = match.game.censored(WINGMAN).seen
    return run_uncompiled(lambda battles: command_in_force(battles[0], battles[0].aircraft[1]), seen)


def test_a_command_is_in_the_view_at_once_and_stands_until_it_is_replaced():
    match = flight()
    assert (match[WINGMAN].command, in_force(match)) == (None, CommandKind.NO_COMMAND)
    assert match.game.command(ME, "attack", target=FOE) == [WINGMAN, "blue-3"]
    attack = CommandView(kind="attack", leader=ME, target=FOE, turn=1)
    assert match.game.commands_given() == {WINGMAN: attack, "blue-3": attack}
    match.play()
    assert match.game.command("blue-3", "form-up", WINGMAN) == [WINGMAN]
    form_up = CommandView(kind="form-up", leader="blue-3", turn=2)
    assert [match[seat].command for seat in (ME, WINGMAN, "blue-3")] == [None, form_up, attack]
    assert in_force(match) == CommandKind.FORM_UP
    copy = pickle.loads(pickle.dumps(match.game))
    assert copy.commands_given() == {WINGMAN: form_up}
    assert copy.commands_given(last_turn=True) == {WINGMAN: attack, "blue-3": attack}


@pytest.mark.parametrize(
    ("kind", "target", "unit", "condition", "why"),
    [
        ("form-up", None, WINGMAN, {"lost": LossCause.DESTROYED}, "lost"),
        ("form-up", None, WINGMAN, {"blackout_turns": 2}, "no-control"),
        ("break-off", None, WINGMAN, {"stalled": True}, "no-control"),
        ("break-off", None, ME, {"lost": LossCause.DESTROYED}, "leader-lost"),
        ("engage", None, ME, {"lost": LossCause.DESTROYED}, None),
        ("attack", FOE, FOE, {"lost": LossCause.DESTROYED}, "target-lost"),
        ("attack", FOE, FOE, {"lost": LossCause.DESTROYED, "seen_by": 0b10}, "target-unspotted"),
        ("attack", "red-g1", "red-g1", {"lost": LossCause.DESTROYED}, "target-lost"),
        ("attack", "red-g2", ME, {}, "target-in-cover"),
        ("attack", "red-g1", ME, {}, None),
        ("attack", "red-g1", WINGMAN, {"rounds": [9]}, "no-ammunition"),
        ("attack", FOE, WINGMAN, {"rounds": [9]}, None),
        ("attack", FOE, WINGMAN, {"rounds": [9], "missiles": [0]}, "no-ammunition"),
        ("cover", None, WINGMAN, {"rounds": [9], "missiles": [0]}, "no-ammunition"),
        ("form-up", None, WINGMAN, {"rounds": [9], "missiles": [0]}, None),
    ],
)
def test_a_wingman_that_cannot_obey_says_why_and_engages_freely(kind, target, unit, condition, why):
    match = flight(card(missiles={"dart": 1}))
    match.game.command(ME, kind, target=target)
    match.stage(unit, **condition)
    assert match[WINGMAN].command.unable == why
    assert in_force(match) == CommandKind["ENGAGE" if why else kind.upper().replace("-", "_")]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["dance"], "the choices are attack, cover, form-up, engage, break-off"),
        (["cover", 2], "malformed command"),
        (["cover", object()], "malformed command"),
        (["cover", ME], "'blue-1' is not a teammate of blue-1: the choices are blue-2$"),
        (["cover", FOE], "'red-1' is not a teammate"),
        (["cover", "blue-3"], "'blue-3' is lost"),
        (["cover", None, FOE], "only attack takes a target"),
        (["attack"], "attack needs a target"),
        (["attack", None, WINGMAN], "'blue-2' is not an enemy"),
        (["attack", None, "nobody"], "'nobody' is not an enemy"),
    ],
)
def test_a_wrong_command_is_refused_and_changes_nothing(command, message):
    match = flight().stage("blue-3", lost=LossCause.DESTROYED)
    with pytest.raises(IllegalCommand, match=message):
        match.game.command(ME, *command)
    assert match.game.commands_given() == {}


def test_only_a_seat_in_the_fight_with_a_teammate_gives_commands():
    match = flight(turn_limit=1).stage(FOE, lost=LossCause.DESTROYED)
    with pytest.raises(IllegalCommand, match="red-1 is lost"):
        match.game.command(FOE, "cover")
    with pytest.raises(IllegalCommand, match="red-2 has no teammate in the fight"):
        match.game.command("red-2", "cover")
    with pytest.raises(UnknownSeat):
        match.game.command("nobody", "cover")
    match.play()
    with pytest.raises(MatchOver):
        match.game.command(ME, "cover")


def test_the_attacker_is_the_nearest_spotted_enemy_in_control_that_points_at_the_leader():
    def attacker(match):
        return run_uncompiled(lambda seen: attacker_of(seen[0], seen[0].aircraft[0]), match.game._battles)

    enemies = [plane(y=100), plane(y=-700), plane(y=-600), plane(y=-500), plane(y=-400)]
    match = Match([plane()], enemies, visibility=BLIND)
    for number in range(1, 6):
        match.seen_by(f"red-{number}", "blue")
    assert attacker(match) == 5
    assert attacker(match.seen_by("red-5")) == 4
    assert attacker(match.stage("red-4", stalled=True)) == 3
    assert attacker(match.stage("red-3", facing=2)) == NONE


@pytest.mark.parametrize("seed", range(8))
def test_in_random_matches_commands_reach_their_team_by_any_way_and_change_nothing_else(seed):
    rng = random.Random(seed)
    game = Game(random_scenario(rng), seed)
    silent, commanded = game.copy(), set()
    while game.result is None:
        held = [(team, game.view_data(team)) for team in game.teams]
        for wingmen in give_random_commands(game, rng):
            team = game.team_of(wingmen[0])
            commanded.add(team)
            held.append((team, game.view_data(team)))
            view = game.view(wingmen[0])
            assert Game.from_view(view).view(wingmen[0]).aircraft == view.aircraft
        orders = {seat: random_order(game.view(seat), rng) for seat in game.awaiting}
        game.step(orders)
        silent.step(orders)
        for team, old in held:
            assert apply_patch(old, json.loads(bytes(game.encoded_patch(team, "json")))) == game.view_data(
                team
            )
            assert msgspec.json.decode(game.encoded_patch(team, "json")) == msgspec.msgpack.decode(
                game.encoded_patch(team, "msgpack")
            )
        assert (game.heard_events(), game.result) == (silent.heard_events(), silent.result)
        for team in (*game.teams, None):
            assert (sent_to(game, team) == sent_to(silent, team)) == (team not in commanded)
            others = [one for one in game.view_data(team)["aircraft"].values() if one["team"] != team]
            assert not any("command" in one for one in others)
    assert commanded
