"""Try the Furball of this Python as its users would: a tournament, replays, a server, a game and Gymnasium.

It needs only Furball's own libraries. `make test-versions` runs it on the newest and the lowest of them.
"""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import gymnasium

import furball_agents
from furball import load_replay
from furball_cli.bench.server_process import serve_folder
from furball_clients.terminal.replay_viewer import ReplayViewer

TESTS = Path(__file__).resolve().parent.parent / "tests"
GOLDEN_REPLAY = TESTS / "core/replay/golden/raid-1.furball"
GOLDEN_POLICY = TESTS / "agents/policies/golden/policy-v1.safetensors"
COMMAND_SECONDS = 300


def furball(words: str, *more: str | Path) -> str:
    """Run a command, and return what it printed. Exit if it fails, or if any of its threads does."""
    command = [sys.executable, "-m", "furball_cli", *words.split(), *more]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace",
        timeout=COMMAND_SECONDS,
    )  # fmt: skip
    if done.returncode or "Traceback" in done.stderr:
        sys.exit(f"furball {words} failed, with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def check_tournament() -> None:
    entrants: list[str | Path] = ["pursuit", "random", GOLDEN_POLICY]
    if sys.platform != "win32":
        furball("bot new my-bot --language python")
        entrants.append("my-bot")
    flags = "--scenario duel --games 4 --seed 1 --workers 1 --no-sandbox --out results --json"
    standings = json.loads(furball(f"tournament {flags}", *entrants))["standings"]
    expected = [(4 * (len(entrants) - 1), {})] * len(entrants)
    assert [(row["games"], row["faults"]) for row in standings] == expected, standings
    assert "pursuit" in Path("results/report.html").read_text("utf-8")


def check_replays() -> None:
    """Check that a match recorded elsewhere plays the same here, and can be exported and shown."""
    assert "every turn plays the same" in furball("replay verify", GOLDEN_REPLAY)
    furball("replay export --gif match.gif", GOLDEN_REPLAY)
    assert Path("match.gif").read_bytes().startswith(b"GIF89a")
    assert "pirates" in asyncio.run(_last_screen(ReplayViewer(load_replay(GOLDEN_REPLAY), None, 0)))


async def _last_screen(viewer: ReplayViewer) -> str:
    async with viewer.run_test(size=(120, 40)) as keyboard:
        await keyboard.press("end")
        return viewer.export_screenshot()


def check_play() -> None:
    assert json.loads(furball("play --scenario duel --pilot pursuit --fill pursuit --json"))["turns"]


def check_server() -> None:
    token = furball("token add ann --data data").split()[-1]
    with serve_folder(Path.cwd()) as server:
        flags = "--scenario duel --pilot pursuit --fill pursuit --replay hosted.furball --json"
        result = json.loads(furball(f"play {flags} --token", token, server.url))
        assert load_replay("hosted.furball").turns == result["turns"]
        page = server.url.replace("ws:", "http:").removesuffix("ws")
        for path, words in ("", b"<title>Furball"), ("metrics", b"furball_connections"):
            with build_opener(ProxyHandler({})).open(page + path) as response:
                assert words in response.read()
        Path("backup").mkdir()
        furball("backup backup --data data")
    assert "ann" in furball("token list --data backup")


def check_environments() -> None:
    env = gymnasium.make("furball_agents:Furball-v0", scenario="duel", opponent="pursuit")
    _, info = env.reset(seed=1)
    observation, *_ = env.step(env.action_space.sample(info["action_mask"]))
    assert observation in env.observation_space
    observations, _ = furball_agents.parallel_env(scenario="duel").reset(seed=1)
    assert set(observations) == {"blue-1", "red-1"}


def main() -> None:
    libraries = f"Python {python_version()}, numba {version('numba')}, numpy {version('numpy')}"
    for check in (check_tournament, check_replays, check_play, check_server, check_environments):
        with TemporaryDirectory(prefix="furball-") as folder, chdir(folder):
            os.environ["FURBALL_STATE_DIR"] = folder
            check()
        print(f"{libraries}: {check.__name__} passed", flush=True)


if __name__ == "__main__":
    main()
