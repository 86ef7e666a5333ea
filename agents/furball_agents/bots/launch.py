"""Starting a bot's command under a keeper, in its sandbox, with no more of our environment than it needs."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from fnmatch import fnmatch

from furball import PilotError
from furball_agents.bots import keeper
from furball_agents.bots.entrants import Kind, Member

SHELL = "/bin/sh"
COMPILED_COPY = ".furball-compiled"  # in the copy that a sandboxed Python pilot runs from
VERDICT_SECONDS = 5
SHELL_STATUSES = {
    126: " (a file is not executable)",
    keeper.NOT_FOUND_STATUS: " (a program is not installed, or not on the PATH)",
}

# What toolchains need. Any other variable might hold a seed or an access token.
PASSED_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_CACHE_HOME"),
    *("LD_LIBRARY_PATH", "SSL_CERT_*", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYENV_*", "PIP_*", "UV_*", "NODE_*", "NPM_CONFIG_*"),
    *("CARGO_*", "RUSTUP_*", "JAVA_HOME", "GOPATH", "GOROOT", "GOPROXY", "DOTNET_ROOT"),
    *("FURBALL_CACHE_DIR", "NUMBA_*", "CUDA_VISIBLE_DEVICES", "*_NUM_THREADS"),
)


def run_command(member: Member) -> list[str]:
    if member.kind == Kind.PYTHON:
        return [sys.executable, "-P", "-m", "furball_agents.bots.python_host", member.run]
    return [SHELL, "-c", member.run]


def bot_environment() -> dict[str, str]:
    passed = (name for name in os.environ if any(fnmatch(name.upper(), it) for it in PASSED_VARIABLES))
    # A Python bot that forgets to flush would otherwise never be heard.
    return {name: os.environ[name] for name in passed} | {"PYTHONUNBUFFERED": "1"}


class Kept:
    """A command and all that it starts. They end when this is stopped, or when our process ends."""

    def __init__(
        self, member: Member, command: list[str], wrap: str, *, memory_mib: int = 0, stderr: int | None
    ) -> None:
        if os.name != "posix":
            raise PilotError("bots that run as processes need Linux or macOS; on Windows, use WSL")
        home = str(member.root or member.folder)
        wrapper = [word.replace("{folder}", home) for word in shlex.split(wrap)]
        environment = bot_environment()
        if wrap and member.kind == Kind.PYTHON:
            environment["FURBALL_CACHE_DIR"] = f"{home}/{COMPILED_COPY}"
        self._lifeline, theirs = socket.socketpair()
        self._verdict: str | None = None
        script = [sys.executable, "-P", keeper.__file__, str(theirs.fileno()), str(int(memory_mib * 2**20))]
        try:
            self.keeper = subprocess.Popen(
                [*script, *wrapper, *command],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=member.folder,
                env=environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the runner, which then stops its bots
            )
        except OSError as error:
            self._lifeline.close()
            raise PilotError(f"{member.name} cannot be started: {error}") from error
        finally:
            theirs.close()

    def dismiss(self) -> None:
        """Begin to stop, so that several can do so at once."""
        if self.keeper.stdin:
            self.keeper.stdin.close()
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)

    def stop(self) -> str:
        """The keeper's verdict, once everything has ended. It is empty if the command had to be killed."""
        if self._verdict is None:
            self.dismiss()
            self._verdict = ""
            with self._lifeline, suppress(OSError, subprocess.TimeoutExpired):
                self._lifeline.settimeout(VERDICT_SECONDS)
                self._verdict = self._lifeline.recv(64).decode()
                self.keeper.wait(VERDICT_SECONDS)
        return self._verdict


def describe_status(verdict: str) -> str:
    if not verdict:
        return "closed its standard output"
    if (status := int(verdict)) < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}{SHELL_STATUSES.get(status, '')}"
