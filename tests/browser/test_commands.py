"""The commands that lead to the browser, and the wheel that carries it."""

import asyncio
import queue
import signal
import socket
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hatchling.build import build_wheel
from playwright.async_api import expect

from furball_cli import main
from furball_clients import WEB_FOLDER
from tests.browser.steps import ONE_TURN, dismiss_guide, link
from tests.server.sockets import process, serve_command

ROOT = Path(__file__).parents[2]
PLAY = (sys.executable, "-m", "furball_cli", "play", "--web")


async def last_word(started):
    return (await started.stdout.readline()).decode().split()[-1]


async def test_serve_prints_where_the_lobby_is(open_page):
    async with serve_command() as serving:
        await last_word(serving)
        page = await open_page(await last_word(serving))
        await expect(page.get_by_role("button", name="Fly now")).to_be_visible()
        await page.close()


async def test_play_flies_a_scenario_file_to_its_end_and_the_next_run_has_the_replay(
    open_page, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("BROWSER", "echo opened %s")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (tmp_path / "brief.toml").write_text(ONE_TURN)
    command = (*PLAY, "--scenario", tmp_path / "brief.toml", "--fill", "random")
    async with process(*command) as playing:
        printed, opened = await last_word(playing), await last_word(playing)
        assert "token" not in printed + opened
        page = await open_page(opened)
        await dismiss_guide(page)
        await page.locator(".commit-button").click()
        await expect(page.get_by_role("region", name="Result")).to_contain_text("random")
        await page.close()
        playing.send_signal(signal.SIGINT)
        assert await asyncio.wait_for(playing.wait(), 30) == 0

    with socket.create_server(("127.0.0.1", urlsplit(printed).port)):  # the next run must take another port
        async with process(*PLAY) as playing:
            printed = await last_word(playing)
            assert await asyncio.to_thread(main, ["play", "--web", "--seed", "1"]) == 2
            assert f"already running at {printed}" in capsys.readouterr().err
            opened = queue.SimpleQueue()
            monkeypatch.setattr("webbrowser.open", lambda address: opened.put(address) or True)
            second_copy = asyncio.create_task(asyncio.to_thread(main, ["play", "--web"]))
            page = await open_page(await asyncio.to_thread(opened.get, timeout=30))
            assert await second_copy == 0
            await link(page.get_by_role("region", name="Your matches"), "Replay").click()
            await expect(page.locator(".replay-controls")).to_be_visible()
            await page.close()


@pytest.mark.parametrize(
    ("words", "page"),
    [
        (["localhost:9"], "http://localhost:9/"),
        (["wss://localhost/sky/ws", "--match", "1-a", "--watch"], "https://localhost/sky/#watch=1-a"),
        (["http://localhost:9/#match=1-a"], "http://localhost:9/#match=1-a"),
    ],
)
def test_play_opens_a_servers_own_page(words, page, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert main(["play", "--web", *words]) == 0
    assert opened == [page]


@pytest.mark.parametrize("words", [["--pilot", "random"], ["--json"], ["--fill", "random+pursuit"]])
def test_play_refuses_what_a_browser_would_ignore(words, capsys):
    assert main(["play", "--web", *words]) == 2
    assert words[0] in capsys.readouterr().err


def test_the_wheel_carries_the_client(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        packed = {name.removeprefix("furball_clients/web/") for name in wheel.namelist()}
    files = {path.relative_to(WEB_FOLDER).as_posix() for path in WEB_FOLDER.rglob("*") if path.is_file()}
    assert "index.html" in files
    assert files <= packed
