"""Waiting for several bots at once."""

import select
import time
from collections.abc import Callable, Iterable

from furball_agents.bots.cockpit import POLL_SECONDS, Cockpit


def wait_for(cockpits: Iterable[Cockpit]) -> None:
    """Until each has answered or failed. They all think at once."""
    owing = list(cockpits)
    while owing := [cockpit for cockpit in owing if cockpit.owing]:
        poll, owners = select.poll(), {}
        patience = POLL_SECONDS
        for cockpit in owing:
            process = cockpit.process
            if process.lines or process.at_end:  # read no more until those are heard
                patience = 0
                continue
            patience = min(patience, cockpit.allowed_seconds - cockpit.spent_seconds)
            for descriptor, event in process.interests():
                poll.register(descriptor, event)
                owners[descriptor] = cockpit
        began = time.monotonic()
        ready = poll.poll(patience * 1000)
        waited = min(time.monotonic() - began, POLL_SECONDS)
        for cockpit in owing:
            cockpit.attend([descriptor for descriptor, _ in ready if owners[descriptor] is cockpit], waited)


def start_all(
    cockpits: dict[str, Cockpit], seeds: Callable[[str], int], anew: Callable[[str], Cockpit]
) -> None:
    """A process that has died since its last game is replaced, at no cost to the bot."""
    for seat, cockpit in cockpits.items():
        cockpit.start(seeds(seat))
    wait_for(cockpits.values())
    for seat, cockpit in cockpits.items():
        if cockpit.down and cockpit.process.games and cockpit.process.at_end:
            cockpits[seat] = anew(seat)
            cockpits[seat].start(seeds(seat))
    wait_for(cockpits.values())
