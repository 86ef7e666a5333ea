"""Loading any pilot or team from its spec, whether it flies in this process or as a bot's process."""

from collections.abc import Sequence

from furball import PilotError
from furball_agents.bots.entrant import find_source
from furball_agents.bots.pilot import BotPilotFactory
from furball_agents.pilots.in_process import load_in_process
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.spec import PilotKind, assign_seats, parse_spec, split_team


def load_pilot(spec: str) -> PilotFactory:
    """Return a function that makes a new pilot of this spec. A bot's folder is built now."""
    parsed = parse_spec(spec)
    if parsed.kind in (PilotKind.COMMAND, PilotKind.FOLDER):
        return BotPilotFactory(find_source(parsed))
    return load_in_process(parsed)


def load_team(spec: str, seats: Sequence[str]) -> dict[str, PilotFactory]:
    """Return a factory for each of one team's seats, from a spec such as `A+B`."""
    parts = split_team(spec)
    if len(parts) > max(len(seats), 1):
        raise PilotError(f"{spec!r} names {len(parts)} pilots for only {', '.join(seats) or 'no seats'}")
    return assign_seats([load_pilot(part) for part in parts], seats)
