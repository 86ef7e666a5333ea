"""Runs a bot's build command."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from selectors import EVENT_READ

from furball import PilotError
from furball_agents.bots import bubblewrap, supervisor
from furball_agents.bots.bubblewrap import BUILD_PROCESSES, SHELL
from furball_agents.bots.diagnostics import BUILD_HINTS, Transcript, sandbox_hint
from furball_agents.bots.entrant import Entrant, PilotFiles
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.process import SupervisedCommand, describe_status, poll_pipes
from furball_agents.bots.sandbox import (
    Launch,
    bot_environment,
    launch_unconfined,
    require_sandbox,
    scratch_folder,
)
from furball_agents.bots.seccomp import with_filter

SHOWN_OUTPUT_BYTES = 4096


def build_entrant(entrant: Entrant, limits: BotLimits) -> None:
    """Build each of an entrant's pilots once."""
    for source in dict.fromkeys(entrant.pilots):
        build_pilot(source, limits)


def build_pilot(source: PilotFiles, limits: BotLimits) -> None:
    """Run the pilot's build command, if it has one. If that fails, raise PilotError with its output."""
    if not source.build:
        return
    command = [SHELL, "-c", source.build]
    if not limits.uses_bubblewrap:
        _run_step(source.name, launch_unconfined(source, command, limits.wrap), limits)
        return
    require_sandbox(limits)
    root, environment = source.root or source.folder, bot_environment(network=limits.build_network)
    room = limits.build_mib * 2**20 + bubblewrap.size_in_tmpfs(root)
    with scratch_folder(source) as scratch:
        archive, built = Path(scratch, "built.tar"), Path(scratch, "built")
        archive.touch()
        built.mkdir()

        def run(step: list[str]) -> None:
            filtered = with_filter(step, Path(scratch))
            launch = Launch(filtered, built, environment, limits.build_mib, BUILD_PROCESSES)
            _run_step(source.name, launch, limits)

        run(bubblewrap.build_command(root, source.folder, command, limits, archive))
        run(bubblewrap.unpack_command(source.root or built, limits, archive))
        _check_result(source.name, source.root or built, room)
        if not source.root:
            shutil.copytree(built, root, symlinks=True, dirs_exist_ok=True)


def _check_result(name: str, root: Path, max_bytes: int) -> None:
    try:
        size = bubblewrap.size_in_tmpfs(root)
    except OSError as error:
        raise PilotError(f"the build of {name} left a file that cannot be read: {error.strerror}") from error
    if size > max_bytes:  # files with holes take no room until they are filled
        raise PilotError(f"the build of {name} left too much in its folder (--build-mib raises the cap)")


def _run_step(name: str, launch: Launch, limits: BotLimits) -> None:
    output = Transcript(SHOWN_OUTPUT_BYTES)
    build = SupervisedCommand(name, launch, stderr=subprocess.STDOUT)
    try:
        in_time = _read_until_exit(build.popen, output, time.monotonic() + limits.build_seconds)
    finally:
        status = build.stop()
    if status == "0":
        return
    if not in_time:
        how = f"took over {limits.build_seconds:g} s"
    elif status == supervisor.OVER_MEMORY:
        how = f"used more than {limits.build_mib} MiB of memory (--build-mib raises the cap)"
    elif status == supervisor.OVER_PROCESSES:
        how = f"had more than {BUILD_PROCESSES} processes"
    else:
        how = describe_status(status)
    hint = sandbox_hint(output.text(), BUILD_HINTS, limits)
    raise PilotError(f"the build of {name} {how}{hint}\n{output.text()}".strip())


def _read_until_exit(build: "subprocess.Popen[bytes]", output: Transcript, deadline: float) -> bool:
    """Collect the build's output, and return whether it exited before the deadline."""
    assert build.stdin and build.stdout
    build.stdin.close()
    with build.stdout as pipe:
        while (left := deadline - time.monotonic()) > 0 and poll_pipes([(pipe.fileno(), EVENT_READ)], left):
            if not (chunk := os.read(pipe.fileno(), SHOWN_OUTPUT_BYTES)):
                break
            output.add(chunk)
    with suppress(subprocess.TimeoutExpired):
        build.wait(max(deadline - time.monotonic(), 0))
    return build.returncode is not None
