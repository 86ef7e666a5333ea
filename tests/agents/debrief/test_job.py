"""Whole debriefs. Nothing here depends on just what `champion` flies or predicts."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec.structs import astuple, replace

from furball import Game, Recorder, Replay, ReplayError, load_replay, load_scenario
from furball.debrief import Debrief
from furball_agents.debrief import DebriefJob, debrief_replay, grade_order
from furball_agents.debrief.chances import win_chances
from furball_agents.debrief.swings import measure_luck
from furball_agents.debrief.text import describe_debrief
from tests.core.replay.recorded_matches import DUEL, edited, entries_of, packed
from tests.core.rules.staged_match import FOE, ME, Match, fly, ground, plane, scenario, shoot

GOLDEN = Path(__file__).with_name("golden") / "debrief-1.json"


def recorded(game, *turns):
    recorder = Recorder(game)
    for orders in turns:
        recorder.play(dict(zip(game.seats, orders, strict=True)))
    return recorder


def short_duel(*turns, seed=1):
    game = Game(replace(load_scenario("duel"), turn_limit=len(turns)), seed)
    return Replay(recorded(game, *turns).to_bytes())


def checked(replay):
    """Debrief a replay, and check all that must hold of any debrief."""
    debrief = debrief_replay(replay)
    assert [turn.turn for turn in debrief.turns] == list(range(replay.turns + 1))
    for turn in debrief.turns:
        assert (
            sum(turn.win_chance.values()) == pytest.approx(1, abs=1e-9) and min(turn.win_chance.values()) >= 0
        )
    for before, turn in pairwise(debrief.turns):
        assert sum(swing.own_error + swing.enemy_error for swing in turn.swing.values()) == pytest.approx(
            0, abs=1e-3
        )
        for team, swing in turn.swing.items():
            own = sum(error for seat, error in turn.errors.items() if debrief.seats[seat].team == team)
            assert swing.own_error == pytest.approx(-own, abs=1e-9) and swing.enemy_error >= 0
            assert swing.total == pytest.approx(turn.win_chance[team] - before.win_chance[team], abs=1e-9)
            assert swing.total == pytest.approx(sum(astuple(swing)[1:]), abs=1e-9)
    for team, whole in debrief.teams.items():
        change = debrief.turns[-1].win_chance[team] - debrief.turns[0].win_chance[team]
        assert whole.flying + whole.luck + whole.swing.reassessment == pytest.approx(change, abs=1e-9)
    for seat, one in debrief.seats.items():
        errors = sorted((turn.errors[seat] for turn in debrief.turns if turn.errors.get(seat)), reverse=True)
        assert [grade.error for grade in one.key_turns] == errors[:3]
        assert all(grade.flown.order == replay.orders(grade.turn)[seat] for grade in one.key_turns)
    assert Debrief.from_json(debrief.to_json()) == debrief and describe_debrief(debrief)
    return debrief


@pytest.mark.parametrize(
    "name",
    [
        "duel-1",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("raid-1", "radio-2", "flown-again-3")),
    ],
)
def test_the_replays_of_every_release_are_debriefed(name):
    replay = load_replay(Path(DUEL).with_name(f"{name}.furball"))
    debrief = checked(replay)
    winner = replay.result.winner
    assert debrief.turns[-1].win_chance == {team: team == winner if winner else 0.5 for team in replay.teams}
    assert any("flown again" in note for note in debrief.notes) == (name == "flown-again-3")
    assert [set(turn.errors) for turn in debrief.turns[1:]] == [set(entry.orders) for entry in replay.entries]
    assert any("radio command" in note for note in debrief.notes) == (name == "radio-2")


def test_a_stored_debrief_opens_whole():
    stored = GOLDEN.read_bytes()
    assert msgspec.json.decode(Debrief.from_json(stored).to_json()) == msgspec.json.decode(stored)


@pytest.mark.parametrize(
    ("data", "why"), [(b'{"format": 99}', "has format 99"), (b'{"format": 1}', "damaged"), (b"{", "damaged")]
)
def test_a_debrief_that_cannot_be_read_says_why(data, why):
    with pytest.raises(ReplayError, match=why):
        Debrief.from_json(data)


@pytest.mark.parametrize(
    ("line", "field", "value", "why"),
    [(0, "rules_version", 0, "rules version 0"), (1, "orders", {}, "turn 1 differs")],
)
def test_a_replay_that_cannot_be_played_again_says_why(line, field, value, why):
    with pytest.raises(ReplayError, match=f"cannot be debriefed: .*{why}"):
        debrief_replay(Replay(edited(DUEL, line, field, value)))


def test_a_replay_that_goes_on_after_its_end_says_why():
    *entries, last, ending = entries_of(DUEL)
    extra = last | {"turn": (turns := last["turn"] + 1), "orders": {}}
    ending["result"]["turns"] = turns
    with pytest.raises(ReplayError):
        debrief_replay(Replay(packed([*entries, last, extra, ending])))


def test_slices_on_any_threads_give_the_same_debrief():
    replay = short_duel((shoot(60), shoot(60)), (shoot(30, 1), shoot(30)))
    job, progress = DebriefJob(replay), [0.0]
    while progress[-1] < 1:
        with ThreadPoolExecutor(1) as thread:
            debrief = thread.submit(job.advance).result()
        progress.append(job.progress)
        win_chances(Game(load_scenario("jets")))  # other work, between the slices
    assert len(progress) > 6 and progress == sorted(progress)
    assert debrief == job.advance() == debrief_replay(replay)


def test_a_grade_owes_nothing_to_the_enemy_order_the_dice_or_later_turns():
    blunder, grades = fly(95, 6), []
    start = replace(load_scenario("duel"), jitter_m=0, visibility=2)
    for seed, enemy_order in enumerate([shoot(100), fly(30, bail_out=True), fly(22, 3)]):
        game = Game(start, seed)
        view, recorder = game.view(ME), recorded(game, (blunder, enemy_order))
        data = recorder.to_bytes() if game.result else recorder.cut_short("abandoned")[1]
        grades += debrief_replay(Replay(data)).seats[ME].key_turns
    assert grades == [grade_order(view, blunder)] * 3


def test_bailing_out_is_blamed_on_the_order_and_not_on_luck():
    debrief = checked(short_duel((fly(30, bail_out=True), fly(30)), seed=2))
    whole = debrief.teams["blue"]
    assert whole.swing.own_error < -0.2
    assert whole.summary.startswith("Team blue lost by elimination. Its chance of winning began at")
    assert "in turn 1 fell for good" in whole.summary and "to 0% (blue-1 is lost" in whole.summary


def test_dice_luck_averages_zero_and_follows_the_dice():
    match = Match([plane("p-51d")], [plane("p-51d", y=700, facing=6)])
    orders, lucks, leads = dict.fromkeys((ME, FOE), shoot(25, bursts=3)), [], []
    for seed in range(60):
        other = match.with_dice(seed)
        lucks.append(measure_luck(other.game, orders).dice[0])
        other.play(*orders.values())
        leads.append(other[ME].hp - other[FOE].hp)
    assert abs(np.mean(lucks)) < 4 * np.std(lucks) / np.sqrt(len(lucks))
    assert np.corrcoef(lucks, leads)[0, 1] > 0.3


def test_a_draw_is_shared():
    game = Game(scenario([plane()], [plane(y=5000)], turn_limit=1), 1)
    debrief = checked(Replay(recorded(game, (fly(), fly())).to_bytes()))
    assert debrief.turns[-1].win_chance == {"blue": 0.5, "red": 0.5}
    assert "Team blue drew" in debrief.teams["blue"].summary


def test_a_team_that_is_out_has_no_chance_while_others_fight_on():
    teams = [[plane("p-51d", x=x, y=y, level=5) for y in (0, 300)] for x in (-2000, 0, 2000)]
    game = Game(scenario(*teams), 1)
    recorder = recorded(game, [fly(22, climb=-10)] * 2 + [fly(30)] * 4, [fly(30)] * 6)
    debrief = checked(Replay(recorder.cut_short("abandoned")[1]))
    assert [turn.win_chance["blue"] > 0 for turn in debrief.turns] == [True, False, False]
    assert all(debrief.turns[1].swing[team].enemy_error > 0 for team in ("red", "green"))


def test_an_enemy_with_no_pilot_makes_no_error_and_there_is_no_guess():
    game = Game(scenario([plane("p-51d")], [ground(y=900)], turn_limit=2), 1)
    debrief = checked(Replay(recorded(game, [fly(30)], [fly(30)]).to_bytes()))
    assert list(debrief.seats) == [ME]
    assert (debrief.teams["blue"].swing.enemy_error, debrief.teams["blue"].swing.guess) == (0, 0)
    assert "Only one team flies" in debrief.notes[0]


@pytest.mark.parametrize("turns", [0, 1])
def test_a_forfeit_leaves_the_chances_as_they_stood(turns):
    game = Game(load_scenario("duel"), 1)
    debrief = checked(Replay(recorded(game, *[(fly(30), fly(30))] * turns).forfeit(["blue"])[1]))
    assert debrief.turns[-1].win_chance["blue"] == pytest.approx(win_chances(game)[0], abs=1e-4)
    assert "Team blue lost by forfeit" in debrief.teams["blue"].summary
    assert "did not reach its end" in debrief.notes[0]


def test_a_change_of_pilot_is_noted_and_names_stay_text():
    game = Game(replace(load_scenario("duel"), turn_limit=2), 1)
    recorder = recorded(game, (fly(30), fly(30)))
    recorder.name_pilots({ME: "Ada"})
    recorder.play({ME: fly(30), FOE: fly(30)})
    debrief = checked(Replay(recorder.to_bytes()))
    assert "Ada from turn 2" in debrief.notes[0]
    assert "\x1b" not in describe_debrief(replace(debrief, notes=["\x1b[2J"]))


def test_a_very_long_match_has_only_some_turns_graded(monkeypatch):
    monkeypatch.setattr("furball_agents.debrief.job.MOST_GRADED_ORDERS", 4)
    debrief = checked(short_duel(*[(fly(22), fly(22))] * 4))
    assert [turn.turn for turn in debrief.turns if turn.errors] == [2, 4]
    assert "one turn of every 2" in debrief.notes[0]
