"""The main path in each browser engine: a duel flown to its end, and its exported replay."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from furball import load_replay
from furball_cli import main
from tests.browser.other_browsers import firefox, webkit

NOTE_ERRORS = """(() => {
    window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
    addEventListener("securitypolicyviolation", (event) => errors.push(event.violatedDirective));
})()"""
PLOT_COLOURS = """(() => {
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
})()"""
IS_OVER = "document.querySelector('.result-dialog').open"
OPEN_TURN = "Number(document.querySelector('.cockpit').dataset.turn)"


def button(name):
    return f"//button[normalize-space()='{name}' or @aria-label='{name}']"


@pytest.fixture(params=["chromium", "firefox", "webkit"])
def launch(request, open_page):
    @asynccontextmanager
    async def chromium(_):
        yield await open_page("about:blank")

    return {"chromium": chromium, "firefox": firefox, "webkit": webkit}[request.param]


async def test_a_duel_is_flown_to_its_end_and_its_export_opens_from_disk(launch, server, tmp_path):
    file, export = tmp_path / "duel.furball", tmp_path / "duel.html"
    async with launch(tmp_path) as page:
        await page.goto(f"{server.page_url}#fly=duel&fill=pursuit")
        await page.evaluate(NOTE_ERRORS)
        await page.click(button("Take off"))
        while not await page.evaluate(IS_OVER):
            turn = await page.evaluate(OPEN_TURN)
            await page.click("//button[contains(@class, 'commit-button')][@aria-disabled='false']")
            await page.wait_for_selector(
                f"//main[@data-turn > {turn}]//button[@data-state='ready'][@aria-disabled='false']"
                " | //dialog[@class='result-dialog'][@open]"
            )
        assert await page.evaluate(PLOT_COLOURS) > 20
        await page.click(button("Watch the replay"))
        await page.wait_for_selector(button("Download"))
        assert await page.evaluate("errors") == []

        fetch = ["replay", "fetch", await page.evaluate("location.href"), "--out", str(file)]
        assert await asyncio.to_thread(main, fetch) == 0
        assert main(["replay", "export", str(file), "--html", str(export), "--no-debrief"]) == 0
        await page.goto(export.as_uri())
        await page.evaluate(NOTE_ERRORS)
        result = load_replay(file).result
        for _ in range(result.turns):
            await page.click(button("Next turn"))
        await page.wait_for_selector(
            f"//section[@aria-label='Result'][contains(., 'Team {result.winner} wins')]"
        )
        assert await page.evaluate(PLOT_COLOURS) > 20
        assert await page.evaluate("errors") == []
