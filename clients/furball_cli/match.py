"""`furball match`: one local match between pilots."""

import sys
from contextlib import redirect_stdout

from furball import load_scenario
from furball.narration import describe_event, is_routine
from furball_cli.output import Flag, JsonFlag, print_result


def match(
    *pilots: str,
    scenario: str = "dogfight",
    seed: int | None = None,
    narrate: Flag = False,
    json: JsonFlag = False,
) -> None:
    """Play one match on this machine, with a pilot for each team.

    Parameters
    ----------
    pilots
        A built-in name or file.py:Class. A+B names a team seat by seat.
    scenario
        A built-in name or a TOML file.
    seed
        Fixes the dice.
    narrate
        Tell each turn's events, on standard error.
    """
    loaded = load_scenario(scenario)

    from furball import Event, Game
    from furball.plain import from_plain
    from furball_agents.local_match import play_match, seat_pilots

    def tell_turn(orders: object) -> None:
        events = [from_plain(event, Event) for _, event in game.heard_events()]
        print(f"Turn {game.turn - 1}", *(describe_event(e) for e in events if not is_routine(e)), sep="\n  ")

    with redirect_stdout(sys.stderr):  # whatever a pilot prints stays out of the result
        factories = seat_pilots(loaded, pilots)
        game = Game(loaded, seed)
        result = play_match(game, factories, tell_turn if narrate else None)
    print_result(result, as_json=json)
