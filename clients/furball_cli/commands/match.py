"""`furball match`: one local match between pilots."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from furball import Order, Recorder, Scenario, load_scenario
from furball.files import check_writable, write_atomically
from furball.narration import describe_event, in_brief
from furball.replay.file_format import with_sketches
from furball.sketch import SketchBook, sketches_in
from furball_cli.output import Flag, JsonFlag, print_result


def match(
    *pilots: str,
    scenario: str = "dogfight",
    seed: int | None = None,
    replay: Path | None = None,
    narrate: Flag = False,
    json: JsonFlag = False,
) -> None:
    """Play one match on this machine, with a pilot for each team.

    Parameters
    ----------
    pilots
        A built-in name, file.safetensors, file.py:Class, exec:COMMAND or a bot's folder.
        A+B names a team seat by seat.
    scenario
        A built-in name or a TOML file.
    seed
        Fixes the dice.
    replay
        Save the match's replay to this file, with what the pilots sketch.
    narrate
        Tell each turn's events, on standard error.
    """
    loaded = load_scenario(scenario)
    if replay:
        check_writable(replay)

    from furball import Event, Game
    from furball.plain_data import from_plain
    from furball_agents.sim.run_match import play_match, seat_pilots

    def after_turn(orders: Mapping[str, Order]) -> None:
        if recorder:
            recorder.record(orders)
        if narrate:
            narrate_turn()

    def narrate_turn() -> None:
        events = [from_plain(event, Event) for _, event in game.heard_events()]
        print(f"Turn {game.turn - 1}", *map(describe_event, in_brief(events)), sep="\n  ")

    with redirect_stdout(sys.stderr):  # whatever a pilot prints stays out of the result
        factories = seat_pilots(loaded, pilots)
        game = Game(loaded, seed)
        recorder = Recorder(game, _pilot_names(loaded, pilots)) if replay else None
        books = {seat: SketchBook(partial(print, f"{seat}:")) for seat in game.seats} if replay else {}
        result = play_match(game, factories, after_turn, books)
    print_result(result, as_json=json)
    if recorder and replay:
        write_atomically(replay, with_sketches(recorder.to_bytes(), sketches_in(books)))


def _pilot_names(scenario: Scenario, specs: Sequence[str]) -> dict[str, str]:
    """Name each seat's pilot for the replay. Folders are left out, since a replay may be shared."""
    from furball_agents.pilots.spec import assign_seats, split_team
    from furball_agents.sim.run_match import pair_with_teams

    names: dict[str, str] = {}
    for spec, seats in pair_with_teams(scenario, specs):
        names |= assign_seats([Path(part).name for part in split_team(spec)], seats)
    return names
