"""A real server on loopback, and Chromium's headless shell. A page that logs an error fails its test.

All tests share one browser, and so one event loop: an async fixture here needs `loop_scope="session"`.
"""

import re
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlencode

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from furball_clients import WEB_FOLDER
from furball_server import Settings, running
from tests.programs import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
LOCAL_NAMES = "--host-resolver-rules=MAP *.test 127.0.0.1"
DESKTOP = {"viewport": {"width": 1360, "height": 820}}
PHONE = {
    "viewport": {"width": 360, "height": 740},
    "device_scale_factor": 2,
    "has_touch": True,
    "is_mobile": True,
}
REDUCED_MOTION = {"reduced_motion": "reduce"}  # without a graphics card, an animation takes a whole core
TIMEOUT_MS = 30_000
MODULE_TAG = re.compile(r'<link rel="modulepreload"[^>]*>|<script [^>]*></script>')

expect.set_options(timeout=TIMEOUT_MS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)
            if pytest_asyncio.is_async_test(item):
                item.add_marker(pytest.mark.asyncio(loop_scope="session"), append=False)


@pytest_asyncio.fixture(loop_scope="session")
async def serve():
    """`await serve(**settings)` gives a server that has the client at `page_url`."""
    usual = {"port": 0, "seed": 1, "turn_seconds": 0, "log": False, "web_folder": WEB_FOLDER}
    usual["default_pilot"] = "tactician"  # as wingman too, so that no test depends on a policy's weights
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(running(Settings(**usual | settings)))


@pytest_asyncio.fixture(loop_scope="session")
async def server(serve):
    return await serve()


@pytest.fixture
def console_errors():
    """Uncaught errors, failed loads and breaches of the security policy. A test removes those it expects."""
    return []


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(
            executable_path=program("chromium-headless-shell"), args=[*QUIET, LOCAL_NAMES]
        )
        yield chromium
        await chromium.close()


async def load_without_modules(route):
    answer = await route.fetch()
    await route.fulfill(response=answer, body=MODULE_TAG.sub("", await answer.text()))


@pytest_asyncio.fixture(loop_scope="session")
async def open_page(browser, serve, console_errors):
    """`await open_page(url)` gives a page on a device of its own. `bare` loads no module.

    It asks for `serve` so as to close first: a page that outlived its server would log errors.
    """

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    async def open_page(url, *, phone=False, bare=False, **options):
        context = await browser.new_context(**REDUCED_MOTION | (PHONE if phone else DESKTOP) | options)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("console", note)
        context.on("weberror", lambda failure: console_errors.append(failure.error.stack or failure.error))
        if bare:
            await context.route(url, load_without_modules, times=1)
        page = await context.new_page()
        await page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        await context.close()
    assert console_errors == []


@pytest.fixture
def fly(open_page):
    """`await fly(server, "duel")` gives a page in a started match, with AI pilots in the other seats."""

    async def fly(server, scenario, *, seat=None, fill=None, **options):
        fields = {"fly": scenario, "seat": seat, "fill": fill}
        query = urlencode({key: value for key, value in fields.items() if value})
        return await open_page(f"{server.page_url}#{query}", **options)

    return fly
