"""Runs a bot's build command."""

import os
import select
import subprocess
import time
from contextlib import suppress

from furball import PilotError
from furball_agents.bots.diagnostics import Transcript
from furball_agents.bots.entrant import Entrant, PilotFiles
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.process import SHELL, SupervisedCommand, describe_status

SHOWN_OUTPUT_BYTES = 4096


def build_entrant(entrant: Entrant, limits: BotLimits) -> None:
    """Build each of an entrant's pilots once."""
    for source in dict.fromkeys(entrant.pilots):
        build_pilot(source, limits)


def build_pilot(source: PilotFiles, limits: BotLimits) -> None:
    """Run the pilot's build command, if it has one. If that fails, raise PilotError with its output."""
    if not source.build:
        return
    output = Transcript(SHOWN_OUTPUT_BYTES)
    build = SupervisedCommand(source, [SHELL, "-c", source.build], limits.wrap, stderr=subprocess.STDOUT)
    try:
        in_time = _read_until_exit(build.popen, output, time.monotonic() + limits.build_seconds)
    finally:
        status = build.stop()
    if status != "0":
        how = describe_status(status) if in_time else f"took over {limits.build_seconds:g} s"
        raise PilotError(f"the build of {source.name} {how}\n{output.text()}".strip())


def _read_until_exit(build: "subprocess.Popen[bytes]", output: Transcript, deadline: float) -> bool:
    """Collect the build's output, and return whether it exited before the deadline."""
    assert build.stdin and build.stdout
    build.stdin.close()
    with build.stdout as pipe:
        poll = select.poll()
        poll.register(pipe, select.POLLIN)
        while (left := deadline - time.monotonic()) > 0 and poll.poll(left * 1000):
            if not (chunk := os.read(pipe.fileno(), SHOWN_OUTPUT_BYTES)):
                break
            output.add(chunk)
    with suppress(subprocess.TimeoutExpired):
        build.wait(max(deadline - time.monotonic(), 0))
    return build.returncode is not None
