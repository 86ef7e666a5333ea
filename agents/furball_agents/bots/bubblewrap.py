"""Makes the bubblewrap commands that build and run a bot.

The sandbox's whole file system is one tmpfs of a fixed size, with toolchains mounted in it read-only. So
the bot's folder, its home, /tmp and /dev/shm are all fresh, and share one cap.
"""

import os
import shlex
import stat
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from furball_agents.bots.limits import BotLimits
from furball_agents.bots.supervisor import SANDBOX_PROCESSES, THREADS_PER_PROCESS
from furball_agents.bots.toolchains import outermost, readable_paths, search_path

PROGRAM = "bwrap"
SHELL = "/bin/sh"
FILES = "/.furball/files"  # the bot's files, read-only
COMPILED = "/.furball/compiled"  # Furball's compiled code, read-only
ARCHIVE = "/.furball/built.tar"
BLOCK_BYTES = 4096
BUILD_PROCESSES = 1024  # compilers start one or more for each core

# Without --disable-userns, a bot could mount a tmpfs of its own, with no cap.
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "localhost"),
)
DEVICES = ("null", "zero", "full", "random", "urandom")
DEVICE_LINKS = {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}


def run_command(
    root: Path, folder: Path, command: Sequence[str], limits: BotLimits, compiled: Iterable[Path]
) -> list[str]:
    """Run a command in `folder`, on a fresh copy of `root`, with some folders of compiled code."""
    options = ["--setenv", "FURBALL_CACHE_DIR", COMPILED]
    for path in compiled:
        options += "--ro-bind-try", str(path), f"{COMPILED}/{path.name}"
    script = f'{_enter_copy(root, folder)} && exec "$@"'
    size = limits.disk_mib * 2**20 + size_in_tmpfs(root)
    options += "--ro-bind", str(root), FILES
    return _sandboxed([SHELL, "-c", script, "sh", *command], options, size, limits.processes, limits)


def build_command(
    root: Path, folder: Path, command: Sequence[str], limits: BotLimits, archive: Path
) -> list[str]:
    """Run a build in `folder`, on a fresh copy of `root`, and pack that copy into the file `archive`."""
    options = ["--ro-bind", str(root), FILES, "--bind", str(archive), ARCHIVE]
    if limits.build_network:
        options += "--share-net", "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"
    script = f'{_enter_copy(root, folder)} && "$@" && tar -cf {ARCHIVE} -C {shlex.quote(str(root))} .'
    size = limits.build_mib * 2**20 + size_in_tmpfs(root)
    return _sandboxed([SHELL, "-c", script, "sh", *command], options, size, BUILD_PROCESSES, limits)


def unpack_command(root: Path, limits: BotLimits, archive: Path) -> list[str]:
    """Replace what is in `root` with a build's archive. The build wrote that, so this is sandboxed too."""
    steps = (
        f"cd {FILES}",
        "find . -mindepth 1 -delete",
        f"tar -xf - --no-same-owner --no-overwrite-dir <{ARCHIVE}",  # from a pipe, tar never decompresses
        "chmod -R u+rwX,a-s .",
        "find . -type p -delete",
    )
    options = ["--bind", str(root), FILES, "--ro-bind", str(archive), ARCHIVE]
    size = max(archive.stat().st_size, BLOCK_BYTES * 1024)
    return _sandboxed([SHELL, "-c", " && ".join(steps)], options, size, BUILD_PROCESSES, limits)


def trial_command(limits: BotLimits) -> list[str]:
    """A command that succeeds if this machine can run the others."""
    return _sandboxed([SHELL, "-c", "cp --version && tar --version"], [], 2**20, limits.processes, limits)


def granted_paths(limits: BotLimits) -> set[Path]:
    """The absolute paths of `allow_read`."""
    return {Path(os.path.abspath(Path(path).expanduser())) for path in limits.allow_read}  # noqa: PTH100


def _enter_copy(root: Path, folder: Path) -> str:
    target = shlex.quote(str(root))
    return f"mkdir -p {target} && cp -a {FILES}/. {target} && cd {shlex.quote(str(folder))}"


def _sandboxed(
    command: list[str], options: list[str], size: int, processes: int, limits: BotLimits
) -> list[str]:
    path = search_path()
    # The kernel's limit on tasks does not bind root. The supervisor's count binds everyone.
    tasks = (processes + SANDBOX_PROCESSES) * THREADS_PER_PROCESS
    caps = f"--nproc={tasks}", f"--fsize={2 * size}", "--core=0"
    return [
        *(PROGRAM, *ISOLATION, "--size", str(size), "--tmpfs", "/"),
        *_mounts(path, Path.home(), frozenset(granted_paths(limits))),
        *("--setenv", "PATH", path, "--setenv", "TMPDIR", "/tmp", "--unsetenv", "XDG_CACHE_HOME"),
        *(*options, "--chdir", "/", "--", "prlimit", *caps, "--", *command),
    ]


@cache
def _mounts(path: str, home: Path, granted: frozenset[Path]) -> list[str]:
    options = ["--proc", "/proc", "--dir", "/tmp", "--dir", "/var/tmp", "--dir", "/dev/shm"]
    options += "--dir", str(home)
    for name in DEVICES:  # bubblewrap's own /dev would be a second tmpfs, with no cap
        options += "--dev-bind", f"/dev/{name}", f"/dev/{name}"
    for name, number in DEVICE_LINKS.items():
        options += "--symlink", f"/proc/self/fd{number}", f"/dev/{name}"
    readable = outermost({*readable_paths(path), *granted})
    for one in readable:
        target = one.resolve()
        if one.is_symlink() and target != one and any(map(target.is_relative_to, readable)):
            options += "--symlink", str(target), str(one)  # a program finds its libraries from its real path
        else:
            options += "--ro-bind-try", str(one), str(one)
    return options


def size_in_tmpfs(root: Path) -> int:
    """The room that a copy of a folder takes. A second link to a file takes none."""
    sizes, unread = {}, [root]
    while unread:  # os.walk recurses, and a build may leave folders nested a thousand deep
        for path in unread.pop().iterdir():
            if stat.S_ISDIR((status := path.lstat()).st_mode):
                unread.append(path)
                sizes[status.st_ino] = 0  # it still takes a block of a disk
            else:
                sizes[status.st_ino] = status.st_size
    return sum(size + BLOCK_BYTES for size in sizes.values())
