"""Finds the parts of this machine that a sandboxed bot may read: the system's programs, and toolchains.

Folders are listed by their parts, such as `bin` and `lib`, and never whole. What lies beside those parts
may be private: `pip.conf`, `credentials.toml`, or a contest in `/usr/src`.
"""

import os
import shutil
import site
import sys
from collections.abc import Iterator
from pathlib import Path

import furball

PROGRAMS = (
    *("python3", "python", "pypy3", "uv", "node", "npm", "deno", "bun", "java", "javac", "kotlinc", "mvn"),
    *("gradle", "cc", "c++", "gcc", "g++", "clang", "make", "cmake", "cargo", "rustc", "go", "ruby", "julia"),
)
PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "*-linux-gnu")
TOOLCHAIN_PARTS = {
    "pyvenv.cfg": ("pyvenv.cfg",),
    "jmods": ("conf", "jmods", "release"),
    "lib/modules": ("conf", "release"),  # a Java runtime
    "pkg/tool": ("pkg", "src", "go.env", "VERSION"),  # Go
    "shims": ("shims", "versions", "version", "installs", "plugins", "pyenv.d"),  # pyenv and its relatives
}  # the further parts of a prefix that holds the key
SYSTEM_FILES = (
    *("bin", "sbin", "lib", "lib32", "lib64", "nix/store", "sys/devices/system/cpu"),
    *("etc/alternatives", "etc/ld.so.*", "etc/localtime", "etc/os-release", "etc/passwd", "etc/group"),
    *("etc/hosts", "etc/nsswitch.conf", "etc/java*", "etc/python3*", "etc/maven/m2.conf"),
    *("etc/ssl/certs", "etc/ssl/openssl.cnf", "etc/pki/tls/certs", "etc/pki/ca-trust", "etc/crypto-policies"),
)
MAX_LINKS = 40  # as Linux follows


def search_path() -> str:
    """A bot's PATH. Furball's Python comes first, so that `python3` has its packages."""
    own = Path(sys.executable).parent
    first = [] if own == Path("/usr/bin") else [str(own)]  # that one would hide every toolchain before it
    return os.pathsep.join(dict.fromkeys([*first, *os.get_exec_path()]))


def readable_paths(path: str) -> list[Path]:
    """What a bot needs to read to use the toolchains on a PATH. None of the results is inside another."""
    found = {*_parts(Path("/"), SYSTEM_FILES), *_python_paths()}
    for prefix in ("/usr", "/usr/local"):
        found.update(_parts(Path(prefix), PREFIX_PARTS))
    rustup = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    found.update(_parts(rustup, ("toolchains", "settings.toml")))
    folders = [folder for folder in path.split(os.pathsep) if folder.startswith("/")]
    programs = (shutil.which(name, path=folder) for folder in folders for name in PROGRAMS)
    for program in {sys.executable, *filter(None, programs)}:
        for link in _link_chain(Path(program)):
            found.update(_installation(link))
    return outermost({one for one in found if one.is_absolute() and one.exists()})


def outermost(paths: set[Path]) -> list[Path]:
    """The paths that are inside none of the others."""
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


def _python_paths() -> Iterator[Path]:
    """Furball's environment. Of a clone of Furball it gives only the packages, as a contest may be there."""
    for prefix in {sys.prefix, sys.base_prefix}:
        yield from _parts(Path(prefix), (*PREFIX_PARTS, "pyvenv.cfg"))
    yield from map(Path, site.getsitepackages())
    if site.ENABLE_USER_SITE:
        yield Path(site.getusersitepackages())
    yield Path(furball.__file__).parent
    yield Path(__file__).parents[1]  # furball_agents


def _installation(program: Path) -> Iterator[Path]:
    """A program, and the rest of its installation if it has a folder to itself."""
    yield program
    prefix, home = program.parent.parent, Path.home()
    is_shared = home.is_relative_to(prefix) or prefix == home / ".local"
    if program.parent.name in ("bin", "shims") and not is_shared:
        yield from _parts(prefix, PREFIX_PARTS)
        for sign, parts in TOOLCHAIN_PARTS.items():
            if (prefix / sign).exists():
                yield from _parts(prefix, parts)


def _link_chain(path: Path) -> Iterator[Path]:
    """A path, and each path that its symbolic links lead through."""
    yield path.resolve()
    for _ in range(MAX_LINKS):
        yield path
        if not path.is_symlink():
            return
        path = Path(os.path.normpath(path.parent.resolve() / path.readlink()))


def _parts(folder: Path, patterns: tuple[str, ...]) -> Iterator[Path]:
    return (path for pattern in patterns for path in folder.glob(pattern))
