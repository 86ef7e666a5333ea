"""Limits what a bot can see: filters its environment, and runs it inside the user's `--wrap` command."""

import os
import shlex
import shutil
from fnmatch import fnmatch
from pathlib import Path

from furball_agents.bots.entrant import PilotFiles
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.spec import PilotKind
from furball_agents.pilots.warm_up import warm_up

CACHE_COPY = ".furball-compiled"  # a sandboxed Python pilot's own copy of the compiled code

# The variables that toolchains need. Any other might hold a seed or an access token.
PASSED_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_CACHE_HOME"),
    *("LD_LIBRARY_PATH", "SSL_CERT_*", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYENV_*", "PIP_*", "UV_*", "NODE_*", "NPM_CONFIG_*"),
    *("CARGO_*", "RUSTUP_*", "JAVA_HOME", "GOPATH", "GOROOT", "GOPROXY", "DOTNET_ROOT"),
    *("FURBALL_CACHE_DIR", "NUMBA_*", "CUDA_VISIBLE_DEVICES", "*_NUM_THREADS"),
)


def wrap_command(source: PilotFiles, command: list[str], wrap: str) -> list[str]:
    """Put the `wrap` command, if there is one, before a bot's command."""
    return [*(word.replace("{folder}", _exposed_folder(source)) for word in shlex.split(wrap)), *command]


def bot_environment(source: PilotFiles, wrap: str) -> dict[str, str]:
    """The environment variables of a bot's build or run."""
    passed = (name for name in os.environ if any(fnmatch(name.upper(), it) for it in PASSED_VARIABLES))
    environment = {name: os.environ[name] for name in passed}
    environment["PYTHONUNBUFFERED"] = "1"  # a Python bot that forgets to flush would never be heard
    if wrap and source.kind == PilotKind.PYTHON:
        environment["FURBALL_CACHE_DIR"] = f"{_exposed_folder(source)}/{CACHE_COPY}"
    return environment


def _exposed_folder(source: PilotFiles) -> str:
    return str(source.root or source.folder)


def copy_for_sandbox(source: PilotFiles, root: Path) -> PilotFiles:
    """Copy a bot's files under `root`, with the compiled code if it is a Python pilot, and return the copy.

    numba reads only a cache that it can write to. A bot must not write to ours, since we run what is in it.
    """
    if source.kind == PilotKind.PYTHON:
        from furball.jit import used_cache_folders  # this loads numba, which other bots never need

        precompile_for(source)
        unfinished = shutil.ignore_patterns("*.tmp.*", "tmp*")  # another process may remove these at any time
        for folder in filter(Path.is_dir, used_cache_folders):
            shutil.copytree(folder, root / CACHE_COPY / folder.name, ignore=unfinished)
    return source.copy_to(root)


def precompile_for(source: PilotFiles) -> None:
    """Compile the rules for a Python pilot, and the built-in pilots too if it might use one.

    It cannot do so in its own process, because a first compile takes longer than any of its limits.
    """
    uses_built_ins = any(b"furball_agents" in path.read_bytes() for path in source.files)
    warm_up([pilot.factory for pilot in BUILT_IN_PILOTS.values()] if uses_built_ins else [])
