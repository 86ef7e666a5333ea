"""Running a bot's build command."""

import os
import select
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from furball import PilotError
from furball.files import write_atomically
from furball_agents.bots.entrants import Entrant, Member
from furball_agents.bots.files import BUILT_LIST, built_files, folder_files
from furball_agents.bots.launch import SHELL, Kept, describe_status
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.transcript import Transcript

SHOWN_OUTPUT_BYTES = 4096


def build_entrant(entrant: Entrant, limits: BotLimits) -> None:
    """Raise a PilotError, with the build's output, if one fails."""
    for member in dict.fromkeys(entrant.members):
        build_member(member, limits)


def build_member(member: Member, limits: BotLimits) -> None:
    if not member.build:
        return
    output = Transcript(SHOWN_OUTPUT_BYTES)
    with noting_new_files(member):
        kept = Kept(member, [SHELL, "-c", member.build], limits.wrap, stderr=subprocess.STDOUT)
        try:
            in_time = _follow(kept, output, time.monotonic() + limits.build_seconds)
        finally:
            verdict = kept.stop()
    if verdict != "0":
        how = describe_status(verdict) if in_time else f"took over {limits.build_seconds:g} s"
        raise PilotError(f"the build of {member.name} {how}\n{output.text()}".strip())


def _follow(kept: Kept, output: Transcript, deadline: float) -> bool:
    """Whether the build ended in time."""
    assert kept.keeper.stdin and kept.keeper.stdout
    kept.keeper.stdin.close()
    with kept.keeper.stdout as pipe:
        poll = select.poll()
        poll.register(pipe, select.POLLIN)
        while (left := deadline - time.monotonic()) > 0 and poll.poll(left * 1000):
            if not (chunk := os.read(pipe.fileno(), SHOWN_OUTPUT_BYTES)):
                break
            output.add(chunk)
    with suppress(subprocess.TimeoutExpired):
        kept.keeper.wait(max(deadline - time.monotonic(), 0))
    return kept.keeper.returncode is not None


@contextmanager
def noting_new_files(member: Member) -> Iterator[None]:
    """Those made meanwhile in a bot's folder are no part of it, so its digest stays the same."""
    before = set(folder_files(member.folder, member.ignore))
    try:
        yield
    finally:
        if made := set(folder_files(member.folder, member.ignore)) - before:
            names = {*built_files(member.folder), *(str(path.relative_to(member.folder)) for path in made)}
            write_atomically(member.folder / BUILT_LIST, os.fsencode("\n".join(sorted(names))))
