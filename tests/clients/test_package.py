"""The SDK as a whole: its documented example, and what importing it loads."""

import asyncio
import re
import subprocess
import sys
from pathlib import Path


async def test_the_bot_in_the_docs_plays_a_match(server, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/clients/sdk.md").read_text()
    bot = re.search(r"```python\n(.*?)```", manual, re.S)[1].replace("8765", str(server.port))
    run = await asyncio.to_thread(
        subprocess.run, [sys.executable, "-c", bot], capture_output=True, text=True, timeout=120
    )
    assert run.stdout.startswith("Result(winner="), run.stderr


def test_the_clients_load_no_compiler():
    check = "import sys, furball_clients.terminal; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
