"""Measure how long a newcomer waits: uv run python tools/bench_startup.py [PART ...] [--against CHECKOUT]

It installs the last commit into a temporary folder, and starts with an empty cache of machine code each time.
It needs Linux or macOS, git, make and uv, and Chromium for the browser.
"""

import argparse
import os
import pty
import resource
import select
import shutil
import signal
import subprocess
import sys
import termios
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from playwright.sync_api import sync_playwright

Command = Sequence[str | Path]
Variables = Mapping[str, str]

ROOT = Path(__file__).resolve().parents[1]
PARTS = ("wheel", "clone", "git", "compile")
PATIENCE_SECONDS = 180
ROWS, COLUMNS = 50, 140
PILOTS = ("random", "pursuit", "tactician", "search", "trained")
FIRST_STEP = """
import gymnasium
env = gymnasium.make("furball_agents:Furball-v0", scenario="duel", opponent="pursuit")
env.reset(seed=1)
env.step(env.action_space.sample())
"""
# Python's arguments for each first use.
USES = {
    "a whole game": ["-m", "furball_cli", "play", "--pilot", "tactician", "--seed", "1"],
    "a first step": ["-c", FIRST_STEP],
    "a tournament": [  # of 10 pairings, and so 100 games
        *("-m", "furball_cli", "tournament", *PILOTS),
        *("--scenario", "duel", "--games", "10", "--seed", "1", "--out", "results"),
    ],
}


def new_folder() -> Path:
    return Path(mkdtemp(dir=Path.cwd()))


def clone(checkout: Path = ROOT) -> Path:
    folder = new_folder()
    run(["git", "clone", "--quiet", checkout, folder], os.environ)
    return folder


def new_user(**more: str) -> dict[str, str]:
    """Return the variables of someone who has never run Furball, and has Python's usual settings."""
    settings = ("PYTHON", "NUMBA_", "FURBALL_", "VIRTUAL_ENV")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    return variables | {"FURBALL_CACHE_DIR": str(new_folder()), "XDG_DATA_HOME": str(new_folder())} | more


def count_compiled(user: Variables) -> int:
    files = Path(user["FURBALL_CACHE_DIR"]).rglob("*")
    return sum(path.is_file() and path.suffix != ".lock" for path in files)


def run(command: Command, user: Variables) -> tuple[float, float]:
    """Run a command in an empty folder. Return the seconds that it took, and its CPU seconds."""
    started, cpu_before = time.perf_counter(), children_cpu_seconds()
    done = subprocess.run(command, env=user, cwd=new_folder(), stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode()}")
    return time.perf_counter() - started, children_cpu_seconds() - cpu_before


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextmanager
def on_terminal(command: Command, user: Variables) -> Iterator[int]:
    """Run a command on a new terminal, and yield the descriptor that reads its screen and types to it."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (ROWS, COLUMNS))
    game = subprocess.Popen(
        command, env=user, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    os.close(theirs)
    try:
        yield ours
    finally:
        with suppress(ProcessLookupError):
            os.killpg(game.pid, signal.SIGKILL)
        game.wait()
        os.close(ours)


def read_until(terminal: int, words: bytes) -> str:
    seen, deadline = b"", time.monotonic() + PATIENCE_SECONDS
    with suppress(OSError):  # the command has ended
        while words not in seen and select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (more := os.read(terminal, 1 << 16)):
                break
            seen += more
    if words not in seen:
        sys.exit(f"The game never showed {words!r}. It ended with {seen[-2000:]!r}")
    return seen.decode(errors="replace")


def first_order_in_terminal(command: Command, user: Variables) -> float:
    """Return the seconds from the command until the turn of its first order has been flown."""
    started = time.perf_counter()
    with on_terminal(command, user) as terminal:
        read_until(terminal, b"for help")
        os.write(terminal, b"\r")
        read_until(terminal, b"Turn 1:")
        return time.perf_counter() - started


def first_order_in_browser(command: Command, user: Variables) -> float:
    """The same, through the lobby and the guide of a browser that is already open."""
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(reduced_motion="reduce")  # with no graphics card, an animation takes a core
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        started = time.perf_counter()
        with on_terminal(command, {**user, "BROWSER": "echo %s opened"}) as terminal:
            page.goto(read_until(terminal, b" opened").rpartition(" opened")[0].split()[-1])
            for button in ("Fly now", "Take off"):
                page.get_by_role("button", name=button, exact=True).click()
            page.locator(".commit-button").click()
            page.locator('.cockpit[data-turn="2"]').wait_for()
            return time.perf_counter() - started


def play_command(part: str, *options: str) -> Command:
    """Return the command that installs a fresh clone, or its URL, and plays."""
    if part == "clone":
        return ["make", "--directory", clone(), "play", f"ARGS={' '.join(options)}"]
    return ["uvx", "--from", f"git+{clone().as_uri()}", "furball", "play", *options]


def measure_first_order(part: str) -> None:
    run(play_command(part, "--help"), new_user())  # which does the downloading
    terminal = first_order_in_terminal(play_command(part), new_user(UV_OFFLINE="1"))
    print(f"{part}: first order in a terminal after {terminal:.1f} s")
    browser = first_order_in_browser(play_command(part, "--web"), new_user(UV_OFFLINE="1"))
    print(f"{part}: first order in a browser after {browser:.1f} s")


def measure_wheel() -> None:
    source, python = clone(), new_folder() / "bin" / "python"
    builder = new_user()
    del builder["FURBALL_CACHE_DIR"]  # the build is not timed, so it may use what is compiled already
    run(["make", "--directory", source, "wheel"], builder)
    [wheel] = source.glob("dist/*.whl")
    print(f"wheel: {wheel.name} has {wheel.stat().st_size / 1e6:.1f} MB")
    run(["uv", "venv", "--python", source / ".venv", python.parents[1]], builder)
    run(["uv", "pip", "install", "--compile-bytecode", "--python", python, wheel], builder)  # as pip does
    shutil.rmtree(source)
    for use, arguments in USES.items():
        user = new_user()
        first, second = (
            "{:.1f} s ({:.1f} of CPU)".format(*run([python, *arguments], user)) for _ in range(2)
        )
        print(f"wheel: {use} takes {first}, then {second}; {count_compiled(user)} files compiled")


def user_of(checkout: Path) -> dict[str, str]:
    """Return a new user whose Python imports Furball from a fresh clone of this checkout."""
    source = clone(checkout)
    packages = os.pathsep.join(str(source / name) for name in ("core", "agents", "server", "clients"))
    return new_user(PYTHONPATH=packages, PYTHONDONTWRITEBYTECODE="1")


def cpu_of_all_uses(user: Variables) -> float:
    return sum(run([sys.executable, *arguments], user)[1] for arguments in USES.values())


def measure_compile(against: Path | None) -> None:
    user = user_of(ROOT)
    _, cpu = run([sys.executable, "-m", "furball_cli", "compile"], user)
    files = count_compiled(user)
    print(f"compile: `furball compile` takes {cpu:.1f} s of CPU, for {files} files")
    cpu_of_all_uses(user_of(ROOT) | {"FURBALL_CACHE_DIR": user["FURBALL_CACHE_DIR"]})
    print(f"compile: a second install compiles {count_compiled(user) - files} files")
    if against:
        # It may have no `furball compile`, so take what a first use costs beyond a second.
        other = user_of(against)
        other_cpu = cpu_of_all_uses(other) - cpu_of_all_uses(other)
        print(f"compile: {against} compiles for {other_cpu:.1f} s of CPU; the ratio is {cpu / other_cpu:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--against", type=lambda path: Path(path).resolve(), help="a checkout, for compile")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}")
    os.environ["PATH"] += f"{os.pathsep}{ROOT / '.tools' / 'bin'}"  # where make puts uv
    with TemporaryDirectory(prefix="furball-") as folder:
        os.chdir(folder)
        for part in options.parts or PARTS:
            if part == "wheel":
                measure_wheel()
            elif part == "compile":
                measure_compile(options.against)
            else:
                measure_first_order(part)


if __name__ == "__main__":
    main()
