"""A replay as plain text."""

from collections.abc import Iterable, Iterator

from furball.drawing import draw_contacts, draw_radar
from furball.narration import describe_command, describe_event, describe_result, in_brief
from furball.replay.reader import Replay
from furball.sketch import Text
from furball.text import printable

PLOT_COLUMNS, PLOT_ROWS = 72, 20


def describe_turns(replay: Replay, team: str | None, turns: Iterable[int]) -> Iterator[str]:
    """Yield the list of pilots, then each turn's commands, events and map, then the result."""
    flew = [f"{seat}: {pilot}" for seat, pilot in replay.credits().items() if pilot]
    yield "\n".join(map(printable, [replay.view(0).scenario, *flew, ""]))
    for turn in turns:
        view = replay.view(turn, team)
        lines = [describe_turn(replay, turn)]
        commands = replay.commands(turn, team) if turn else {}
        lines += [f"  {describe_command(wingman, command)}" for wingman, command in commands.items()]
        lines += [f"  {describe_event(event)}" for event in in_brief(view.events)]
        lines += [f"  {line}" for line in describe_sketches(replay, turn, team)]
        for part in (draw_radar(view, PLOT_COLUMNS, PLOT_ROWS), draw_contacts(view)):
            lines += [line.rstrip() for line in part.plain.split("\n")]
        yield "\n".join([*lines, ""])
    yield f"{describe_result(replay.result)}."


def describe_sketches(replay: Replay, turn: int, team: str | None) -> list[str]:
    """Return the text that pilots sketched on the view after `turn`, a line for each piece."""
    return [
        printable(f"{seat} notes for turn {turn + 1}: {shape.text}")
        for seat, by_turn in replay.sketches(team).items()
        for shape in by_turn.get(turn + 1, [])
        if isinstance(shape, Text)
    ]


def describe_turn(replay: Replay, turn: int) -> str:
    return f"Turn {turn} of {replay.turns}" if turn else "The start"
