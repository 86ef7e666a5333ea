"""Decides where a bot's commands run and what they inherit: in bubblewrap, in `--wrap`, or as the user."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from furball import FurballError
from furball.jit.entry_points import ENTRY_POINTS
from furball.text import printable
from furball_agents.bots import bubblewrap
from furball_agents.bots.entrant import PilotFiles
from furball_agents.bots.limits import BotLimits, SandboxUnavailable
from furball_agents.bots.seccomp import with_filter
from furball_agents.bots.toolchains import search_path
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.spec import PilotKind
from furball_agents.pilots.warm_up import warm_up

CACHE_COPY = ".furball-compiled"  # a wrapped Python pilot's own copy of the compiled code

# Exact names, since a pattern such as CARGO_* also matches a token.
PASSED_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "XDG_CACHE_HOME"),
    *("LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYENV_ROOT", "PYENV_VERSION"),
    *("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "JAVA_HOME", "GOROOT", "DOTNET_ROOT"),
    *("FURBALL_CACHE_DIR", "NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK", "CUDA_VISIBLE_DEVICES"),
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"),
)
# For a command that has the network, and only if the value holds no login.
PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")

HOW_TO_GET_A_SANDBOX = """\
To get one, on Linux or WSL 2:
  - Install bubblewrap 0.8 or later: `sudo apt install bubblewrap`, or `sudo dnf install bubblewrap`.
    Ubuntu 22.04's is too old: use `conda install -c conda-forge bubblewrap`.
  - On Ubuntu 24.04 and later, AppArmor must let it make user namespaces. Put this line in
    /etc/apparmor.d/bwrap, and run `sudo systemctl reload apparmor`:
      abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }
  - Start a Docker container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined
    --security-opt systempaths=unconfined`.
On macOS, use a Linux virtual machine, or give another sandbox's command with --wrap.
If you trust every bot with your files and network, give --no-sandbox."""


class Launch(NamedTuple):
    """A command as the supervisor starts it, with the caps that it enforces. A cap of 0 is none."""

    command: list[str]
    folder: Path
    environment: dict[str, str]
    memory_mib: int = 0
    processes: int = 0


def require_sandbox(limits: BotLimits) -> None:
    """Raise SandboxUnavailable if the limits call for bubblewrap and it cannot start here."""
    if not limits.uses_bubblewrap:
        return
    for path in bubblewrap.granted_paths(limits):
        if not path.exists():
            raise FurballError(printable(f"allow_read names {path}, which does not exist"))
        if Path(tempfile.gettempdir()).is_relative_to(path):
            raise FurballError(printable(f"allow_read names {path}, which holds every bot's copy"))
    if sys.platform != "linux":
        problem = "bubblewrap runs only on Linux"
    elif program := shutil.which(bubblewrap.PROGRAM):
        problem = _trial_error((program, *bubblewrap.trial_command(limits)[1:]))
    else:
        problem = "bubblewrap is not installed"
    if problem:
        raise SandboxUnavailable(
            f"bots run in a sandbox, and none can start here: {problem}\n{HOW_TO_GET_A_SANDBOX}"
        )


@cache
def _trial_error(command: tuple[str, ...]) -> str:
    trial = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    error = printable(trial.stderr.decode(errors="replace").strip())
    return (error or f"bubblewrap exited with status {trial.returncode}") if trial.returncode else ""


def scratch_folder(source: PilotFiles) -> "tempfile.TemporaryDirectory[str]":
    """A folder for one build or run. Beside a bot's copy, it goes when that does, even after `kill -9`."""
    parent = source.root.parent if source.root else None
    return tempfile.TemporaryDirectory(prefix="furball-bot-", dir=parent, ignore_cleanup_errors=True)


def launch_unconfined(source: PilotFiles, command: list[str], wrap: str) -> Launch:
    """Run a command on a bot's files as they are, after the `wrap` command if there is one."""
    exposed, environment = str(source.root or source.folder), bot_environment(network=True)
    if source.root:
        environment["PATH"] = search_path()  # the same Python as in the sandbox
    if wrap and source.kind == PilotKind.PYTHON:
        environment["FURBALL_CACHE_DIR"] = f"{exposed}/{CACHE_COPY}"
    wrapper = [word.replace("{folder}", exposed) for word in shlex.split(wrap)]
    return Launch([*wrapper, *command], source.folder, environment)


def launch_run(source: PilotFiles, command: list[str], limits: BotLimits, scratch: Path) -> Launch:
    """Run a bot on a fresh copy of its files. `scratch` is an empty folder that lasts as long as the bot.

    With no sandbox or wrapper, a bot that is not itself a copy runs in place.
    """
    if not limits.uses_bubblewrap:
        if source.root or limits.wrap:
            source, command = _fresh_copy(source, command, scratch)
        if limits.wrap and source.kind == PilotKind.PYTHON:
            _copy_compiled(source, scratch / CACHE_COPY)
        return launch_unconfined(source, command, limits.wrap)._replace(memory_mib=limits.memory_mib)
    require_sandbox(limits)
    if not source.root:
        source, command = _fresh_copy(source, command, scratch / "copy")
    assert source.root
    sandboxed = bubblewrap.run_command(source.root, source.folder, command, limits, _compiled_for(source))
    environment = bot_environment(network=False)
    return Launch(with_filter(sandboxed, scratch), scratch, environment, limits.memory_mib, limits.processes)


def bot_environment(*, network: bool) -> dict[str, str]:
    """The environment variables of a bot's build or run."""
    proxies = [name for name in PROXY_VARIABLES if network and "@" not in os.environ.get(name, "")]
    environment = {name: os.environ[name] for name in (*PASSED_VARIABLES, *proxies) if name in os.environ}
    environment["PYTHONUNBUFFERED"] = "1"  # a Python bot that forgets to flush would never be heard
    return environment


def _fresh_copy(source: PilotFiles, command: list[str], root: Path) -> tuple[PilotFiles, list[str]]:
    """Copy a bot to `root`, and return the copy and its command, whose last word is its `run`."""
    if source.root or source.kind == PilotKind.FOLDER:
        shutil.copytree(source.root or source.folder, root, symlinks=True, dirs_exist_ok=True)
        copy = source.moved_to(root)
    else:
        copy = source.copy_to(root)
    return copy, [*command[:-1], copy.run]


def _copy_compiled(source: PilotFiles, target: Path) -> None:
    """Give a wrapped bot a copy of the cache. It must not write to ours, since we run that code."""
    unfinished = shutil.ignore_patterns("*.part", "*.lock")  # another process may remove these at any time
    for folder in filter(Path.is_dir, _compiled_for(source)):
        shutil.copytree(folder, target / folder.name, ignore=unfinished, dirs_exist_ok=True)


def _compiled_for(source: PilotFiles) -> list[Path]:
    """The folders of compiled code that a bot may need, which is none unless it can import Furball."""
    if source.kind != PilotKind.PYTHON and not _mentions(source, b"furball"):
        return []
    precompile_for(source)
    return sorted({entry.file.path.parent for entry in ENTRY_POINTS.values()})


def precompile_for(source: PilotFiles) -> None:
    """Compile the rules for a Python pilot, and the built-in pilots too if it might use one.

    It cannot do so in its own process, because a first compile takes longer than any of its limits.
    """
    uses_built_ins = _mentions(source, b"furball_agents")
    warm_up([pilot.factory for pilot in BUILT_IN_PILOTS.values()] if uses_built_ins else [])


def _mentions(source: PilotFiles, package: bytes) -> bool:
    """Whether one of a bot's Python files imports a package. A build may have replaced a file with a link."""
    scripts = (Path(os.path.realpath(path)) for path in source.files if path.suffix == ".py")
    own = (path for path in scripts if path.is_relative_to(os.path.realpath(source.root or "/")))
    texts = (path.read_bytes() for path in own if os.path.isfile(path))  # noqa: PTH113
    return any(b"import " + package in text or b"from " + package in text for text in texts)
