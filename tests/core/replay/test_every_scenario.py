"""A replay's views are rebuilt from patches, so a whole fight in each scenario tests those too."""

import pytest

from furball import Game, Recorder, Replay, View, load_scenario, scenario_names, verify_replay
from furball_agents.sim.run_match import play_match, seat_pilots


@pytest.mark.parametrize("name", scenario_names())
def test_a_fight_to_the_end_verifies_and_shows_each_team_what_it_saw(name):
    scenario = load_scenario(name)
    game = Game(scenario, seed=3)
    recorder = Recorder(game)
    seen = []

    def look():
        seen.append(
            {team: View.from_data(game.view_data(team), game.event_data(team)) for team in game.teams}
        )

    def after_turn(orders):
        recorder.record(orders)
        look()

    look()
    play_match(game, seat_pilots(scenario, ["tactician"] * len(game.teams)), after_turn)
    replay = Replay(recorder.to_bytes())
    verify_replay(replay)
    assert any(event.kind == "damage" for view in replay.views() for event in view.events)
    assert [{team: replay.view(turn, team) for team in game.teams} for turn in range(len(seen))] == seen
